//! A set of hashes that is small, quick to empty, and searched with hardly a branch.
//!
//! A batch holds one for each game, and most have a few entries. A general set would keep the
//! size of its fullest moment, and so fall out of the cache.

use serde::{Deserialize, Serialize};

use crate::prefetch;

const SLOTS: usize = 8;
/// The mean entries of a bucket at which the set doubles.
const LOAD: usize = 5;

/// One cache line. Its entries come first, each with its lowest bit set, and 0 is a free slot.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Bucket([u64; SLOTS]);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<u64>", into = "Vec<u64>")]
pub struct HashSet {
    len: usize,
    /// A power of two of them, once there is an entry.
    buckets: Vec<Bucket>,
}

impl HashSet {
    /// Makes room, so that so many entries need no allocation.
    pub fn reserve(&mut self, entries: usize) {
        self.buckets.reserve(entries.div_ceil(LOAD).next_power_of_two() * 3 / 2);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
        self.buckets.clear();
        self.buckets.push(Bucket::default());
    }

    /// Starts to fetch the place of a hash.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch::line(self.buckets.as_ptr().wrapping_add(home(&self.buckets, hash)).cast());
    }

    #[inline(always)]
    pub fn contains(&self, hash: u64) -> bool {
        let mut at = home(&self.buckets, hash);
        while let Some(Bucket(slots)) = self.buckets.get(at) {
            let is_here = slots.iter().fold(false, |any, &slot| any | (slot == hash | 1));
            if is_here | (slots[SLOTS - 1] == 0) {
                return is_here;
            }
            at = next(&self.buckets, at);
        }
        false
    }

    /// It doesn't check whether the hash is there already.
    #[inline(always)]
    pub fn insert(&mut self, hash: u64) {
        self.len += 1;
        if self.len > LOAD * self.buckets.len() {
            self.grow();
        }
        place(&mut self.buckets, hash);
    }

    /// The new buckets are made behind the old, in the room that was reserved.
    #[inline(always)]
    fn grow(&mut self) {
        let count = self.buckets.len();
        self.buckets.resize((3 * count).max(1), Bucket::default());
        let (old, new) = self.buckets.split_at_mut(count);
        for Bucket(slots) in old {
            for &hash in slots.iter().take_while(|&&slot| slot != 0) {
                place(new, hash);
            }
        }
        self.buckets.drain(..count);
    }
}

#[inline(always)]
fn place(buckets: &mut [Bucket], hash: u64) {
    let mut at = home(buckets, hash);
    while buckets[at].0[SLOTS - 1] != 0 {
        at = next(buckets, at);
    }
    let Bucket(slots) = &mut buckets[at];
    let taken = slots.iter().fold(0, |taken, &slot| taken + (slot & 1));
    slots[taken as usize % SLOTS] = hash | 1;
}

#[inline(always)]
fn home(buckets: &[Bucket], hash: u64) -> usize {
    (hash >> 40) as usize & buckets.len().wrapping_sub(1)
}

#[inline(always)]
fn next(buckets: &[Bucket], at: usize) -> usize {
    (at + 1) & (buckets.len() - 1)
}

impl From<Vec<u64>> for HashSet {
    fn from(entries: Vec<u64>) -> Self {
        let mut set = Self::default();
        entries.into_iter().for_each(|hash| set.insert(hash));
        set
    }
}

impl From<HashSet> for Vec<u64> {
    fn from(set: HashSet) -> Self {
        set.buckets.iter().flat_map(|bucket| bucket.0).filter(|&slot| slot != 0).collect()
    }
}
