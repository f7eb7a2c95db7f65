//! A value function with noise, for varied play.

use rand::distr::Open01;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Estimate, ValueError, ValueFunction};
use crate::planner::Candidates;

/// Adds Gumbel noise to each advantage, so that the favourite is drawn from a softmax.
pub struct Noisy<V> {
    value: V,
    /// The softmax's temperature, in log-odds.
    noise: f64,
    rng: ChaCha8Rng,
}

impl<V> Noisy<V> {
    pub fn new(value: V, noise: f64, seed: u64) -> Self {
        // The search has the seed's first stream.
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(1);
        Self { value, noise, rng }
    }
}

impl<V: ValueFunction> ValueFunction for Noisy<V> {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        let mut estimates = self.value.evaluate(positions)?;
        if self.noise > 0.0 {
            for estimate in &mut estimates {
                estimate.advantage -= self.noise * libm::log(-libm::log(self.rng.sample(Open01)));
            }
        }
        Ok(estimates)
    }

    fn batch_size(&self) -> usize {
        self.value.batch_size()
    }
}
