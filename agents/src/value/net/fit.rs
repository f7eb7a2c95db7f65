//! What the net is told of how a column fits the others.

use std::ops::{BitOr, BitOrAssign};

use spider_gym_env::{COLUMNS, Card};

use super::column;
use super::group::Group;
use crate::cards::Cards;
use crate::hand_made::Shape;

const HEAD: Group = column::COVERED.then(4, 4);
const BLOCK: Group = HEAD.then(5, 4);
const SECOND: Group = BLOCK.then(4, 3);
const TOP: Group = SECOND.then(4, 4);
const STUCK: Group = TOP.then(2, 5);
pub const LAST: Group = STUCK;

/// Cards, with their ranks at hand.
#[derive(Clone, Copy, Default)]
struct Mask {
    cards: Cards,
    ranks: u16,
}

impl Mask {
    #[inline(always)]
    fn of(card: Option<Card>) -> Self {
        Self { cards: Cards::of(card.as_ref()), ranks: card.map_or(0, |card| 1 << card.rank()) }
    }

    #[inline(always)]
    fn go_on(self, others: Self) -> bool {
        self.ranks << 1 & others.ranks != 0
    }

    #[inline(always)]
    fn join(self, others: Self) -> bool {
        self.cards.join(others.cards)
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self { cards: self.cards | other.cards, ranks: self.ranks | other.ranks }
    }
}

impl BitOrAssign for Mask {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// The cards of a column that matter to the others.
#[derive(Clone, Copy, Default)]
pub struct ColumnMasks {
    top: Mask,
    /// Of the last sequence, and of the one under it.
    head: Mask,
    second_head: Mask,
    second_tail: Mask,
    /// The heads and covered tails of the blocks that lie on another suit in the last sequence.
    inner_heads: Mask,
    inner_tails: Mask,
    /// The head of the last of those blocks.
    block_head: Mask,
    /// The cards that lie on their own suit's next.
    pub links: Cards,
    /// A bit for the rank of each sequence's head.
    head_ranks: u16,
    has_hidden: bool,
}

impl ColumnMasks {
    #[inline(always)]
    pub fn of(shape: Shape, cards: impl Iterator<Item = (Card, Shape)>) -> Self {
        let (top, has_hidden) = (Mask::of(shape.top), shape.face_down > 0);
        let (mut masks, mut depth) = (Self { top, has_hidden, ..Self::default() }, 0);
        for (card, under) in cards {
            let (upper, lower) = (Mask::of(Some(card)), Mask::of(under.top));
            if upper.join(lower) {
                masks.links |= upper.cards;
            } else if !upper.go_on(lower) {
                match depth {
                    0 => (masks.head, masks.second_tail) = (upper, lower),
                    1 => masks.second_head = upper,
                    _ => {}
                }
                masks.head_ranks |= 1 << card.rank();
                depth += 1;
            } else if depth == 0 {
                masks.block_head =
                    if masks.block_head.ranks == 0 { upper } else { masks.block_head };
                masks.inner_heads |= upper;
                masks.inner_tails |= lower;
            }
        }
        masks
    }
}

/// The masks of all columns together.
#[derive(Default)]
pub struct TableMasks {
    pub all: ColumnMasks,
    /// The ranks that two columns end in, and that head two last sequences.
    twin_tops: u16,
    twin_heads: u16,
}

impl TableMasks {
    #[inline(always)]
    pub fn of(columns: [&ColumnMasks; COLUMNS]) -> Self {
        let Self { mut all, mut twin_tops, mut twin_heads } = Self::default();
        for masks in columns {
            twin_tops |= all.top.ranks & masks.top.ranks;
            twin_heads |= all.head.ranks & masks.head.ranks;
            all.top |= masks.top;
            all.head |= masks.head;
            all.second_head |= masks.second_head;
            all.second_tail |= masks.second_tail;
            all.inner_heads |= masks.inner_heads;
            all.inner_tails |= masks.inner_tails;
            all.links |= masks.links;
        }
        Self { all, twin_tops, twin_heads }
    }

    /// The inputs for how one of its columns fits the others.
    #[inline(always)]
    pub fn fit(&self, own: &ColumnMasks) -> [u16; 5] {
        let all = &self.all;
        let fit = |cards: Mask, onto| u8::from(cards.go_on(onto)) + u8::from(cards.join(onto));
        let bits = |high: bool, low: bool| 2 * u8::from(high) + u8::from(low);
        let hosted = all.top.ranks >> 1;

        let head_fit = bits(own.head.go_on(all.top), own.head.join(all.top | all.inner_tails));
        let has_rival = own.head.ranks & self.twin_heads != 0;
        let block_fit = u8::from(own.block_head.ranks != 0)
            + bits(own.block_head.go_on(all.top), own.block_head.join(all.top | all.inner_tails));
        let second_fit = u8::from(own.second_head.ranks != 0) + fit(own.second_head, all.top);
        let top_fit = bits(all.head.go_on(own.top), (all.head | all.inner_heads).join(own.top));
        let has_twin = own.top.ranks & self.twin_tops != 0;
        [
            HEAD.at(head_fit, bits(has_rival, own.head.go_on(all.second_tail))),
            BLOCK.at(block_fit, (own.inner_heads.ranks & !hosted).count_ones() as u8),
            SECOND.at(second_fit, fit(all.head, own.second_tail)),
            TOP.at(top_fit, bits(has_twin, all.second_head.go_on(own.top))),
            STUCK.at(own.has_hidden, (own.head_ranks & !hosted).count_ones() as u8),
        ]
    }
}
