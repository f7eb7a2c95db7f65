//! How the search spends its effort, for each kind of value function. All figures are for effort 1.

use super::race::Prior;
use crate::planner::{Breadth, Limits, Patience};

pub struct Config {
    /// For the planner inside rollouts.
    pub rollout_limits: Limits,
    /// A rollout is played only if it is expected to gain this much winning chance for each node that
    /// it costs: with one, two and four suits. Easier modes leave time for smaller gains.
    pub prices: [f64; 3],
    /// The most nodes in one choice's rollouts.
    pub nodes: f64,
    /// Even a clear choice gets this many rollouts, for the estimate of winning.
    pub min_samples: f64,
    /// Log-odds added to its estimate for each deal left, since it plays better than its rollouts.
    pub edge: f64,
    /// For a choice whose favourite turns a card while stock remains.
    pub turn: RolloutConfig,
    /// For one whose favourite deals, and leaves stock.
    pub deal: RolloutConfig,
    pub last_deal: RolloutConfig,
    /// Once the stock is gone.
    pub endgame: RolloutConfig,
}

/// How far the rollouts of one kind of choice go, and what to expect of them.
#[derive(Clone, Copy)]
pub struct RolloutConfig {
    /// See [`Horizon::turns`](super::Horizon::turns).
    pub turns: Option<f64>,
    pub prior: Prior,
}

impl Config {
    /// For a value function that can judge any afterstate. Turning more cards in a rollout tells a
    /// little more, but adds noise and cost that only a high effort can pay for.
    pub const SHORT_ROLLOUTS: Self = Self {
        rollout_limits: Limits {
            patience: Patience { usual: 60, last_resort: 120 },
            breadth: Breadth::QUICK,
        },
        prices: [7e-9, 4.5e-8, 1.8e-7],
        nodes: 300_000.0,
        min_samples: 0.0,
        edge: 0.0,
        turn: RolloutConfig::short(1.0, 0.1, 0.06),
        deal: RolloutConfig::short(1.0, 0.2, 0.05),
        last_deal: RolloutConfig::short(1.0, 0.45, 0.12),
        endgame: RolloutConfig::short(2.0, 0.37, 0.28),
    };

    /// For the hand-made evaluation, whose values hold only where a deal is due. The priors were
    /// measured on four-suit training deals.
    pub const ROLLOUTS_TO_THE_DEAL: Self = Self {
        rollout_limits: Limits { patience: Patience::QUICK, breadth: Breadth::FAVOURITE },
        prices: [4e-9, 1e-7, 1.6e-7],
        nodes: 200_000.0,
        min_samples: 4.0,
        edge: 0.2,
        turn: RolloutConfig::to_the_deal(0.6, 26.0, 0.32, 0.0),
        deal: RolloutConfig::to_the_deal(0.6, 50.0, 0.6, 0.0),
        // These rollouts end in wins and losses, and a few that all agree are no proof.
        last_deal: RolloutConfig::to_the_deal(0.9, 200.0, 2.2, 0.5),
        endgame: RolloutConfig::to_the_deal(0.9, 25.0, 1.6, 0.5),
    };
}

impl RolloutConfig {
    /// `doubt` is how far the value function misjudges the gap between two plans, in log-odds. It
    /// is twice what is usual, since the rare large errors are the ones that count.
    const fn short(turns: f64, noise: f64, doubt: f64) -> Self {
        let rollouts = (noise / doubt) * (noise / doubt);
        Self { turns: Some(turns), prior: Prior { trust: 0.8, rollouts, noise, confidence: 4.0 } }
    }

    const fn to_the_deal(trust: f64, rollouts: f64, noise: f64, confidence: f64) -> Self {
        Self { turns: None, prior: Prior { trust, rollouts, noise, confidence } }
    }
}
