//! Value functions: what judges the planner's candidates.

mod hand_made;
pub mod net;
mod shared;

use std::error::Error;

pub use hand_made::HandMade;
pub(crate) use hand_made::Rescoring;
pub use shared::{SharedValue, in_lock_step};

use crate::planner::Candidates;

/// Why a value function failed.
pub type ValueError = Box<dyn Error + Send + Sync>;

/// Judges candidate plans by their afterstates. [`Search`](crate::Search) plays with any.
pub trait ValueFunction: Send {
    /// Gives one estimate for each candidate of each position, in order.
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError>;

    /// The most positions that it wants in one call. The search advances so many rollouts in lock
    /// step. A slow function gains from a large batch, and a fast one from staying in the cache.
    fn batch_size(&self) -> usize {
        1
    }
}

/// What a value function makes of a candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The log-odds of winning after it.
    pub value: f64,
    /// Ranks the candidates of one position, in the same units. Only differences count, so it can
    /// be finer than `value`.
    pub advantage: f64,
}

impl Estimate {
    /// An estimate in log-odds.
    pub fn new(value: f64, advantage: f64) -> Self {
        Self { value, advantage }
    }

    /// An estimate from a chance of winning, which is kept a millionth away from 0 and 1.
    pub fn from_chance(chance: f64) -> Self {
        let chance = chance.clamp(1e-6, 1.0 - 1e-6);
        let log_odds = libm::log(chance / (1.0 - chance));
        Self::new(log_odds, log_odds)
    }

    /// The chance of winning, from 0 to 1.
    pub fn chance(self) -> f64 {
        crate::hand_made::chance(self.value)
    }
}

/// Calls a value function, unless there is nothing to judge, and checks what it gives.
pub fn checked(
    value: &mut (impl ValueFunction + ?Sized),
    positions: &[Candidates],
) -> Result<Vec<Estimate>, ValueError> {
    let total: usize = positions.iter().map(Candidates::len).sum();
    let estimates = if total > 0 { value.evaluate(positions)? } else { Vec::new() };
    let is_finite =
        |estimate: &Estimate| estimate.value.is_finite() && estimate.advantage.is_finite();
    if estimates.len() != total {
        Err(format!("it gave {} estimate(s) for {total} candidate(s)", estimates.len()).into())
    } else if !estimates.iter().all(is_finite) {
        Err("it gave an estimate that is not a finite number".into())
    } else {
        Ok(estimates)
    }
}

/// The places of some estimates, the greatest advantage first.
pub fn ranking(estimates: &[Estimate]) -> Vec<usize> {
    let mut places: Vec<_> = (0..estimates.len()).collect();
    places.sort_by(|&a, &b| estimates[b].advantage.total_cmp(&estimates[a].advantage));
    places
}

/// The chance whose log-odds are greater by `edge`.
pub(crate) fn shifted(chance: f64, edge: f64) -> f64 {
    // More would make certainty no number.
    let gain = libm::exp(edge.clamp(-100.0, 100.0));
    gain * chance / (1.0 + (gain - 1.0) * chance)
}
