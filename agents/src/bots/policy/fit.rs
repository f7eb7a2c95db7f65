//! What the policy is told of how a column fits the others.
//!
//! A small net is slow to learn that one rank goes on the next, in every rank and suit, so it is told.

use std::ops::BitOr;

use spider_gym_env::{COLUMNS, Column};

use crate::fit::{CardSet, ColumnMasks};

/// How many inputs a column has.
pub const FITS: usize = 14;

#[derive(Clone, Copy)]
pub struct ColumnFit {
    masks: ColumnMasks,
    /// The heads of its last two blocks.
    blocks: [CardSet; 2],
}

impl ColumnFit {
    pub fn of(column: Column<'_>) -> Self {
        let mut heads = column.blocks().map(|block| block[0]);
        Self {
            masks: ColumnMasks::of_column(column),
            blocks: [(); 2].map(|()| CardSet::of(heads.next())),
        }
    }
}

/// The inputs for column `index`, each 0 or 1.
pub fn fits(table: &[ColumnFit; COLUMNS], index: usize) -> [f32; FITS] {
    let others = |part: fn(&ColumnFit) -> CardSet| {
        let rest = table[..index].iter().chain(&table[index + 1..]);
        rest.map(part).fold(CardSet::default(), CardSet::bitor)
    };
    let ColumnFit { masks: own, blocks: [last_block, second_block] } = table[index];
    let tops = others(|other| other.masks.top);
    let heads = others(|other| other.masks.head | other.masks.inner_heads);
    let fit = |cards: CardSet, onto| [cards.go_on(onto), cards.join(onto)];
    let fits = [
        fit(last_block, tops),
        fit(second_block, tops),
        fit(own.head, tops),
        fit(others(|other| other.blocks[0]), own.top),
        fit(heads, own.top),
        // Suits that a swap of two ends could join.
        [last_block.join(others(|other| other.masks.inner_tails)), heads.join(own.inner_tails)],
        [(own.head | own.inner_heads).join(tops), own.top.ranks & tops.ranks != 0],
    ];
    std::array::from_fn(|at| f32::from(fits.as_flattened()[at]))
}
