//! The positions since the last move that can't be taken back, in any order of their columns.
//!
//! Each card changes its column's hash by a multiplication and an addition of its own, so a whole
//! block joins or leaves by one of each. A position's hash is the sum over its columns.

use serde::{Deserialize, Serialize};

use super::format::Format;
use super::hash_set::HashSet;
use crate::rules::{COLUMNS, mix};
use crate::{Card, Column, Move, Tableau, View};

/// What some cards do to the hash of the column that they join.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Block {
    factor: u64,
    addend: u64,
    /// That of the factor, which is odd.
    inverse: u64,
}

/// By a block's length, and its last card.
static BLOCKS: [[Block; 64]; 16] = {
    let (mut blocks, mut at) = ([[Block { factor: 1, addend: 0, inverse: 1 }; 64]; 16], 64);
    while at < 16 * 64 {
        let (length, card) = (at / 64, at % 64);
        let under = blocks[length - 1][(card + 1) % 64];
        let own = mix(card as u64, 1) | 1;
        let factor = under.factor.wrapping_mul(own);
        let addend = under.addend.wrapping_mul(own).wrapping_add(mix(card as u64, 2));
        blocks[length][card] = Block { factor, addend, inverse: inverse(factor) };
        at += 1;
    }
    blocks
};

/// Newton's method, each of whose steps doubles the bits that are right.
const fn inverse(odd: u64) -> u64 {
    let mut guess = odd;
    while guess.wrapping_mul(odd) != 1 {
        guess = guess.wrapping_mul(2u64.wrapping_sub(guess.wrapping_mul(odd)));
    }
    guess
}

impl Block {
    #[inline(always)]
    fn of(count: u8, last: Card) -> Self {
        BLOCKS[usize::from(count) % BLOCKS.len()][last.index()]
    }

    #[inline(always)]
    fn onto(self, column: u64) -> u64 {
        column.wrapping_mul(self.factor).wrapping_add(self.addend)
    }

    #[inline(always)]
    fn off(self, column: u64) -> u64 {
        column.wrapping_sub(self.addend).wrapping_mul(self.inverse)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    /// Format 1 only between being read and being [converted](Self::convert).
    format: Format<2>,
    /// The unseen cards and the runs. No position recurs once either has changed.
    progress: (usize, usize),
    pub visited: HashSet,
    /// The hashes of the last position's columns, and its own.
    columns: [u64; COLUMNS],
    current: u64,
}

impl History {
    pub fn restart(&mut self, view: &View) {
        self.progress = (usize::MAX, 0);
        self.visit(view);
    }

    /// Adds any position.
    pub fn visit(&mut self, view: &View) {
        self.convert(view);
        if std::mem::replace(&mut self.progress, progress(view)) != progress(view) {
            self.visited.clear();
        }
        self.columns = hashes(view.tableau());
        self.current = sum(self.columns);
        if !self.visited.contains(self.current) {
            self.visited.insert(self.current);
        }
    }

    /// The same for a new position, which `played` has made of the last one.
    #[inline(always)]
    pub fn follow(&mut self, view: &View, played: Move) {
        if view.runs() != self.progress.1 {
            return self.visit(view);
        }
        let tableau = view.tableau();
        if let Move::Shift { from, to, count } = played {
            let (from, to) = (usize::from(from), usize::from(to));
            let top = tableau.column(to).card_from_end(0);
            ([self.columns[from], self.columns[to]], self.current) =
                self.after(from, to, count, top);
            let source = tableau.column(from);
            if view.unseen_count() != self.progress.0 {
                self.columns[from] = hash(source);
            } else if source.top().is_none_or(|left| left.rank() == top.rank() + count) {
                // Otherwise the cards lay out of order, and no move can put them back so.
                return self.visited.insert(self.current);
            }
        } else {
            for (hash, column) in self.columns.iter_mut().zip(tableau.columns()) {
                *hash = with_card(*hash, column.card_from_end(0));
            }
        }
        (self.progress, self.current) = (progress(view), sum(self.columns));
        self.visited.clear();
        self.visited.insert(self.current);
    }

    /// The hash of the position that a legal move leads to from the last one.
    #[inline(always)]
    pub fn hash_after(&self, tableau: &Tableau, from: usize, to: usize, count: u8) -> u64 {
        self.after(from, to, count, tableau.column(from).card_from_end(0)).1
    }

    /// The hashes of the two columns and of the position, once a block has moved.
    #[inline(always)]
    fn after(&self, from: usize, to: usize, count: u8, last: Card) -> ([u64; 2], u64) {
        let (block, source, target) =
            (Block::of(count, last), self.columns[from], self.columns[to]);
        let (left, landed) = (block.off(source), block.onto(target));
        let others = self.current.wrapping_sub(source).wrapping_sub(target);
        ([left, landed], others.wrapping_add(left).wrapping_add(landed))
    }

    /// Format 1 stored [`Tableau::fingerprint`]s. Only those of positions that can recur matter, and
    /// those are found again by taking moves back from the game's view.
    pub fn convert(&mut self, view: &View) {
        if std::mem::take(&mut self.format) == Format::default() {
            return;
        }
        let stored = std::mem::take(&mut self.visited);
        let mut open = vec![*view.tableau()];
        (self.columns, self.current) = (hashes(&open[0]), sum(hashes(&open[0])));
        self.visited.insert(self.current);
        while let Some(tableau) = open.pop() {
            for shift in tableau.shifts() {
                let (Move::Shift { from, to, count }, mut next) = (shift, tableau) else {
                    continue;
                };
                next.carry(from.into(), to.into(), count.into());
                let hash = sum(hashes(&next));
                if stored.contains(next.fingerprint()) && !self.visited.contains(hash) {
                    self.visited.insert(hash);
                    open.push(next);
                }
            }
        }
    }
}

fn hashes(tableau: &Tableau) -> [u64; COLUMNS] {
    std::array::from_fn(|index| hash(tableau.column(index)))
}

#[inline(always)]
fn sum(columns: [u64; COLUMNS]) -> u64 {
    columns.into_iter().fold(0, u64::wrapping_add)
}

#[inline(always)]
fn progress(view: &View) -> (usize, usize) {
    (view.unseen_count(), view.runs())
}

#[inline(always)]
fn hash(column: Column<'_>) -> u64 {
    column.face_up().iter().copied().fold(mix(column.face_down() as u64, 0), with_card)
}

#[inline(always)]
fn with_card(hash: u64, card: Card) -> u64 {
    Block::of(1, card).onto(hash)
}
