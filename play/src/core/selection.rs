//! The cards that a person has picked up, and where they may go.

use serde::Serialize;
use spider_gym_env::{COLUMNS, IllegalMove, Move, View};

/// The last `count` cards of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Selection {
    pub column: usize,
    pub count: usize,
}

impl Selection {
    /// As many of `count` cards as can move together, or the whole block.
    pub fn new(view: &View, column: usize, count: Option<usize>) -> Result<Self, IllegalMove> {
        if column >= COLUMNS {
            return Err(IllegalMove::NoSuchColumn(column.saturating_add(1)));
        }
        match view.tableau().column(column).block().len() {
            0 => Err(IllegalMove::NothingToMove(column + 1)),
            block => Ok(Self { column, count: count.unwrap_or(block).clamp(1, block) }),
        }
    }

    /// The move of as many of the cards as fit there.
    pub fn to(self, view: &View, to: usize) -> Result<Move, IllegalMove> {
        let whole = Move::shift(self.column, to, self.count);
        let mut parts = (1..=self.count).rev().map(|count| Move::shift(self.column, to, count));
        let legal = parts.find(|&part| view.check(part).is_ok()).unwrap_or(whole);
        view.check(legal).map(|()| legal)
    }

    pub fn destinations(self, view: &View) -> Vec<usize> {
        (0..COLUMNS).filter(|&to| self.to(view, to).is_ok()).collect()
    }

    /// Where all the cards would best go: onto their own suit, then any card, then an empty column.
    pub fn best_move(self, view: &View) -> Option<Move> {
        let cards = view.tableau().column(self.column).face_up();
        let appeal = |&to: &usize| {
            view.tableau().column(to).top().map(|top| cards[cards.len() - self.count].joins(top))
        };
        let whole = |to| Move::shift(self.column, to, self.count);
        (0..COLUMNS).rev().filter(|&to| view.check(whole(to)).is_ok()).max_by_key(appeal).map(whole)
    }
}
