//! What a net for all modes is told of the one that it plays.

use spider_gym_env::View;

use super::group::Group;
use super::{chain, rank, suit};
use crate::hand_made::mode_index;

/// For each column, rank and suit, and for the table: the mode × deals left.
pub const GROUPS: [Group; 4] = [
    chain::CLEAR_WITH_SPACE.then(3, 6),
    rank::GAIN.then(3, 6),
    suit::STOCK.then(3, 6),
    chain::GAIN.then(3, 6),
];

/// The input that is on in each of those.
#[inline(always)]
pub fn inputs(view: &View) -> [u16; 4] {
    GROUPS.map(|group| group.at(mode_index(view.suits()) as u8, view.deals_left() as u8))
}
