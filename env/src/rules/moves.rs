//! Moves, their text, and the ways in which one can break the rules.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::COLUMNS;
use super::card::Card;

/// A move, written `deal` or `4>8:3`. [`View::parse_move`](crate::View::parse_move) reads one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Move {
    /// The last cards of one column go to another.
    Shift {
        /// The column that they leave, from 0.
        from: u8,
        /// The column that they go to, from 0.
        to: u8,
        /// How many cards.
        count: u8,
    },
    /// One stock card goes on each column.
    Deal,
}

impl Move {
    /// A [`Move::Shift`] from indices.
    #[inline(always)]
    pub fn shift(from: usize, to: usize, count: usize) -> Self {
        // Too large a number must stay illegal, not wrap round to a legal one.
        let [from, to, count] = [from, to, count].map(|n| n.min(u8::MAX.into()) as u8);
        Self::Shift { from, to, count }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Shift { from, to, count } => {
                write!(f, "{}>{}:{count}", u16::from(from) + 1, u16::from(to) + 1)
            }
            Self::Deal => f.write_str("deal"),
        }
    }
}

/// Reads `4>8:3` or `4>8` as the two columns, from 0, and the count.
pub fn parse_shift(text: &str) -> Result<(usize, usize, Option<usize>), IllegalMove> {
    let number = |part: &str| part.trim().parse().map_err(|_| IllegalMove::Unreadable);
    let column = |part| match number(part)? {
        column @ 1..=COLUMNS => Ok(column - 1),
        column => Err(IllegalMove::NoSuchColumn(column)),
    };
    let (from, rest) = text.split_once('>').ok_or(IllegalMove::Unreadable)?;
    let (to, count) = match rest.split_once(':') {
        Some((to, count)) => (to, Some(number(count)?)),
        None => (rest, None),
    };
    Ok((column(from)?, column(to)?, count))
}

/// The rule that a move breaks. Columns are numbered from 1 here, as in the messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IllegalMove {
    /// The text is no move.
    #[error("not a move: write `deal`, or `4>8:3` to move three cards from column 4 to column 8")]
    Unreadable,
    /// The game is won or lost.
    #[error("the game is over")]
    GameOver,
    /// It names a column that isn't there.
    #[error("there is no column {0}: they run from 1 to 10")]
    NoSuchColumn(usize),
    /// It leaves and enters one column.
    #[error("cards can't move onto their own column")]
    SameColumn,
    /// Its count is 0.
    #[error("a move takes at least one card")]
    NoCards,
    /// It leaves an empty column.
    #[error("column {0} is empty: it has nothing to move")]
    NothingToMove(usize),
    /// It takes more cards than the column's last block has.
    #[error(
        "only cards that descend in one suit move together, and column {column} ends in {block} of them"
    )]
    NotABlock {
        /// The column.
        column: usize,
        /// That block's length.
        block: usize,
    },
    /// Its cards don't fit where they would go.
    #[error("{card} can't go on {onto}: it needs a card one rank higher, or an empty column")]
    WrongRank {
        /// The highest card that it moves.
        card: Card,
        /// The card that it would go on.
        onto: Card,
    },
    /// It moves cards onto an Ace.
    #[error("nothing goes on an Ace")]
    OntoAce,
    /// It deals, with no stock left.
    #[error("the stock is empty")]
    NoStock,
    /// It deals while a column is empty, under strict dealing.
    #[error("column {0} is empty: fill it before dealing")]
    EmptyColumn(usize),
}
