//! The sizes of a value net and its sets of inputs, as a config and a weights file state them.

use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;
use spider_gym_env::{COLUMNS, RANKS, Suit, Suits};

use super::inputs::{chain, fit, mode, rank, suit, table};

/// Every layer is a whole number of the widest vectors.
pub const LANES: usize = 32;
const MAX_WIDTH: usize = 1024;
const MAX_DEPTH: usize = 4;
/// One for the endgame, and for each number of deals left one for turning a card and one for dealing.
const MAX_HEADS: usize = 11;

/// Like things that a net encodes one by one, with the same weights, and then adds up.
#[derive(Clone, Copy, Debug)]
pub struct Set {
    /// The name of its layer.
    pub name: &'static str,
    /// How many it has.
    pub members: usize,
    /// The most that a member's unit can give, so that the sum of all fits 16 bits.
    pub cap: i16,
    /// About what that sum is at the start of training. Taking it away makes learning quicker.
    pub centre: i16,
}

impl Set {
    /// The columns, the ranks and the suits.
    pub const ALL: [Self; 3] = [
        Self { name: "column", members: COLUMNS, cap: 3, centre: 2 },
        Self { name: "rank", members: RANKS, cap: 2, centre: 2 },
        Self { name: "suit", members: Suit::ALL.len(), cap: 7, centre: 0 },
    ];
}

/// A value net's shape. The default is that of weights and configs that state none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub struct NetShape {
    /// The units that encode each column.
    #[default(64)]
    pub columns: usize,
    /// The same for each rank. With 0 the net has no such inputs.
    pub ranks: usize,
    /// The same for each suit.
    pub suits: usize,
    /// Whether it is told of the chains of moves that a new card would set off.
    pub chains: bool,
    /// The units of each hidden layer.
    #[default(vec![32])]
    pub hidden: Vec<usize>,
    /// Output layers, of which the stage of the game picks one.
    #[default(1)]
    pub heads: usize,
    /// Whether it is told the mode, and has an output layer for each.
    // Left out if not, so that such a net's file and hash are as they always were.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub modes: bool,
}

impl NetShape {
    /// The output layers that [`modes`](Self::modes) adds.
    pub const MODES: usize = Suits::ALL.len();

    /// Says why no net can have this shape, if that is so.
    pub fn check(&self) -> Result<(), String> {
        let sets =
            [("columns", self.columns, LANES), ("ranks", self.ranks, 0), ("suits", self.suits, 0)];
        let hidden = self.hidden.iter().map(|&width| ("hidden", width, LANES));
        for (key, width, least) in sets.into_iter().chain(hidden) {
            if !(least..=MAX_WIDTH).contains(&width) || !width.is_multiple_of(LANES) {
                return Err(format!(
                    "`{key}` takes a multiple of {LANES} from {least} to {MAX_WIDTH}, not {width}"
                ));
            }
        }
        match (self.hidden.len(), self.heads) {
            (1..=MAX_DEPTH, 1..=MAX_HEADS) => Ok(()),
            (1..=MAX_DEPTH, heads) => Err(format!("`heads` is from 1 to {MAX_HEADS}, not {heads}")),
            (depth, _) => Err(format!("`hidden` lists 1 to {MAX_DEPTH} layers, not {depth}")),
        }
    }

    /// The units that encode a member of each of [`Set::ALL`].
    pub fn widths(&self) -> [usize; 3] {
        [self.columns, self.ranks, self.suits]
    }

    /// Each layer's name, inputs and outputs: the sets, the table, the hidden layers, the output and
    /// what each head and each mode adds to it. One that the net lacks has no outputs. None has a bias, since
    /// some input is always on.
    pub fn layers(&self) -> Vec<(String, [usize; 2])> {
        let [sets @ .., table] = match (self.modes, self.chains) {
            (true, _) => mode::GROUPS,
            (_, true) => [chain::CLEAR_WITH_SPACE, rank::GAIN, suit::STOCK, chain::GAIN],
            _ => [fit::SPACE, rank::GAIN, suit::STOCK, table::ODDS_HOSTING],
        };
        let sets = Set::ALL.into_iter().zip(sets.map(|last| last.end()));
        let mut layers: Vec<_> = (sets.zip(self.widths()))
            .map(|((set, inputs), width)| (set.name.to_owned(), [inputs, width]))
            .collect();
        layers.push(("table".into(), [table.end(), self.hidden[0]]));
        let pooled = 2 * self.widths().iter().sum::<usize>();
        let mut inputs = pooled;
        for (number, &width) in (1..).zip(&self.hidden) {
            let name = if number == 1 { "hidden".into() } else { format!("hidden{number}") };
            layers.push((name, [std::mem::replace(&mut inputs, width), width]));
        }
        let last = pooled + inputs + table::HINTS;
        layers.push(("output".into(), [last, 2]));
        layers.push(("heads".into(), [last, if self.heads > 1 { 2 * self.heads } else { 0 }]));
        layers.push(("modes".into(), [last, 2 * Self::MODES * usize::from(self.modes)]));
        layers
    }

    /// Whether a net of this shape can do all that one of `other` can.
    pub fn holds(&self, other: &Self) -> bool {
        // Further hidden layers must be able to pass the other's last one on.
        let hidden = other.hidden.iter().chain(other.hidden.last().into_iter().cycle());
        self.widths()
            .iter()
            .zip(&other.widths())
            .chain(self.hidden.iter().zip(hidden))
            .all(|(own, other)| own >= other)
            && self.hidden.len() >= other.hidden.len()
            && self.heads >= other.heads
            && self.chains >= other.chains
            && self.modes >= other.modes
    }

    /// How many weights it has.
    pub fn weights(&self) -> usize {
        self.layers().iter().map(|(_, [inputs, outputs])| inputs * outputs).sum()
    }

    /// Cuts all its weights into those of each layer, a row for each input.
    pub fn split<'a>(&self, mut weights: &'a [f32]) -> Vec<&'a [f32]> {
        let layer = |(_, [inputs, outputs]): (_, [usize; 2])| {
            weights.split_off(..inputs * outputs).unwrap_or_default()
        };
        self.layers().into_iter().map(layer).collect()
    }

    /// The head that judges a plan. The last stands for all earlier stages too.
    pub(super) fn head(&self, deals_left: usize, deals_next: bool) -> usize {
        (2 * deals_left).saturating_sub(deals_next.into()).min(self.heads - 1)
    }

    pub(super) fn needs_outlines(&self) -> bool {
        self.chains || self.ranks + self.suits > 0
    }
}
