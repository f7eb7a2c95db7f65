//! Remembers from how good a position each play has been tried.

use smart_default::SmartDefault;
use spider_gym_env::COLUMNS;

use super::piles::PileId;
use super::plays::Play;

const SLOTS: usize = 1024;

/// A play does the same wherever its two piles meet, so it needs no second try from a position
/// that is no better. Two plays may share a slot, which only costs such a try.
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

    /// Keeps the plays that are new from a position with this score.
    #[inline(always)]
    pub fn sift(
        &mut self,
        plays: &mut Vec<Play>,
        columns: &[PileId; COLUMNS],
        bucket: usize,
        score: i32,
    ) {
        let mut kept = 0;
        // `retain` would branch on each, and be wrong half the time.
        for at in 0..plays.len() {
            let play = plays[at];
            let [from, to] =
                [play.from, play.to].map(|index| u64::from(columns[usize::from(index)].0));
            let name = (bucket as u64) << 40
                | from << 24
                | to << 8
                | u64::from(play.rank) << 1
                | u64::from(play.swap);
            let hash = name.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let (slot, key) =
                (&mut self.slots[(hash >> 54) as usize], hash.wrapping_add(self.search));
            let is_new = (slot.0 != key) | (slot.1 < score);
            *slot = (key, std::hint::select_unpredictable(is_new, score, slot.1));
            plays[kept] = play;
            kept += usize::from(is_new);
        }
        plays.truncate(kept);
    }
}
