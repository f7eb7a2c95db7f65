//! Sets of cards, for asking what goes on what without a loop.

use bytemuck::{Pod, Zeroable};
use derive_more::{BitOr, BitOrAssign, BitXor};
use spider_gym_env::{Card, Suit};

/// 16 bits for each suit, in which the next higher card is the next bit.
#[derive(Clone, Copy, Default, BitOr, BitOrAssign, BitXor, Pod, Zeroable)]
#[repr(transparent)]
pub struct Cards(u64);

impl Cards {
    #[inline(always)]
    pub fn of(card: Option<&Card>) -> Self {
        Self(card.map_or(0, |card| 1 << (16 * card.suit() as u8 + card.rank())))
    }

    /// The cards of one suit from `low` to `high`.
    #[inline(always)]
    pub fn between(low: Card, high: Card) -> Self {
        Self(2 * Self::of(Some(&high)).0 - Self::of(Some(&low)).0)
    }

    #[inline(always)]
    pub fn count_of(self, suit: Suit) -> u8 {
        self.ranks_of(suit).count_ones() as u8
    }

    #[inline(always)]
    pub fn ranks_of(self, suit: Suit) -> u16 {
        (self.0 >> (16 * suit as u8)) as u16
    }

    /// Whether one of these goes on one of `others` in suit.
    #[inline(always)]
    pub fn join(self, others: Self) -> bool {
        self.hosts_in_suit().meets(others)
    }

    /// Those of these that go on one of `others` in suit.
    #[inline(always)]
    pub fn joining(self, others: Self) -> Self {
        Self(self.0 & others.guests_in_suit().0)
    }

    /// The cards that these go on in suit.
    #[inline(always)]
    pub fn hosts_in_suit(self) -> Self {
        Self(self.0 << 1)
    }

    /// The cards that go on these in suit.
    #[inline(always)]
    pub fn guests_in_suit(self) -> Self {
        Self(self.0 >> 1)
    }

    #[inline(always)]
    pub fn meets(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    #[inline(always)]
    pub fn of_rank(self, rank: u8) -> Self {
        Self(self.0 & 0x0001_0001_0001_0001 << rank)
    }

    /// The card of this rank, of which there must be one.
    #[inline(always)]
    pub fn with_rank(self, rank: u8) -> Card {
        let suit = self.of_rank(rank).0.trailing_zeros() / 16;
        Card::new(rank, Suit::ALL[suit as usize]).expect("a rank in the set is a card's")
    }

    /// A bit for each of their ranks.
    #[inline(always)]
    pub fn ranks(self) -> u16 {
        (self.0 | self.0 >> 16 | self.0 >> 32 | self.0 >> 48) as u16
    }
}
