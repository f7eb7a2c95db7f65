//! Remembers the latest answers to questions that keep coming back.

use std::cell::Cell;

/// Small enough for the second-level cache.
const SLOTS: usize = 2048;

/// Each hash has one slot, and drives out what was there.
pub struct Memo<T>(Box<[Cell<(u64, T)>]>);

impl<T: Copy + Default> Memo<T> {
    pub const BYTES: usize = SLOTS * size_of::<(u64, T)>();

    pub fn new() -> Self {
        Self(vec![Cell::default(); SLOTS].into())
    }

    pub fn get(&self, hash: u64) -> Option<T> {
        let (known, answer) = self.0[hash as usize % SLOTS].get();
        (known == hash).then_some(answer)
    }

    pub fn put(&self, hash: u64, answer: T) -> T {
        self.0[hash as usize % SLOTS].set((hash, answer));
        answer
    }
}
