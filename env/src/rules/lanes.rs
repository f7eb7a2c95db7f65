//! Small tools for treating all ten columns at once, as the lanes of a vector.

use wide::u8x16;

/// One byte for each column, padded to a vector's width.
pub type Lanes = [u8; 16];

pub const LANE_NUMBERS: Lanes = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// All bits are set in lane `first` and those after it.
#[inline(always)]
pub fn from_lane(first: usize) -> u8x16 {
    const TABLE: [Lanes; 17] = {
        let (mut table, mut lane) = ([[u8::MAX; 16]; 17], 1);
        while lane <= 16 {
            table[lane] = table[lane - 1];
            table[lane][lane - 1] = 0;
            lane += 1;
        }
        table
    };
    TABLE[first.min(16)].into()
}

/// Which lanes hold `value`, as bits.
#[inline(always)]
pub fn lanes_equal(lanes: u8x16, value: u8) -> u32 {
    lanes.simd_eq(u8x16::splat(value)).to_bitmask()
}

/// The places of a word's set bits, lowest first.
pub struct SetBits(pub u32);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then(|| self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.0.count_ones() as usize;
        (count, Some(count))
    }
}

impl ExactSizeIterator for SetBits {}
