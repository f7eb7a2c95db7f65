//! Remembers from how good a position each macro move has been tried.

use smart_default::SmartDefault;
use spider_gym_env::COLUMNS;

use super::macros::MacroMove;
use super::piles::PileId;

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

    /// Keeps the macro moves that are new from a position with this score.
    #[inline(always)]
    pub fn sift(
        &mut self,
        macros: &mut Vec<MacroMove>,
        columns: &[PileId; COLUMNS],
        bucket: usize,
        score: i32,
    ) {
        let mut kept = 0;
        // `retain` would branch on each, and be wrong half the time.
        for at in 0..macros.len() {
            let macro_move = macros[at];
            let [from, to] = [macro_move.from, macro_move.to]
                .map(|index| u64::from(columns[usize::from(index)].0));
            let name = (bucket as u64) << 40
                | from << 24
                | to << 8
                | u64::from(macro_move.rank) << 1
                | u64::from(macro_move.swap);
            let hash = name.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let (slot, key) =
                (&mut self.slots[(hash >> 54) as usize], hash.wrapping_add(self.search));
            let is_new = (slot.0 != key) | (slot.1 < score);
            *slot = (key, std::hint::select_unpredictable(is_new, score, slot.1));
            macros[kept] = macro_move;
            kept += usize::from(is_new);
        }
        macros.truncate(kept);
    }
}
