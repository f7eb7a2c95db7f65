//! How far a position seems from a win, as the sum of what each column costs.

use std::array;
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use spider_gym_env::{COLUMNS, Card, Column, Dealing, Game, Move, RANKS, View};

use crate::memo::Memo;
use crate::stage::{Aim, Stage};
use crate::tree::after;
use crate::weights::{self, Style};

/// What a search needs to know of a position, or one column's share of that.
#[derive(Clone, Copy, Default)]
pub struct Appraisal {
    /// Lower is better.
    pub cost: i32,
    /// Tells the positions of a stage apart.
    pub key: u64,
    /// The same for positions that differ only by shuffling sequences about.
    pub family: u64,
    /// A bit for each rank that a column ends in.
    open_ranks: u16,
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
    /// Columns, and what moves make of them. A search meets the same few over and over.
    columns: Memo<Appraisal>,
}

impl Evaluation {
    pub const BYTES: usize = Memo::<Appraisal>::BYTES;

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
            columns: Memo::new(),
        }
    }

    pub fn position(&self, view: &View) -> Appraisal {
        self.total(view, &self.columns(view))
    }

    pub fn columns(&self, view: &View) -> [Appraisal; COLUMNS] {
        array::from_fn(|at| self.column(at, view.tableau().column(at)))
    }

    /// The position that a move makes of a game with these columns.
    pub fn after(&self, game: &Game, columns: &[Appraisal; COLUMNS], played: Move) -> Appraisal {
        let view = game.view();
        let Move::Shift { from, to, count } = played else {
            return self.position(after(game, played).view());
        };
        let (from, to) = (usize::from(from), usize::from(to));
        let last = view.tableau().column(from).top();
        let leaving = scramble((columns[from].key, from, count));
        let landing = scramble((columns[to].key, to, count, last));
        let (left, landed) = match (self.columns.get(leaving), self.columns.get(landing)) {
            (Some(left), Some(landed)) => (left, landed),
            _ => {
                let next = after(game, played);
                if next.view().runs() > view.runs() {
                    return self.position(next.view());
                }
                let column = |at| self.column(at, next.view().tableau().column(at));
                (self.columns.put(leaving, column(from)), self.columns.put(landing, column(to)))
            }
        };
        let mut columns = *columns;
        (columns[from], columns[to]) = (left, landed);
        let total = self.total(view, &columns);
        Appraisal { cost: total.cost + weights::MOVE, ..total }
    }

    pub fn total(&self, view: &View, columns: &[Appraisal; COLUMNS]) -> Appraisal {
        // A run that has left still counts as a block of full length.
        let cost = self.style.length_squared * (view.runs() * RANKS * RANKS) as i32
            + weights::MOVE * (view.moves() - self.moves_before) as i32;
        let table = Appraisal { cost, family: view.runs() as u64, ..Appraisal::default() };
        let mut total = columns.iter().fold(table, |sum, column| Appraisal {
            cost: sum.cost + column.cost,
            key: sum.key.wrapping_add(column.key),
            family: sum.family.wrapping_add(column.family),
            open_ranks: sum.open_ranks | column.open_ranks,
        });
        if self.aim == Aim::Dig {
            total.cost += weights::OPEN_RANK * total.open_ranks.count_ones() as i32;
        }
        total
    }

    fn column(&self, at: usize, column: Column<'_>) -> Appraisal {
        let hash = scramble((at, column.fingerprint()));
        self.columns.get(hash).unwrap_or_else(|| self.columns.put(hash, self.appraise(at, column)))
    }

    fn appraise(&self, at: usize, column: Column<'_>) -> Appraisal {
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
            open_ranks: column.top().map_or(0, |top| 1 << top.rank()),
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
