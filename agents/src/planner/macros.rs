//! The macro moves that the search tries. Single moves would drown it in reversible shuffling.

use spider_gym_env::COLUMNS;

use super::piles::{Pile, PileId, Piles};
use crate::cards::Cards;

/// One step of the search: the tail of `from` that starts at `rank` goes to `to`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MacroMove {
    pub(super) from: u8,
    pub(super) to: u8,
    pub(super) rank: u8,
    /// `to` has a tail of that rank too, which goes to `from`.
    pub(super) swap: bool,
}

impl MacroMove {
    /// Whether the two have a column in common.
    pub(super) fn meets(self, other: Self) -> bool {
        [self.from, self.to].iter().any(|column| [other.from, other.to].contains(column))
    }
}

/// How freely a block may be split. It may always be split to join another block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Splits {
    #[default]
    ToJoin,
    /// Also to fill an empty column with its last card.
    ToFill,
    Any,
}

/// Replaces `macros` with those worth trying. Without `parking`, each is a single move.
pub fn generate(
    piles: &Piles,
    columns: &[PileId; COLUMNS],
    splits: Splits,
    parking: bool,
    macros: &mut Vec<MacroMove>,
) {
    macros.clear();
    let columns = columns.map(|id| &piles[id]);
    let (mut tops, mut covered, mut empty) = (Cards::default(), Cards::default(), 0u16);
    let mut ending_in = [0u16; 16];
    for (index, pile) in columns.iter().enumerate() {
        tops |= pile.top;
        covered |= pile.sequence.without(pile.top);
        empty |= u16::from(pile.is_empty()) << index;
        ending_in[usize::from(pile.top_rank % 16)] |= 1 << index;
    }
    let hosted = tops.ranks() >> 1;
    let spaces = empty.count_ones();
    let reach = |pile: &Pile, spaces: u32| match parking {
        true => reach(pile, hosted, spaces),
        false => reach(pile, 0, 0),
    };
    // Most columns can do nothing, and finding those first saves a branch on each.
    let movable = if empty == 0 { hosted } else { u16::MAX };
    let sources = (0..COLUMNS).map(|from| u16::from(columns[from].tails & movable != 0) << from);

    for from in bits(sources.sum()) {
        let pile = columns[usize::from(from)];
        let whole = if splits == Splits::Any { pile.tails } else { pile.whole_tails };
        let onto_cards = reach(pile, spaces) & hosted;
        for rank in bits(onto_cards & (whole | pile.sequence.joining(tops).ranks())) {
            for to in bits(ending_in[usize::from(rank + 1) % 16]) {
                let joining = pile.sequence.joining(columns[usize::from(to)].top).ranks();
                if (whole | joining) >> rank & 1 != 0 {
                    macros.push(MacroMove { from, to, rank, swap: false });
                }
            }
        }

        let mut parkable = onto_cards;
        if empty != 0 {
            let filling = u16::from(splits == Splits::ToFill) << pile.top_rank;
            let pointless = u16::from(pile.shape.is_one_sequence()) << pile.shape.head;
            let (to, onto_space) = (empty.trailing_zeros() as u8, reach(pile, spaces - 1));
            let ranks = bits(onto_space & (whole | filling) & !pointless);
            macros.extend(ranks.map(|rank| MacroMove { from, to, rank, swap: false }));
            parkable |= onto_space;
        }

        // A tail that lies on another suit may trade places with one that lies on its own.
        let misplaced = pile.whole_tails & pile.tails >> 1 & pile.sequence.joining(covered).ranks();
        for rank in bits(if parking { misplaced & parkable } else { 0 }) {
            let spaces = spaces - u32::from(hosted >> rank & 1 == 0);
            for (to, other) in (0..).zip(columns) {
                let joining = pile.sequence.joining(other.sequence).ranks();
                if (joining & other.tails) >> rank & 1 != 0 && reach(other, spaces) >> rank & 1 != 0
                {
                    macros.push(MacroMove { from, to, rank, swap: true });
                }
            }
        }
    }
}

/// The tails that legal moves can carry. A block whose rank is `hosted` waits on another column
/// for free. Between such blocks, each spare empty column doubles the number that can move.
#[inline(always)]
fn reach(pile: &Pile, hosted: u16, spaces: u32) -> u16 {
    let mut stuck = pile.whole_tails & !hosted;
    if spaces > 0 {
        let mut blocks = 0;
        let last = bits(pile.whole_tails).find(|rank| {
            blocks = if hosted >> rank & 1 == 0 { blocks + 1 } else { 0 };
            blocks == 1 << spaces
        });
        stuck = last.map_or(0, |rank| 1 << rank);
    }
    pile.tails & (stuck ^ stuck.wrapping_sub(1))
}

#[inline(always)]
fn bits(mut set: u16) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        lowest
    })
}
