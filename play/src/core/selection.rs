//! The cards that a person has picked up, and where they may go.

use anyhow::{Result, bail};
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

    /// The cards from one that was pointed at, which must be free to move.
    pub fn exactly(view: &View, column: usize, count: Option<usize>) -> Result<Self> {
        let held = Self::new(view, column, count)?;
        let Some(count) = count.filter(|&count| count > held.count) else { return Ok(held) };
        match view.tableau().column(column).face_up().iter().nth_back(count - 1) {
            Some(card) => {
                bail!("{card} is covered: only cards that descend in one suit move together")
            }
            None => bail!("that card is face down: it turns when the cards on it have gone"),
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

    pub fn all_fit(self, view: &View, to: usize) -> bool {
        view.check(Move::shift(self.column, to, self.count)).is_ok()
    }

    /// Where all the cards would best go: onto their own suit, then any card, then an empty column.
    pub fn best_move(self, view: &View) -> Option<Move> {
        let cards = view.tableau().column(self.column).face_up();
        let appeal = |&to: &usize| {
            view.tableau().column(to).top().map(|top| cards[cards.len() - self.count].joins(top))
        };
        let best = (0..COLUMNS).rev().filter(|&to| self.all_fit(view, to)).max_by_key(appeal);
        best.map(|to| Move::shift(self.column, to, self.count))
    }
}
