//! The steps of the search. Single moves would drown it in reversible shuffling.

use super::piles::Pile;

/// One step of the search: the tail of one column that starts at some rank goes to another column.
/// It is one word, for speed: its tail in the low byte, its source in the next, and its target on top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MacroMove(u32);

impl MacroMove {
    /// The low half of one, which is all but its target.
    #[inline(always)]
    pub(super) fn start(from: usize, rank: u32, swaps: bool) -> u16 {
        (from << 8) as u16 | (rank << 1) as u16 | u16::from(swaps)
    }

    #[inline(always)]
    pub(super) fn new(start: u16, to: u8) -> Self {
        Self(u32::from(start) | u32::from(to) << 28)
    }

    #[inline(always)]
    pub(super) fn from(self) -> usize {
        (self.0 >> 8 & 15) as usize
    }

    #[inline(always)]
    pub(super) fn to(self) -> usize {
        (self.0 >> 28) as usize
    }

    #[inline(always)]
    pub(super) fn rank(self) -> u8 {
        self.tail() >> 1 & 15
    }

    /// Whether the other column has a tail of that rank too, which comes back.
    #[inline(always)]
    pub(super) fn swaps(self) -> bool {
        self.0 & 1 != 0
    }

    /// Twice the rank, and 1 more for a swap.
    #[inline(always)]
    pub(super) fn tail(self) -> u8 {
        self.0 as u8
    }

    /// Whether it takes up the cards that `last` has just put down.
    #[inline(always)]
    pub(super) fn moves_again(self, last: Self) -> bool {
        self.0 & 0xf1e == (last.to() as u32) << 8 | last.0 & 0x1e
    }

    /// Whether [`Macros`](super::macros::Macros) has it, if its own two piles settle that.
    #[inline(always)]
    pub(super) fn is_plainly_listed(
        self,
        source: &Pile,
        target: &Pile,
        splits: Splits,
    ) -> Option<bool> {
        let (rank, head) = (self.rank(), source.top_rank + source.shape.block);
        let is_onto_card = !self.swaps() && !target.is_empty();
        if source.tails.sequence.ranks() >> rank & 1 == 0
            || is_onto_card && target.top_rank != rank + 1
        {
            return Some(false);
        }
        (is_onto_card && (rank + 1 == head || rank < head && splits == Splits::Any)).then_some(true)
    }

    /// Whether the two have a column in common.
    pub(super) fn meets(self, other: Self) -> bool {
        [self.from(), self.to()].iter().any(|column| [other.from(), other.to()].contains(column))
    }
}

/// How freely a block may be split. It may always be split to join another block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Splits {
    #[default]
    ToJoin,
    /// Also to fill an empty column with its last card.
    ToFill,
    Any,
}
