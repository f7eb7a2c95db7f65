//! A small count for each rank, all in one word.

use derive_more::{Add, BitAnd, Sub};

/// Four bits for each rank. The deck has eight cards of a rank, so a count of cards fits.
#[derive(Clone, Copy, Default, Add, Sub)]
pub struct Ranks(u64);

const ONES: u64 = 0x1111_1111_1111_1111;
const ACE_TO_KING: u64 = ONES >> 12 << 4;

impl Ranks {
    /// Ranks 0, 14 and 15 are no card's, and are free for counting other things.
    pub fn of(rank: u8) -> Self {
        Self(1 << (4 * rank))
    }

    /// The same count for each rank from Ace to King.
    pub fn each(count: usize) -> Self {
        Self(ACE_TO_KING * count as u64)
    }

    pub fn count(self, rank: u8) -> i32 {
        (self.0 >> (4 * rank) & 15) as i32
    }

    /// Which of the ranks from Ace to King are here at all.
    pub fn present(self) -> RankSet {
        let pairs = self.0 | self.0 >> 2;
        RankSet((pairs | pairs >> 1) & ACE_TO_KING)
    }
}

/// Counts in the form in which a product adds some of them up: a byte for each even rank and for each
/// odd one, the highest first.
#[derive(Clone, Copy, Default)]
pub struct Totals([u64; 2]);

const LOW_HALVES: u64 = 0x0f0f_0f0f_0f0f_0f0f;

impl Totals {
    pub fn new(Ranks(counts): Ranks) -> Self {
        Self([counts, counts >> 4].map(|counts| (counts & LOW_HALVES).swap_bytes()))
    }

    /// The total over some ranks.
    pub fn of(self, RankSet(ranks): RankSet) -> i32 {
        let even = (ranks & LOW_HALVES).wrapping_mul(self.0[0]);
        (even.wrapping_add((ranks >> 4 & LOW_HALVES).wrapping_mul(self.0[1])) >> 56) as i32
    }
}

/// A count of 0 or 1 for each rank.
#[derive(Clone, Copy, BitAnd)]
pub struct RankSet(u64);

impl RankSet {
    /// Takes the lowest of each rank's four bits.
    pub fn of_bits(bits: u64) -> Self {
        Self(bits & ACE_TO_KING)
    }

    pub fn len(self) -> i32 {
        (self.0.wrapping_mul(ONES) >> 60) as i32
    }

    pub fn one_lower(self) -> Self {
        Self(self.0 >> 4 & ACE_TO_KING)
    }

    pub fn one_higher(self) -> Self {
        Self(self.0 << 4 & ACE_TO_KING)
    }
}
