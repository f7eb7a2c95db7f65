//! A set of deals that an environment draws its games from.

use rand::{Rng, RngCore};
use serde::{Deserialize, Serialize};

use crate::{DealId, FinishedStart, Start};

/// Deals to draw from, each as often as its weight says. At first all weigh the same.
///
/// ```
/// use spider_gym_env::{Batch, Compact, DealId, DealPool, Settings, Start};
///
/// let mut pool = DealPool::new((2_000_000..2_000_003).map(|id| Start::Deal(DealId::Own(id))))?;
/// pool.set_weights(&[0.0, 1.0, 0.0])?;
/// let mut batch = Batch::<Compact>::new(Settings::default(), 4, 0);
/// batch.set_pool(Some(pool));
/// batch.reset(0);
/// assert_eq!(batch.deal(0), Some(DealId::Own(2_000_001)));
/// # Ok::<(), spider_gym_env::PoolError>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DealPool {
    /// Each with its index. The own numbers that follow on from one are left out.
    starts: Vec<(u32, Start)>,
    count: u32,
    /// The sum of the weights up to each deal, or none while they are all the same.
    sums: Vec<f64>,
}

/// Why there is no such pool.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PoolError {
    /// It would have no deals, or too many.
    #[error("a pool must hold from 1 to {} deals", DealPool::MAX_DEALS)]
    Size,
    /// One of its games is over.
    #[error(transparent)]
    Finished(#[from] FinishedStart),
    /// There are not as many weights as deals.
    #[error("expected a weight for each of the pool's {0} deals, not {1} weights")]
    WeightCount(usize, usize),
    /// The weight at this index is negative, or no finite number.
    #[error("a weight must be a finite number, 0 or more, but weight {0} is {1}")]
    Weight(usize, f64),
    /// The weights are all 0, or too large to add up.
    #[error("the weights must have a finite sum above 0")]
    WeightSum,
    /// Weights were given to an environment that has no pool.
    #[error("there is no pool of deals to weigh")]
    Missing,
}

impl DealPool {
    /// The most deals in a pool.
    pub const MAX_DEALS: u32 = 10_000_000;

    /// A pool of these deals or games, indexed from 0.
    pub fn new(starts: impl IntoIterator<Item = Start>) -> Result<Self, PoolError> {
        let mut pool = Self { starts: Vec::new(), count: 0, sums: Vec::new() };
        for start in starts {
            let follows = match (pool.starts.last(), &start) {
                _ if pool.count == Self::MAX_DEALS => return Err(PoolError::Size),
                (Some((at, Start::Deal(DealId::Own(first)))), Start::Deal(DealId::Own(next))) => {
                    next.checked_sub(*first) == Some((pool.count - at).into())
                }
                _ => false,
            };
            if !follows {
                pool.starts.push((pool.count, start.checked()?));
            }
            pool.count += 1;
        }
        if pool.count == 0 { Err(PoolError::Size) } else { Ok(pool) }
    }

    /// How many deals it has.
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// Gives each deal a weight. They need not add up to 1. After an error the old ones stand.
    pub fn set_weights(&mut self, weights: &[f64]) -> Result<(), PoolError> {
        if weights.len() != self.count() {
            return Err(PoolError::WeightCount(self.count(), weights.len()));
        }
        if let Some(at) = weights.iter().position(|own| !(0.0..f64::INFINITY).contains(own)) {
            return Err(PoolError::Weight(at, weights[at]));
        }
        let total: f64 = weights.iter().sum();
        if total == 0.0 || total.is_infinite() {
            return Err(PoolError::WeightSum);
        }
        let mut sum = 0.0;
        let add = |weight: &f64| {
            sum += weight;
            sum / total
        };
        self.sums.clear();
        self.sums.extend(weights.iter().map(add));
        Ok(())
    }

    /// One of its deals, with its index.
    pub fn draw(&self, rng: &mut impl RngCore) -> (u32, Start) {
        let index = if self.sums.is_empty() {
            rng.random_range(0..self.count)
        } else {
            // The last sum is exactly 1, and a share is less.
            let share: f64 = rng.random();
            self.sums.partition_point(|&sum| sum <= share) as u32
        };
        let start = match &self.starts[self.starts.partition_point(|&(at, _)| at <= index) - 1] {
            (at, Start::Deal(DealId::Own(first))) => {
                Start::Deal(DealId::Own(first + u64::from(index - at)))
            }
            (_, start) => start.clone(),
        };
        (index, start)
    }
}
