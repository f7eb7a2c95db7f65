//! Adds up the features that the evaluation finds.

use spider_gym_env::View;

use super::{Evaluator, Flat, Terms};

/// Amounts are counted in sixteenths, so that a chance can be one.
pub const SIXTEENTHS: i32 = 16;
/// A score that multiplies the odds of winning by e.
const LOGIT: i32 = 1000 * SIXTEENTHS;

/// A score as log-odds of winning.
pub fn log_odds(score: i32) -> f64 {
    f64::from(score) / f64::from(LOGIT)
}

/// The score with these log-odds, rounded away from 0.
pub fn score_of(log_odds: f64) -> i32 {
    let score = log_odds * f64::from(LOGIT);
    (score.abs() - 1e-6).ceil().copysign(score) as i32
}

/// The chance that has these log-odds. `libm` gives the same bits on every platform.
pub fn chance(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}

/// Where the evaluation reports each feature that it finds.
pub trait Accumulator {
    fn add_sixteenths(&mut self, weight: i16, amount: i32);

    #[inline(always)]
    fn add(&mut self, weight: i16, amount: impl Into<i32>) {
        self.add_sixteenths(weight, amount.into() * SIXTEENTHS);
    }

    /// Adds one entry of a list.
    #[inline(always)]
    fn pick<const N: usize>(&mut self, weights: &[i16; N], index: u8) {
        self.add(weights[usize::from(index).min(N - 1)], 1);
    }

    /// Adds the first `count` entries of a list, the last of them as often as it takes.
    #[inline(always)]
    fn each<const N: usize>(&mut self, weights: &[i16; N], count: i32) {
        for (before, &weight) in (0..).zip(weights) {
            let most = if before as usize == N - 1 { i32::MAX } else { 1 };
            self.add(weight, (count - before).clamp(0, most));
        }
    }
}

/// A score. Absurd weights may wrap it round, which only makes for poor play.
impl Accumulator for i32 {
    #[inline(always)]
    fn add_sixteenths(&mut self, weight: i16, amount: i32) {
        *self = self.wrapping_add(i32::from(weight).wrapping_mul(amount));
    }
}

/// How much of each feature a leaf value has, in sixteenths: its slope along each weight.
pub struct FeatureCounts(pub [i32; Terms::COUNT]);

impl FeatureCounts {
    /// The counts in a view that is about to be dealt on.
    pub fn of(view: &View) -> Self {
        let mut features = Self([0; _]);
        // Each weight is its own place, so the evaluation names the features as it finds them.
        Evaluator::new(Terms::from_numbers(&mut (0..)), view).leaf(view, &mut features);
        features
    }
}

impl Accumulator for FeatureCounts {
    fn add_sixteenths(&mut self, place: i16, amount: i32) {
        self.0[place as usize] += amount;
    }
}
