//! Which suits a game is played with.

use super::RUNS;
use crate::{Card, Suit, Suits};

/// The suits of one game, numbered from 0 in the order of [`Suit::ALL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deck {
    pub suits: Suits,
    /// The suits in play, then the others.
    pub order: [Suit; 4],
    /// Each suit's place in `order`.
    numbers: [u8; 4],
}

impl Deck {
    /// A deck with the suits for which `present` holds. If they are too few, as when all of a
    /// suit's runs have left, the first of the others make up the number.
    pub fn with(suits: Suits, present: impl Fn(Suit) -> bool) -> Self {
        let mut order = Suit::ALL;
        order.sort_by_key(|&suit| !present(suit));
        order[..suits.count()].sort_unstable();
        order[suits.count()..].sort_unstable();
        let mut numbers = [0; 4];
        for (number, suit) in (0..).zip(order) {
            numbers[suit as usize] = number;
        }
        Self { suits, order, numbers }
    }

    /// Spades; spades and hearts; or all four.
    pub fn standard(suits: Suits) -> Self {
        Self { suits, order: Suit::ALL, numbers: [0, 1, 2, 3] }
    }

    /// Whether each suit's number is its place in [`Suit::ALL`].
    #[inline(always)]
    pub fn is_standard(self) -> bool {
        self.numbers == [0, 1, 2, 3]
    }

    pub fn in_play(&self) -> &[Suit] {
        &self.order[..self.suits.count()]
    }

    #[inline(always)]
    pub fn number(self, suit: Suit) -> u8 {
        (u32::from_le_bytes(self.numbers) >> (8 * suit as u8)) as u8
    }

    /// How many of each card a full deck has.
    pub fn copies(self) -> u8 {
        (RUNS / self.suits.count()) as u8
    }

    /// One of each different card.
    pub fn cards(self) -> impl Iterator<Item = Card> {
        self.order.into_iter().take(self.suits.count()).flat_map(Card::set)
    }
}
