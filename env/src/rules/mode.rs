//! The two choices that vary the game: how many suits, and when a deal is allowed.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// How many suits the deck has. Written as the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "i64", into = "u8")]
#[derive(derive_more::Display)]
#[display("{}", self.count())]
pub enum Suits {
    /// Eight sets of one suit.
    One = 1,
    /// Four sets of each of two suits.
    Two = 2,
    /// Two sets of each suit.
    Four = 4,
}

impl Suits {
    /// The three modes, easiest first.
    pub const ALL: [Self; 3] = [Self::One, Self::Two, Self::Four];

    /// 1, 2 or 4.
    #[inline(always)]
    pub fn count(self) -> usize {
        self as usize
    }
}

/// A number of suits other than 1, 2 or 4.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("suits must be 1, 2 or 4, not {0:?}")]
pub struct ParseSuitsError(String);

impl TryFrom<i64> for Suits {
    type Error = ParseSuitsError;

    fn try_from(count: i64) -> Result<Self, Self::Error> {
        let found = Self::ALL.into_iter().find(|&suits| suits as i64 == count);
        found.ok_or_else(|| ParseSuitsError(count.to_string()))
    }
}

impl From<Suits> for u8 {
    fn from(suits: Suits) -> Self {
        suits as u8
    }
}

impl FromStr for Suits {
    type Err = ParseSuitsError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim().parse::<i64>().map_err(|_| ParseSuitsError(text.to_owned()))?.try_into()
    }
}

/// Whether the stock may be dealt while a column is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dealing {
    /// It may not.
    #[default]
    Strict,
    /// It may.
    Relaxed,
}
