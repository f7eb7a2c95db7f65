//! Which cards of one column fit those of the others, as bit masks. The value net is told of it.
//!
//! A sequence is a stretch of descending cards, and a block is one in a single suit. The head of
//! either is its highest card, and the tail its lowest.

use derive_more::{BitOr, BitOrAssign};
use spider_gym_env::{COLUMNS, Card};

use crate::cards::Cards;

/// Cards, with their ranks at hand.
#[derive(Clone, Copy, Default, BitOr, BitOrAssign)]
pub struct CardSet {
    cards: Cards,
    pub ranks: u16,
}

impl CardSet {
    #[inline(always)]
    pub fn of(card: Option<Card>) -> Self {
        Self { cards: Cards::of(card.as_ref()), ranks: card.map_or(0, |card| 1 << card.rank()) }
    }

    #[inline(always)]
    pub fn go_on(self, others: Self) -> bool {
        self.ranks << 1 & others.ranks != 0
    }

    #[inline(always)]
    pub fn join(self, others: Self) -> bool {
        self.cards.join(others.cards)
    }
}

/// The cards of a column that matter to the others.
#[derive(Clone, Copy, Default)]
pub struct ColumnMasks {
    pub top: CardSet,
    /// Of the last sequence, and of the one under it.
    pub head: CardSet,
    pub second_head: CardSet,
    pub second_tail: CardSet,
    /// The heads and covered tails of the blocks that lie on another suit in the last sequence.
    pub inner_heads: CardSet,
    pub inner_tails: CardSet,
    /// The head of the last of those blocks.
    pub block_head: CardSet,
    /// The cards that lie on their own suit's next.
    pub links: Cards,
    /// A bit for the rank of each sequence's head.
    pub head_ranks: u16,
    pub has_hidden: bool,
}

impl ColumnMasks {
    /// `cards` are the face-up ones from the top down, each with the one under it.
    #[inline(always)]
    pub fn of(
        top: Option<Card>,
        has_hidden: bool,
        cards: impl Iterator<Item = (Card, Option<Card>)>,
    ) -> Self {
        let (mut masks, mut depth) =
            (Self { top: CardSet::of(top), has_hidden, ..Self::default() }, 0);
        for (card, under) in cards {
            let (upper, lower) = (CardSet::of(Some(card)), CardSet::of(under));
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
    pub twin_tops: u16,
    pub twin_heads: u16,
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
}
