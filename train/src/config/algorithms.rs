//! The settings of each way of learning. `docs/training.md` explains them.

use serde::{Deserialize, Serialize};
use spider_gym_agents::unstable::Sizes;

use super::checked::{Amount, Count, Effort, Share};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TdConfig {
    /// Games in an update.
    pub games: Count<100_000>,
    pub effort: Effort,
    pub lambda: Share,
    #[serde(alias = "trials")]
    pub paired_rollouts: Share,
    pub rivals: Count<64>,
    pub lookahead: Count<44>,
    pub epochs: Count<100>,
    /// Samples in a step of the optimiser, and the parts that they are split into for the threads.
    pub batch: Count<1_000_000>,
    pub workers: Count<256>,
    pub learning_rate: Share,
    pub final_learning_rate: Share,
    pub rival_weight: Amount,
    pub weight_decay: Share,
    /// How far the weights that play move towards those that learn, at each step.
    pub averaging: Share,
}

impl Default for TdConfig {
    fn default() -> Self {
        Self {
            games: Count(1000),
            effort: Effort(1.0),
            lambda: Share(0.4),
            paired_rollouts: Share(0.4),
            rivals: Count(4),
            lookahead: Count(2),
            epochs: Count(2),
            batch: Count(256),
            workers: Count(2),
            learning_rate: Share(0.0015),
            final_learning_rate: Share(0.00005),
            rival_weight: Amount(4.0),
            weight_decay: Share(0.05),
            averaging: Share(0.01),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PpoConfig {
    pub workers: Count<256>,
    /// Each worker's games. One step of all workers' games is a minibatch.
    pub games: Count<65_536>,
    /// Steps of each game in an update.
    pub horizon: Count<4096>,
    pub epochs: Count<100>,
    pub learning_rate: Share,
    pub final_learning_rate: Share,
    pub discount: Share,
    pub gae_lambda: Share,
    pub clip: Share,
    pub entropy_weight: Amount,
    pub final_entropy_weight: Amount,
    pub value_weight: Amount,
    pub max_gradient_norm: Amount,
    pub net: Sizes,
}

impl Default for PpoConfig {
    fn default() -> Self {
        Self {
            workers: Count(2),
            games: Count(256),
            horizon: Count(32),
            epochs: Count(1),
            learning_rate: Share(0.002),
            final_learning_rate: Share(0.00005),
            discount: Share(0.995),
            gae_lambda: Share(0.9),
            clip: Share(0.2),
            entropy_weight: Amount(0.02),
            final_entropy_weight: Amount(0.005),
            value_weight: Amount(2.0),
            max_gradient_norm: Amount(1.0),
            net: Sizes::default(),
        }
    }
}
