//! The value net in whole numbers, which come out the same with any instructions.

use std::array;

/// The width of a column's encoding, and of the hidden layer.
pub const WIDTH: usize = 64;
pub const HIDDEN: usize = 32;
pub const HINTS: usize = 7;
/// An activation of 1. Weights that multiply activations have two more bits.
pub const ONE: i16 = 1 << 10;
const WEIGHT_BITS: u32 = 12;
/// A column's activations stop here, so that the sum of ten fits.
pub const CAP: i16 = 3;
/// About what such a sum is at the start of training. Taking it away makes learning quicker.
pub const CENTRE: i16 = 2;

pub type Sum = [i16; WIDTH];
const POOLED: usize = 2 * WIDTH;
pub const LAST: usize = POOLED + HIDDEN + HINTS;
/// A whole number of vectors.
const PADDED: usize = LAST.next_multiple_of(16);

/// Sums wrap round, which takes absurd weights and only makes for poor play.
pub struct Net {
    column: Vec<Sum>,
    table: Vec<[i16; HIDDEN]>,
    hidden: [[i16; POOLED]; HIDDEN],
    output: [[i16; PADDED]; 2],
}

impl Net {
    pub fn new([column, table, hidden, output]: &[Vec<f32>; 4]) -> Self {
        fn rows<const N: usize>(values: &[f32]) -> Vec<[i16; N]> {
            let fixed = |value: f32| (value * f32::from(ONE)).round() as i16;
            values.as_chunks().0.iter().map(|row| row.map(fixed)).collect()
        }
        fn by_output<const IN: usize, const OUT: usize>(values: &[f32]) -> [[i16; IN]; OUT] {
            let fixed = |value: &f32| (value * (1 << WEIGHT_BITS) as f32).round() as i16;
            array::from_fn(|out| array::from_fn(|at| values.get(at * OUT + out).map_or(0, fixed)))
        }
        let (hidden, output) = (by_output(hidden), by_output(output));
        Self { column: rows(column), table: rows(table), hidden, output }
    }

    #[inline(always)]
    pub fn add_column_input(&self, sum: &mut Sum, input: u16) {
        add(sum, &self.column[usize::from(input)]);
    }

    #[inline(always)]
    pub fn add_table_input(&self, sum: &mut [i16; HIDDEN], input: u16) {
        add(sum, &self.table[usize::from(input)]);
    }

    /// The two outputs, from the pooled columns of the position beyond and of the afterstate.
    #[inline(always)]
    pub fn outputs(
        &self,
        [beyond, afterstate]: &[Sum; 2],
        table: &[i16; HIDDEN],
        hints: &[i16],
    ) -> [f64; 2] {
        let mut last = [0; PADDED];
        for at in 0..WIDTH {
            last[at] = beyond[at] - CENTRE * ONE;
            last[WIDTH + at] = afterstate[at] - beyond[at];
        }
        let (pooled, rest) = last.split_first_chunk_mut::<POOLED>().expect("it starts with them");
        for ((unit, weights), &bias) in rest.iter_mut().zip(&self.hidden).zip(table) {
            let sum = (dot(pooled, weights) >> WEIGHT_BITS) + i32::from(bias);
            *unit = sum.clamp(0, i16::MAX.into()) as i16;
        }
        rest[HIDDEN..][..HINTS].copy_from_slice(hints);
        let scale = f64::from(i32::from(ONE) << WEIGHT_BITS);
        [dot(&last, &self.output[0]), dot(&last, &self.output[1])].map(|sum| f64::from(sum) / scale)
    }
}

/// Adds a column's activations to those of the others.
#[inline(always)]
pub fn pool(pooled: &mut Sum, column: &Sum) {
    for (pooled, &unit) in pooled.iter_mut().zip(column) {
        *pooled += unit.clamp(0, CAP * ONE);
    }
}

#[inline(always)]
pub fn add<const N: usize>(sums: &mut [i16; N], values: &[i16; N]) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum = sum.wrapping_add(value);
    }
}

#[inline(always)]
fn dot<const N: usize>(inputs: &[i16; N], weights: &[i16; N]) -> i32 {
    let mut sum = 0i32;
    for (&input, &weight) in inputs.iter().zip(weights) {
        sum = sum.wrapping_add(i32::from(input) * i32::from(weight));
    }
    sum
}
