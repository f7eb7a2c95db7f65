//! Cards, one byte each.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::RANKS;

const RANK_LETTERS: &[u8; RANKS] = b"A23456789TJQK";

/// One of the four suits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Suit {
    /// ♠
    Spades,
    /// ♥
    Hearts,
    /// ♦
    Diamonds,
    /// ♣
    Clubs,
}

impl Suit {
    /// Every suit, in the order in which observations number them.
    pub const ALL: [Self; 4] = [Self::Spades, Self::Hearts, Self::Diamonds, Self::Clubs];

    /// `S`, `H`, `D` or `C`.
    pub fn letter(self) -> char {
        ['S', 'H', 'D', 'C'][self as usize]
    }

    /// `♠`, `♥`, `♦` or `♣`.
    pub fn symbol(self) -> char {
        ['♠', '♥', '♦', '♣'][self as usize]
    }
}

/// A playing card, written as a rank and a suit: `AS`, `TH`, `KD`.
// The byte is 16 × suit + rank, so the next higher card of a suit is the next higher byte.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::NoUninit)]
#[repr(transparent)]
#[derive(SerializeDisplay, DeserializeFromStr, derive_more::Debug)]
#[debug("{self}")]
pub struct Card(u8);

impl Card {
    /// The lowest rank.
    pub const ACE: u8 = 1;
    /// The highest rank.
    pub const KING: u8 = 13;

    /// Fills unused room in arrays of cards.
    pub(crate) const BLANK: Self = Self(0);

    /// The card of that rank, from 1 (Ace) to 13 (King).
    pub fn new(rank: u8, suit: Suit) -> Option<Self> {
        (Self::ACE..=Self::KING).contains(&rank).then_some(Self((suit as u8) << 4 | rank))
    }

    /// From 1 (Ace) to 13 (King).
    #[inline(always)]
    pub fn rank(self) -> u8 {
        self.0 & 15
    }

    /// The card's suit.
    #[inline(always)]
    pub fn suit(self) -> Suit {
        match self.0 >> 4 & 3 {
            0 => Suit::Spades,
            1 => Suit::Hearts,
            2 => Suit::Diamonds,
            _ => Suit::Clubs,
        }
    }

    /// Whether this card may be laid on `other`: it is one rank lower.
    #[inline(always)]
    pub fn goes_on(self, other: Self) -> bool {
        self.rank() + 1 == other.rank()
    }

    /// Whether this card forms a block with `other`: it is one rank lower, in the same suit.
    #[inline(always)]
    pub fn joins(self, other: Self) -> bool {
        self.0 + 1 == other.0
    }

    /// A number below 64 that no other card has.
    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        usize::from(self.0 & 63)
    }

    /// For bytes that were read from cards.
    #[inline(always)]
    pub(crate) fn from_bytes(bytes: &[u8]) -> &[Self] {
        // SAFETY: `Card` is a transparent wrapper of a byte, and no unsafe code relies on its value.
        unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) }
    }

    /// Ace to King of one suit.
    pub(crate) fn set(suit: Suit) -> impl Iterator<Item = Self> {
        (Self::ACE..=Self::KING).filter_map(move |rank| Self::new(rank, suit))
    }
}

/// `{:#}` writes it as it looks on the table: `10♥`.
impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rank = RANK_LETTERS.get(usize::from(self.rank()).wrapping_sub(1)).unwrap_or(&b'?');
        match (f.alternate(), rank) {
            (true, b'T') => write!(f, "10{}", self.suit().symbol()),
            (true, _) => write!(f, "{}{}", char::from(*rank), self.suit().symbol()),
            (false, _) => write!(f, "{}{}", char::from(*rank), self.suit().letter()),
        }
    }
}

/// Text that is not a card.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a card: write a rank (A23456789TJQK) and a suit (CDHS), such as TS")]
pub struct ParseCardError(String);

impl FromStr for Card {
    type Err = ParseCardError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // Phones put a variation selector after a suit's symbol.
        let clean = text.trim().trim_end_matches(['\u{fe0e}', '\u{fe0f}']).to_ascii_uppercase();
        let card = Suit::ALL.into_iter().find_map(|suit| {
            let rank = match clean.strip_suffix([suit.letter(), suit.symbol()])?.as_bytes() {
                b"10" => 10,
                [letter] => RANK_LETTERS.iter().position(|known| known == letter)? + 1,
                _ => return None,
            };
            Self::new(rank as u8, suit)
        });
        card.ok_or_else(|| ParseCardError(text.to_owned()))
    }
}
