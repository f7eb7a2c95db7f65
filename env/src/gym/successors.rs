//! The positions one move away, as hashes to look up in a game's history.
//!
//! A batch's histories don't fit in the cache. So listing these starts to fetch their places, and
//! they are looked up only after other games' work.

use super::action::{Action, Flags, LONGEST_BLOCK, TO_EMPTY};
use super::history::History;
use crate::Tableau;
use crate::rules::COLUMNS;
use crate::rules::lanes::lanes_equal;

/// More than a position can have: each of 104 cards to an empty column, and 45 pairs of columns.
const MOST: usize = 256;

pub struct Successors {
    len: u8,
    actions: [Action; MOST],
    hashes: [u64; MOST],
}

impl Successors {
    pub const fn new() -> Self {
        Self { len: 0, actions: [Action(0); _], hashes: [0; _] }
    }

    #[inline(always)]
    pub fn list(&mut self, history: &History, tableau: &Tableau) {
        let mut len = 0u8;
        // One loop over all the pairs has only one end for the processor to guess.
        let mut pairs = 0u128;
        for from in 0..COLUMNS {
            let takers = lanes_equal(tableau.takers(from).map(u8::from).into(), 1);
            pairs |= u128::from(takers) << (COLUMNS * from);
        }
        while pairs != 0 {
            let action = pairs.trailing_zeros() as usize;
            let (from, to) = (action / COLUMNS, action % COLUMNS);
            let hash = history.hash_after(tableau, from, to, tableau.rank_gap(from, to) as u8);
            len = self.put(len, action, hash, history);
            pairs &= pairs - 1;
        }
        if let Some(to) = tableau.empty_columns().next() {
            for from in 0..COLUMNS {
                for above in 0..tableau.column(from).block().len() {
                    let hash = history.hash_after(tableau, from, to, above as u8 + 1);
                    len = self.put(len, TO_EMPTY + from * LONGEST_BLOCK + above, hash, history);
                }
            }
        }
        self.len = len;
    }

    /// Returns the next place.
    #[inline(always)]
    fn put(&mut self, at: u8, action: usize, hash: u64, history: &History) -> u8 {
        history.visited.prefetch(hash);
        (self.actions[usize::from(at)], self.hashes[usize::from(at)]) =
            (Action(action as u8), hash);
        at.wrapping_add(1)
    }

    /// Clears the flags of those that have been visited, and returns whether any is left.
    #[inline(always)]
    pub fn forbid_repeats(&self, history: &History, flags: &mut Flags) -> bool {
        let mut any = false;
        for (action, &hash) in self.actions.iter().zip(&self.hashes).take(self.len.into()) {
            let is_new = !history.visited.contains(hash);
            (flags[action.index()], any) = (is_new, any | is_new);
        }
        any
    }
}
