//! How far a position seems from a win, as the sum of what each column costs.

use std::array;
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use spider_gym_env::{COLUMNS, Card, Column, Dealing, Game, Move, RANKS, View};

use crate::stage::{Aim, Stage};
use crate::weights::{self, Style};

/// What a search needs to know of a position, or one column's share of that.
#[derive(Clone, Copy)]
pub struct Appraisal {
    /// Lower is better.
    pub cost: i32,
    /// Tells the positions of a stage apart.
    pub key: u64,
    /// The same for positions that differ only by shuffling sequences about.
    pub family: u64,
}

/// Appraises the positions of one stage.
pub struct Evaluation {
    aim: Aim,
    /// The card that the next deal lays on each column.
    coming: Option<[Card; COLUMNS]>,
    style: Style,
    empty_column: i32,
    /// How many moves had been played when the search began.
    moves_before: u32,
}

impl Evaluation {
    pub fn new(start: &Game, stage: Stage, round: u32) -> Self {
        let stock = start.position().stock;
        Self {
            aim: stage.aim,
            coming: stock[stock.len() - stage.deals_left * COLUMNS..].first_chunk().copied(),
            style: Style::of_round(round),
            empty_column: match (stage.aim, start.view().dealing()) {
                (Aim::Deal, Dealing::Strict) => weights::UNFILLED_COLUMN,
                _ => weights::EMPTY_COLUMN,
            },
            moves_before: start.view().moves(),
        }
    }

    pub fn position(&self, view: &View) -> Appraisal {
        self.total(view, &self.columns(view))
    }

    pub fn columns(&self, view: &View) -> [Appraisal; COLUMNS] {
        array::from_fn(|at| self.column(at, view.tableau().column(at)))
    }

    /// The position that a move has made, given the columns as they were before it.
    pub fn after(&self, mut columns: [Appraisal; COLUMNS], played: Move, view: &View) -> Appraisal {
        let Move::Shift { from, to, .. } = played else { return self.position(view) };
        for at in [from, to].map(usize::from) {
            columns[at] = self.column(at, view.tableau().column(at));
        }
        self.total(view, &columns)
    }

    pub fn total(&self, view: &View, columns: &[Appraisal; COLUMNS]) -> Appraisal {
        // A run that has left still counts as a block of full length.
        let mut cost = self.style.length_squared * (view.runs() * RANKS * RANKS) as i32
            + weights::MOVE * (view.moves() - self.moves_before) as i32;
        if self.aim == Aim::Dig {
            cost += weights::OPEN_RANK * view.tableau().top_ranks().count_ones() as i32;
        }
        let table = Appraisal { cost, key: 0, family: view.runs() as u64 };
        columns.iter().fold(table, |sum, column| Appraisal {
            cost: sum.cost + column.cost,
            key: sum.key.wrapping_add(column.key),
            family: sum.family.wrapping_add(column.family),
        })
    }

    fn column(&self, at: usize, column: Column<'_>) -> Appraisal {
        // A stray block lies out of order on a face-up card.
        let (face_down, mut strays, mut above) = (column.face_down(), 0, None::<Card>);
        let mut cost = self.style.face_down[at] * face_down as i32;
        for block in column.blocks() {
            strays += i32::from(above.is_some_and(|card| !card.goes_on(block[block.len() - 1])));
            cost += weights::BLOCK + self.style.length_squared * block.len().pow(2) as i32;
            above = Some(block[0]);
        }
        cost += (self.style.stray_block - weights::BLOCK) * strays
            + self.last_card(at, column.top(), face_down == 0 && strays == 0);
        // A column's place says which cards it hides, and which it will be dealt.
        let place = if face_down > 0 || self.coming.is_some() { at } else { COLUMNS };
        Appraisal {
            cost,
            key: scramble((place, column.fingerprint())),
            family: scramble((at, face_down, strays)),
        }
    }

    fn last_card(&self, at: usize, top: Option<Card>, is_tidy: bool) -> i32 {
        let Some(top) = top else { return self.empty_column };
        match self.coming.filter(|_| self.aim == Aim::Deal).map(|cards| cards[at]) {
            Some(dealt) if dealt.joins(top) => weights::DEALT_IN_SUIT,
            Some(dealt) if dealt.goes_on(top) => weights::DEALT_IN_ORDER,
            Some(_) if is_tidy => weights::DEALT_ON_TIDY_COLUMN,
            _ => 0,
        }
    }
}

/// A hash that may be summed. Fx alone is nearly linear, so its sums would collide.
fn scramble(value: impl Hash) -> u64 {
    let product = u128::from(FxBuildHasher.hash_one(value)) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
