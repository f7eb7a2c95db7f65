//! Products of small matrices. A general library spends longer rearranging these than multiplying them.

use ndarray::ArrayView2;
use pulp::{Simd, WithSimd};

/// The rows of the product that stay in registers, each one vector wide.
const ROWS: usize = 8;

/// Adds `left` times `right` to `sums`, which is in row order.
pub fn add_product(left: ArrayView2<f32>, right: ArrayView2<f32>, sums: &mut [f32]) {
    pulp::Arch::new().dispatch(Product(left.view(), right.as_standard_layout().view(), sums));
}

struct Product<'a>(ArrayView2<'a, f32>, ArrayView2<'a, f32>, &'a mut [f32]);

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(left, right, sums) = self;
        let ((count, depth), width) = (left.dim(), right.ncols());
        let right = right.as_slice().expect("it is in row order");
        let mut strip = vec![simd.splat_f32s(0.0); depth];
        for start in (0..width).step_by(S::F32_LANES) {
            for (vector, row) in strip.iter_mut().zip(right.chunks_exact(width)) {
                *vector = load(simd, &row[start..]);
            }
            for first in (0..count).step_by(ROWS) {
                let rows: [_; ROWS] = std::array::from_fn(|row| (first + row).min(count - 1));
                let mut block = [simd.splat_f32s(0.0); ROWS];
                for (at, &vector) in strip.iter().enumerate() {
                    for row in 0..ROWS {
                        // SAFETY: `rows` are below `count`, and `strip` has `depth` entries.
                        let factor = simd.splat_f32s(unsafe { *left.uget([rows[row], at]) });
                        block[row] = simd.mul_add_e_f32s(factor, vector, block[row]);
                    }
                }
                for (row, found) in (first..count).zip(block) {
                    let sums = &mut sums[row * width..][start..width];
                    let total = simd.add_f32s(load(simd, sums), found);
                    match S::as_mut_simd_f32s(sums) {
                        ([whole, ..], _) => *whole = total,
                        (_, rest) => simd.partial_store_f32s(rest, total),
                    }
                }
            }
        }
    }
}

/// The first vector of some values, padded with zeros.
#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32]) -> S::f32s {
    match S::as_simd_f32s(values) {
        ([whole, ..], _) => *whole,
        (_, rest) => simd.partial_load_f32s(rest),
    }
}
