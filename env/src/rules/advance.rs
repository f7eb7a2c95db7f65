//! What a legal move does to a view, given the cards that it brings to light.

use super::{COLUMNS, DEALS};
use crate::{Card, Move, Suit, Tableau, View};

/// The last deal comes first.
pub type Stock = [[Card; COLUMNS]; DEALS];

impl View {
    /// This afterstate once its uncovered card has turned, and proved to be `card`. There is none
    /// unless just one card is uncovered, and `card` is still unseen.
    pub fn turned(&self, card: Card) -> Option<Self> {
        let uncovered = (0..COLUMNS).filter(|&index| self.tableau.is_uncovered(index));
        (uncovered.count() == 1 && self.unseen(card) > 0).then(|| {
            let mut view = *self;
            view.turn_uncovered(|_, _| card);
            view
        })
    }

    /// `turned` gives the face-down card that a column ends in.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        chosen: Move,
        stock: &Stock,
        turned: impl Fn(&Tableau, usize) -> Card + Copy,
    ) {
        match chosen {
            Move::Shift { from, to, count } => {
                let run = self.tableau.carry(from.into(), to.into(), count.into());
                self.settle(from.into(), None, turned);
                self.settle(to.into(), run, turned);
            }
            Move::Deal => self.deal(stock, turned),
        }
        self.moves = self.moves.saturating_add(1);
    }

    /// Makes an afterstate the view that follows it.
    pub(super) fn turn_uncovered(&mut self, turned: impl Fn(&Tableau, usize) -> Card + Copy) {
        (0..COLUMNS).for_each(|index| self.settle(index, None, turned));
    }

    fn deal(&mut self, stock: &Stock, turned: impl Fn(&Tableau, usize) -> Card + Copy) {
        self.deals_left -= 1;
        for (index, card) in stock[self.deals_left()].into_iter().enumerate() {
            self.unseen[card.index()] -= 1;
            let run = self.tableau.lay(index, card);
            self.settle(index, run, turned);
        }
    }

    /// Counts a run that has left the column, and turns its last card if that is face down.
    #[inline(always)]
    fn settle(
        &mut self,
        index: usize,
        run: Option<Suit>,
        turned: impl Fn(&Tableau, usize) -> Card,
    ) {
        if let Some(suit) = run {
            self.runs[usize::from(self.deck.number(suit))] += 1;
        }
        if self.tableau.is_uncovered(index) {
            let card = turned(&self.tableau, index);
            self.unseen[card.index()] -= 1;
            self.tableau.turn(index, card);
        }
    }
}
