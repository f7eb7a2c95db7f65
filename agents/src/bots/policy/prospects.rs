//! How a column's cards match those of the other columns.
//!
//! A small net is slow to learn that one rank goes on the next, in every rank and suit, so it is told.

use std::ops::BitOr;

use spider_gym_env::{COLUMNS, Card, Column};

use crate::cards::Cards;

/// How many prospects a column has.
pub const PROSPECTS: usize = 14;

/// The cards of a column that matter to the others.
#[derive(Clone, Copy, Default)]
pub struct Ends {
    top: Cards,
    /// The highest card of the last block.
    block_head: Cards,
    /// The highest card of the block under that.
    second_head: Cards,
    /// The highest card of the last sequence.
    sequence_head: Cards,
    /// The highest card of each block in that sequence.
    heads: Cards,
    /// The lowest card of each covered block in that sequence.
    tails: Cards,
}

impl Ends {
    pub fn of(column: Column<'_>) -> Self {
        let (sequence, mut blocks) = (column.sequence(), column.blocks());
        let mut next_head = || Cards::of(blocks.next().and_then(<[Card]>::first));
        let mut ends = Self {
            top: Cards::of(sequence.last()),
            block_head: next_head(),
            second_head: next_head(),
            sequence_head: Cards::of(sequence.first()),
            heads: Cards::of(sequence.first()),
            tails: Cards::default(),
        };
        for pair in sequence.windows(2).filter(|pair| !pair[1].joins(pair[0])) {
            ends.heads |= Cards::of(pair.last());
            ends.tails |= Cards::of(pair.first());
        }
        ends
    }
}

/// The prospects of column `index`, each 0 or 1.
pub fn prospects(table: &[Ends; COLUMNS], index: usize) -> [f32; PROSPECTS] {
    let others = |part: fn(&Ends) -> Cards| {
        let rest = table[..index].iter().chain(&table[index + 1..]);
        rest.map(part).fold(Cards::default(), Cards::bitor)
    };
    let (own, tops, heads) = (table[index], others(|ends| ends.top), others(|ends| ends.heads));
    let fit = |cards: Cards, onto| [cards.go_on(onto), cards.join(onto)];
    let fits = [
        fit(own.block_head, tops),
        fit(own.second_head, tops),
        fit(own.sequence_head, tops),
        fit(others(|ends| ends.block_head), own.top),
        fit(heads, own.top),
        // Suits that a swap of two ends could join.
        [own.block_head.join(others(|ends| ends.tails)), heads.join(own.tails)],
        [own.heads.join(tops), own.top.share_a_rank(tops)],
    ];
    std::array::from_fn(|at| f32::from(fits.as_flattened()[at]))
}
