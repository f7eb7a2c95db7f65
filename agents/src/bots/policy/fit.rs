//! What the policy is told of how a column fits the others.
//!
//! A small net is slow to learn that one rank goes on the next, in every rank and suit, so it is told.

use std::ops::BitOr;

use spider_gym_env::{COLUMNS, Column};

use crate::cards::Cards;

/// How many inputs a column has.
pub const FITS: usize = 14;

/// The cards of one column, or of several, that the others could use.
#[derive(Clone, Copy, Default, derive_more::BitOr)]
pub struct UsableCards {
    tops: Cards,
    last_blocks: Cards,
    /// Those of the last sequence and of its blocks.
    heads: Cards,
    inner_tails: Cards,
}

#[derive(Clone, Copy)]
pub struct ColumnFit {
    pub usable: UsableCards,
    /// The heads of its last sequence, and of the block under its last.
    head: Cards,
    second_block: Cards,
}

impl ColumnFit {
    #[inline(always)]
    pub fn of(column: Column<'_>) -> Self {
        let (sequence, mut usable) = (column.sequence(), UsableCards::default());
        let mut blocks = column.blocks().map(|block| &block[0]);
        let (last_blocks, second_block) = (Cards::of(blocks.next()), Cards::of(blocks.next()));
        for pair in sequence.windows(2).filter(|pair| !pair[1].joins(pair[0])) {
            usable.inner_tails |= Cards::of(pair.first());
            usable.heads |= Cards::of(pair.last());
        }
        let (head, tops) = (Cards::of(sequence.first()), Cards::of(sequence.last()));
        Self {
            usable: UsableCards { tops, last_blocks, heads: usable.heads | head, ..usable },
            head,
            second_block,
        }
    }

    /// Its inputs, each 0 or 1.
    #[inline(always)]
    pub fn inputs(&self, others: UsableCards) -> [f32; FITS] {
        let (own, tops) = (self.usable, others.tops);
        let fit =
            |cards: Cards, onto: Cards| [cards.ranks() << 1 & onto.ranks() != 0, cards.join(onto)];
        let fits = [
            fit(own.last_blocks, tops),
            fit(self.second_block, tops),
            fit(self.head, tops),
            fit(others.last_blocks, own.tops),
            fit(others.heads, own.tops),
            // Suits that a swap of two ends could join.
            [own.last_blocks.join(others.inner_tails), others.heads.join(own.inner_tails)],
            [own.heads.join(tops), own.tops.ranks() & tops.ranks() != 0],
        ];
        std::array::from_fn(|at| f32::from(fits.as_flattened()[at]))
    }
}

/// The usable cards of all columns but these two.
#[inline(always)]
pub fn others(mut table: [UsableCards; COLUMNS], [first, second]: [usize; 2]) -> UsableCards {
    (table[first], table[second]) = Default::default();
    table.into_iter().fold(UsableCards::default(), BitOr::bitor)
}
