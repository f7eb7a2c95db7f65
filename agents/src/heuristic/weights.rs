//! The numbers that the evaluation adds up.

use serde::{Deserialize, Serialize};
use spider_gym_env::Suits;

pub const SHIPPED: [&str; 3] = [
    include_str!("../../weights/heuristic-1suit.toml"),
    include_str!("../../weights/heuristic-2suit.toml"),
    include_str!("../../weights/heuristic-4suit.toml"),
];

pub fn mode_index(suits: Suits) -> usize {
    suits.count().ilog2() as usize
}

/// The evaluation's weights for one mode. Read and change them through serde.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weights {
    /// While stock remains.
    pub(super) play: Terms,
    /// For the position in which to deal.
    pub(super) deal: Terms,
    /// Once the stock is gone.
    pub(super) endgame: Terms,
}

impl Weights {
    /// The weights that `heuristic` plays this mode with.
    pub fn shipped(suits: Suits) -> Self {
        toml::from_str(SHIPPED[mode_index(suits)]).expect("the shipped weights are tested")
    }
}

/// What each trait of a position is worth. A sequence is a stretch of cards in descending order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    /// A card on the next higher one of its suit.
    pub suited_link: i16,
    /// The square of a block's links, in sixteenths.
    pub long_block: i16,
    /// A card on a next higher one of another suit.
    pub mixed_link: i16,
    /// A link's rank above the middle, in eighths.
    pub link_rank: i16,
    /// A card on one that is not higher, where it blocks more than it does on a higher one.
    pub rising_break: i16,
    /// A King on other face-up cards.
    pub king_on_cards: i16,
    /// A King over face-down cards.
    pub king_over_hidden: i16,
    /// A King at the foot of a column.
    pub king_on_floor: i16,
    /// The rank of the card at the foot of a column, above the middle, in eighths.
    pub floor_rank: i16,
    /// A column that ends in an Ace.
    pub ace_on_top: i16,
    /// A column's first to fifth face-down card.
    pub face_down: [i16; 5],
    /// A face-down card that is about to turn.
    pub uncovered: i16,
    /// A block over face-down cards.
    pub block_over_hidden: i16,
    /// A sequence over face-down cards.
    pub sequence_over_hidden: i16,
    /// A column whose face-up cards are one block, with and without face-down ones under it.
    pub one_block: [i16; 2],
    /// The same for one sequence.
    pub one_sequence: [i16; 2],
    /// A column that one to four sequences and face-down cards keep from being empty.
    pub nearly_empty: [i16; 4],
    /// The first, second and each further empty column.
    pub empty: [i16; 3],
    /// A rank that some column ends in.
    pub open_rank: i16,
    /// A card about to turn while a column is empty.
    pub uncovered_with_space: i16,
    /// A run that leaves, beyond what it was worth as a block.
    pub run: i16,
    /// In the order of search only: each step from the start.
    pub search_depth: i16,
    /// In the order of search only: each empty column.
    pub search_empty: i16,
}
