//! Remembers from how good a position each macro move has been tried.

use smart_default::SmartDefault;

use super::macro_move::MacroMove;
use super::macros::{MAX_MACROS, Macros};
use super::tree::Node;

const SLOTS: usize = 1024;

/// A macro move does the same wherever its two piles meet, so it needs no second try from a position
/// that is no better. Two macro moves may share a slot, which only costs such a try.
#[derive(Clone, SmartDefault)]
pub struct Attempts {
    /// A key, and a score.
    #[default(Box::new([(0, 0); SLOTS]))]
    slots: Box<[(u64, i32); SLOTS]>,
    /// It is part of each key, so that a new search finds nothing and needs to clear nothing.
    search: u64,
}

impl Attempts {
    pub fn forget(&mut self) {
        self.search += 1;
    }

    /// Lists the macro moves that are worth a try from a node, and counts them.
    #[inline(always)]
    pub fn sift(
        &mut self,
        macros: &mut Macros,
        node: &Node,
        bucket: usize,
        out: &mut [MacroMove; MAX_MACROS],
    ) -> usize {
        let (mut piles, mut kept) = ([0; 16], 0);
        for (pile, id) in piles.iter_mut().zip(node.columns) {
            *pile = u32::from(id.0);
        }
        let (slots, search, score, last) =
            (&mut *self.slots, self.search, node.score, node.macro_move);
        // A filter would branch on each, and be wrong half the time.
        macros.for_each(
            #[inline(always)]
            |next| {
                let name = (bucket as u64) << 40
                    | u64::from(piles[next.from()]) << 24
                    | u64::from(piles[next.to()] << 8 | u32::from(next.tail()));
                let hash = name.wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let (slot, key) = (&mut slots[(hash >> 54) as usize], hash.wrapping_add(search));
                let is_new = (slot.0 != key) | (slot.1 < score);
                *slot = (key, std::hint::select_unpredictable(is_new, score, slot.1));
                out[kept % MAX_MACROS] = next;
                // The cards that have just moved could have gone anywhere else at once.
                kept += usize::from(is_new & !next.moves_again(last));
            },
        );
        kept
    }
}
