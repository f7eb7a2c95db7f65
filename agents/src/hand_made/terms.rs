//! The features of a position that the evaluation weighs.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use spider_gym_env::RANKS;

/// What each feature is worth. In a leaf value the unit is a thousandth of the log-odds of winning. A
/// list by rank starts at the Ace, and the last entry of a list by count stands for higher counts too.
///
/// A sequence is a stretch of cards in descending order, and a break is where a new one starts.
/// The host of a card is one that it can go on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[repr(C)]
pub struct Terms {
    /// A card on a host of its own suit.
    pub suited_link: i16,
    /// Such a link, by the card's rank.
    pub suited_rank: [i16; RANKS - 1],
    /// Each link before it in its block.
    pub longer_block: i16,
    /// A block's first to last link.
    pub nth_link: [i16; RANKS - 1],
    /// A suited link, by the number of its suit's ranks that are nowhere face up.
    pub link_with_missing: [i16; 5],
    /// A suited link in a column that has face-down cards.
    pub suited_over_hidden: i16,
    /// A card on a host of another suit.
    pub mixed_link: i16,
    /// Such a link, by the card's rank.
    pub mixed_rank: [i16; RANKS - 1],
    /// Such a link, for each link of the block that it covers.
    pub mixed_on_block: i16,
    /// Such a link, by the number of breaks under it.
    pub mixed_over_breaks: [i16; 3],
    /// A break.
    pub any_break: i16,
    /// A break, by the rank of the upper card.
    pub break_rank: [i16; RANKS],
    /// A break, by the rank of the card that it covers.
    pub covered_rank: [i16; RANKS],
    /// A break whose upper card is more than two ranks lower, two lower, equal, one higher, or more.
    pub break_step: [i16; 5],
    /// A break, for each link of the block that it covers.
    pub break_on_block: i16,
    /// A break, for each card under it.
    pub break_on_cards: i16,
    /// A break that buries a host of its own upper card.
    pub break_over_host: i16,
    /// A break above a King.
    pub break_over_king: i16,
    /// A King above another.
    pub king_over_king: i16,
    /// A King, for each face-down card and sequence under it.
    pub king_on_obstacles: i16,
    /// The rank of a card that lies on a face-down one.
    pub rank_on_hidden: [i16; RANKS],
    /// The rank of a card with nothing under it.
    pub rank_on_floor: [i16; RANKS],
    /// A card with no host under it, for each face-up card of its rank beyond those of its hosts'.
    pub head_surplus: i16,
    /// The same card, for each face-up host.
    pub head_hosts: i16,

    /// A column's first to fifth face-down card.
    pub face_down: [i16; 5],
    /// A column whose last card is about to turn.
    pub uncovered: i16,
    /// Such a column, by its face-down cards.
    pub uncovered_with: [i16; 5],
    /// A column, by the sequences and face-down cards that keep it from being empty.
    pub obstacles: [i16; 6],
    /// A column with no face-down card, by its blocks.
    pub blocks_on_floor: [i16; 5],
    /// A column with face-down cards, by its blocks.
    pub blocks_on_hidden: [i16; 5],
    /// The same, by its sequences.
    pub sequences_on_hidden: [i16; 3],
    /// A column with a face-up King and face-down cards.
    pub king_on_hidden: i16,
    /// A column, by the blocks of its last sequence.
    pub last_blocks: [i16; 3],
    /// Each link of a column's last block.
    pub last_links: i16,
    /// The rank of a column's last card.
    pub top_rank: [i16; RANKS],

    /// The first, second and each further empty column.
    pub empty: [i16; 3],
    /// The same for columns that are one sequence with nothing under it and no King.
    pub loose: [i16; 3],
    /// The first, second and each further card that is about to turn.
    pub turns: [i16; 3],
    /// A card about to turn while a column is empty.
    pub turn_with_space: i16,
    /// A rank that has a host at the end of a column.
    pub open_rank: i16,
    /// A rank that heads some column's last sequence.
    pub head_rank: i16,
    /// Such a rank that has a host at the end of a column.
    pub waiting_move: i16,
    /// The chance that an unseen card has a host at the end of a column, in thirteenths.
    pub odds_hosted: i16,
    /// The chance that an unseen card is a host for a last sequence, in thirteenths.
    pub odds_hosting: i16,
    /// A run that has left, beyond the worth of its links.
    pub run: i16,
    /// A change in the empty columns, from the start of a plan until its first card turns.
    pub empty_by_turn: i16,
    /// The same for open ranks.
    pub open_by_turn: i16,
    /// The same for waiting moves.
    pub waiting_by_turn: i16,
    /// The same for sequences.
    pub sequences_by_turn: i16,
    /// The same for blocks.
    pub blocks_by_turn: i16,
    /// Each face-down card under the first that turns.
    pub hidden_under_turn: i16,

    /// In the order of search only: each play from the start.
    pub order_step: i16,
    /// In the order of search only: each empty column.
    pub order_empty: i16,
    /// In the order of search only: each card about to turn.
    pub order_turn: i16,
    /// In the order of search only: a play that raises the score.
    pub order_gain: i16,
    /// In the order of search only: a play that leaves a column as a better position had it.
    pub order_known: i16,

    /// Any position, by the deals left. This and the next count only in a leaf value, since no move changes them.
    pub constant: [i16; 5],
    /// A suit, by the number of its ranks that are nowhere face up.
    pub suit_with_missing: [i16; 5],
}
