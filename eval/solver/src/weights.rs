//! What each feature of a position costs. Lower is better.
//!
//! They are rounded from a fit by SPSA, for winning four-suit deals above 1,000,000 in one narrow
//! sweep. The ranges were chosen on the hardest of those deals.

use std::array;
use std::ops::RangeInclusive;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spider_gym_env::COLUMNS;

pub const BLOCK: i32 = 100;
pub const EMPTY_COLUMN: i32 = -190;
/// An empty column that bars a strict deal. Halving any block to fill it is cheaper.
pub const UNFILLED_COLUMN: i32 = 2000;
/// For each different rank that the columns end in.
pub const OPEN_RANK: i32 = -125;
/// The next deal's card joins the column's block.
pub const DEALT_IN_SUIT: i32 = -170;
/// It lies in order, in another suit.
pub const DEALT_IN_ORDER: i32 = -20;
/// It lies out of order, on a column that had no stray block or face-down card.
pub const DEALT_ON_TIDY_COLUMN: i32 = 150;
/// Keeps wins short, and the search from wandering.
pub const MOVE: i32 = 2;

// The first round takes the start of each of these ranges.
const FACE_DOWN: RangeInclusive<i32> = 55..=250;
const STRAY_BLOCK: RangeInclusive<i32> = -30..=50;
const LENGTH_SQUARED: RangeInclusive<i32> = -25..=-8;

/// An easy deal is won soonest by following the best family. A cramped one needs many tried.
const FIRST_TOLL: i32 = 150;
const TOLL: RangeInclusive<i32> = 250..=550;

/// The weights that change with each round, since a deal that defeats one style often yields to
/// another.
pub struct Style {
    /// For each face-down card, by column: where to dig first.
    pub face_down: [i32; COLUMNS],
    /// In place of [`BLOCK`], for one that lies out of order. It costs less because it has not yet
    /// used up a card to lie on, a choice that can seldom be taken back.
    pub stray_block: i32,
    /// Times the square of each block's length, so that one long block beats two short ones.
    pub length_squared: i32,
    /// What a [family](crate::frontier) pays each time its visits double.
    pub toll: i32,
    /// Whether to try every move before a deal. That decides what the new cards land on, but leaves
    /// room for far fewer families.
    pub is_thorough: bool,
}

impl Style {
    pub fn of_round(round: u32) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(round.into());
        let mut draw = |range: RangeInclusive<i32>| match round {
            0 => *range.start(),
            _ => rng.random_range(range),
        };
        Self {
            face_down: array::from_fn(|_| draw(FACE_DOWN)),
            stray_block: draw(STRAY_BLOCK),
            length_squared: draw(LENGTH_SQUARED),
            toll: if round == 0 { FIRST_TOLL } else { draw(TOLL) },
            is_thorough: round.is_multiple_of(3),
        }
    }
}
