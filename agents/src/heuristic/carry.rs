//! Moving a sequence of mixed suits, by parking its blocks on the way.

use std::ops::ControlFlow;

use spider_gym_env::{Card, Tableau};

/// The last `count` cards of `from`, a descending sequence, end up on `to`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Carry {
    pub from: u8,
    pub to: u8,
    pub count: u8,
}

impl Carry {
    pub fn new(from: usize, to: usize, count: usize) -> Self {
        Self { from: from as u8, to: to as u8, count: count as u8 }
    }

    /// Jumps to the result. Returns whether a run left.
    #[inline(always)]
    pub fn apply(self, tableau: &mut Tableau) -> bool {
        tableau.carry(self.from.into(), self.to.into(), self.count.into()).is_some()
    }

    /// Whether legal moves can do it. A part that fits on another column waits there for free.
    /// Between such cuts, each spare empty column doubles the number of blocks that can move.
    #[inline(always)]
    pub fn is_possible(self, tableau: &Tableau) -> bool {
        if usize::from(self.count) <= tableau.column(self.from.into()).block().len() {
            return true;
        }
        let (capacity, mut blocks) = (1 << self.spare_columns(tableau).count(), 1);
        self.cuts(tableau).all(|(_, card)| {
            blocks = if host(tableau, card).is_some() { 1 } else { blocks + 1 };
            blocks <= capacity
        })
    }

    /// Plays it move by move, and calls `passed` after each. Stops when a run leaves, since the
    /// cards are then not where they were meant to be.
    pub fn unfold(
        self,
        tableau: &mut Tableau,
        passed: &mut impl FnMut(&Tableau),
    ) -> ControlFlow<()> {
        let Some((upper, parking)) = self.first_parking(tableau) else {
            let run = self.apply(tableau);
            passed(tableau);
            return if run { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        };
        let (from, to, count) = (self.from.into(), self.to.into(), usize::from(self.count));
        Self::new(from, parking, upper).unfold(tableau, passed)?;
        Self::new(from, to, count - upper).unfold(tableau, passed)?;
        Self::new(parking, to, upper).unfold(tableau, passed)
    }

    /// How many cards to park, and where. A single block needs no parking.
    fn first_parking(self, tableau: &Tableau) -> Option<(usize, usize)> {
        let hosted =
            self.cuts(tableau).find_map(|(upper, card)| Some((upper, host(tableau, card)?)));
        hosted.or_else(|| {
            let (upper, _) = self.cuts(tableau).nth(self.cuts(tableau).count() / 2)?;
            Some((upper, self.spare_columns(tableau).next()?))
        })
    }

    /// Where the suit changes: the number of cards above each such place, and the highest of them.
    #[inline(always)]
    fn cuts(self, tableau: &Tableau) -> impl Iterator<Item = (usize, Card)> {
        let cards = tableau.column(self.from.into()).face_up();
        let pairs = cards[cards.len() - usize::from(self.count)..].windows(2).rev();
        (1..).zip(pairs).filter(|(_, pair)| !pair[1].joins(pair[0])).map(|(n, pair)| (n, pair[1]))
    }

    #[inline(always)]
    fn spare_columns(self, tableau: &Tableau) -> impl Iterator<Item = usize> {
        tableau.empty_columns().filter(move |&index| index != usize::from(self.to))
    }
}

#[inline(always)]
fn host(tableau: &Tableau, card: Card) -> Option<usize> {
    tableau.columns_ending_in(card.rank() + 1).next()
}
