//! Numbered deals. A number gives the same cards on every platform and in every release.

mod kpatience;
mod layout;
mod pool;
mod pysol;

use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use derive_more::Display;
pub use layout::{Layout, LayoutError};
pub use pool::{DealPool, PoolError};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Deserializer};
use serde_with::SerializeDisplay;

use crate::rules::{CARDS, COLUMNS};
use crate::{Card, Suit, Suits};

const PYSOL_PREFIX: &str = "pysol:";
const PYSOL_DIGITS: u32 = 20;
const KPATIENCE_PREFIX: &str = "kpat:";

/// The name of a deal: `123`, `pysol:123` or `kpat:123`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, SerializeDisplay)]
#[non_exhaustive]
pub enum DealId {
    /// The project's own numbering.
    #[display("{}", _0)]
    Own(u64),
    /// PySolFC's game of that number, card for card.
    #[display("{PYSOL_PREFIX}{_0}")]
    PySol(u128),
    /// KPatience's game of that number, card for card.
    #[display("{KPATIENCE_PREFIX}{_0}")]
    KPatience(u32),
}

/// A fresh deal: each column's cards in turn, then the stock, and then any blanks.
pub struct Dealt {
    pub cards: [Card; CARDS],
    /// All but the last card of each column.
    pub face_down: [u8; COLUMNS],
}

impl DealId {
    /// Own numbers for choosing between checkpoints. Lower ones are for reporting.
    pub const VALIDATION: Range<u64> = 1_000_000..2_000_000;

    /// The numbers that KPatience deals.
    pub const KPATIENCE: RangeInclusive<u32> = 1..=i32::MAX as u32;

    /// A deal that is neither reported nor used for validation.
    pub fn for_training(rng: &mut (impl RngCore + ?Sized)) -> Self {
        loop {
            let number = rng.next_u64();
            if number >= Self::VALIDATION.end {
                return Self::Own(number);
            }
        }
    }

    pub(crate) fn lay_out(self, suits: Suits, layout: Layout) -> Dealt {
        let mut dealt = self.shuffled(suits, layout);
        if !layout.is_whole() {
            dealt.cards.sort_by_key(|&card| card == Card::BLANK);
            dealt.face_down = layout.heights().map(|height| height - 1);
        }
        dealt
    }

    /// The standard deal, with blanks for the cards that the layout lacks.
    fn shuffled(self, suits: Suits, layout: Layout) -> Dealt {
        match self {
            Self::Own(number) => {
                let mut key = *b"........spider-gym deal layout 1";
                key[..8].copy_from_slice(&number.to_le_bytes());
                let mut cards = sorted_deck(|set| Suit::ALL[set % suits.count()]);
                layout.thin(&mut cards, suits);
                shuffle(&mut cards, &mut ChaCha8Rng::from_seed(key));
                Dealt { cards, face_down: [5, 5, 5, 5, 4, 4, 4, 4, 4, 4] }
            }
            Self::PySol(number) => pysol::lay_out(number, suits, layout),
            Self::KPatience(number) => kpatience::lay_out(number, suits, layout),
        }
    }
}

/// Eight sets of Ace to King.
fn sorted_deck(suit_of_set: impl Fn(usize) -> Suit) -> [Card; CARDS] {
    let mut cards = [Card::BLANK; CARDS];
    for (set, places) in cards.chunks_mut(crate::RANKS).enumerate() {
        places.iter_mut().zip(Card::set(suit_of_set(set))).for_each(|(place, card)| *place = card);
    }
    cards
}

/// Fisher–Yates, written out because a library's may change between its releases.
pub fn shuffle(cards: &mut [Card], rng: &mut (impl RngCore + ?Sized)) {
    for last in (1..cards.len()).rev() {
        let choices = last as u32 + 1;
        let chosen = loop {
            // Rejecting the few draws that don't divide evenly makes every choice equally likely.
            let product = u64::from(rng.next_u32()) * u64::from(choices);
            if product as u32 >= choices || product as u32 >= choices.wrapping_neg() % choices {
                break product >> 32;
            }
        };
        cards.swap(last, chosen as usize);
    }
}

/// Text that names no deal.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a deal: write a number from 0 to {max}, or `pysol:` and up to 20 digits, or `kpat:` and a number from 1 to {kpat}",
    max = u64::MAX,
    kpat = DealId::KPATIENCE.end()
)]
pub struct ParseDealError(String);

impl FromStr for DealId {
    type Err = ParseDealError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let clean = text.trim().to_ascii_lowercase();
        let deal = if let Some(digits) = clean.strip_prefix(PYSOL_PREFIX) {
            let number = digits.trim_start().parse().ok();
            number.filter(|&number| number < 10u128.pow(PYSOL_DIGITS)).map(Self::PySol)
        } else if let Some(digits) = clean.strip_prefix(KPATIENCE_PREFIX) {
            let number = digits.trim_start().parse().ok();
            number.filter(|number| Self::KPATIENCE.contains(number)).map(Self::KPatience)
        } else {
            clean.parse().ok().map(Self::Own)
        };
        deal.ok_or_else(|| ParseDealError(text.to_owned()))
    }
}

/// Reads text, or a bare number.
impl<'de> Deserialize<'de> for DealId {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a deal, such as \"123\" or \"pysol:123\"")]
        enum Written {
            Text(String),
            Number(u64),
        }
        match Written::deserialize(input)? {
            Written::Text(text) => text.parse().map_err(serde::de::Error::custom),
            Written::Number(number) => Ok(Self::Own(number)),
        }
    }
}
