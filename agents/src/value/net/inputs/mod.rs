//! What the net is told. Each input is on or off, and belongs to a [`Group`](group::Group) of rows ×
//! columns. Stored weights depend on their numbers, so new inputs go into a new set.
//!
//! A head is the first card of a sequence or a block, and a tail is its last. A card's hosts are
//! those that it can go on, and its guests those that can go on it. Depth counts the sequences above.

pub mod chain;
pub mod column;
pub mod fit;
mod group;
pub mod mode;
pub mod outline;
pub mod rank;
pub mod suit;
pub mod table;

/// An input that is on for one member of a set: a column, a rank or a suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    /// Which column, rank or suit, counted from 0.
    pub member: u16,
    /// Which of that set's inputs.
    pub number: u16,
}

impl Input {
    #[inline(always)]
    pub(super) fn new(member: impl Into<u16>, number: u16) -> Self {
        Self { member: member.into(), number }
    }
}
