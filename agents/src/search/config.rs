//! How the search spends its effort, for each kind of value function. All figures are for effort 1.

use super::local_search::LocalSearch;
use super::proposals::ProposalConfig;
use super::race::Prior;
use crate::calibration;
use crate::planner::{Breadth, Limits, Patience};

pub(super) const QUICKEST: Limits =
    Limits { patience: Patience::QUICK, breadth: Breadth::FAVOURITE };

pub struct Config {
    /// For the candidates, before any rollout.
    pub proposals: ProposalConfig,
    /// For the planner inside rollouts.
    pub rollout_limits: Limits,
    /// A rollout is played only if it is expected to gain this much winning chance for each node that
    /// it costs: with one, two and four suits. Easier modes leave time for smaller gains.
    pub prices: [f64; 3],
    /// The most nodes in one choice's rollouts.
    pub nodes: f64,
    /// Even a clear choice gets this many rollouts, for the estimate of winning.
    pub min_samples: f64,
    /// Log-odds added to its estimate at an effort, since it plays better than its rollouts.
    pub edge: fn(f64) -> f64,
    /// For a choice whose favourite turns a card, by the deals left. The last serves for more too.
    pub turns: &'static [RolloutConfig],
    /// For one whose favourite deals, by the deals left after that.
    pub deals: &'static [RolloutConfig],
}

/// How far the rollouts of one kind of choice go, and what to expect of them.
#[derive(Clone, Copy)]
pub struct RolloutConfig {
    /// See [`Horizon::turns`](super::Horizon::turns).
    pub turns: Option<f64>,
    /// How many times the usual patience their planner has.
    pub patience: f64,
    pub prior: Prior,
    /// The log-odds that a plan is credited with for being unlike the other arms.
    pub diversity: Option<f64>,
}

impl Config {
    /// For a value function that can judge any afterstate. Turning more cards in a rollout tells a
    /// little more, but adds noise and cost that only a very high effort can pay for.
    pub const SHORT_ROLLOUTS: Self = Self {
        proposals: ProposalConfig {
            limits: Limits {
                patience: Patience { usual: 3200, last_resort: 4000 },
                breadth: Breadth {
                    candidates: 56,
                    turns: 21,
                    patience: 60,
                    perturbations: 0,
                    free_splits: true,
                },
            },
            lateness: [12.0, 12.0, 6.0, 2.5, 1.0, 1.0],
            perturbations: [32.0, 32.0, 24.0, 12.0, 6.0, 4.0],
            local_search: LocalSearch { starts: 6, rounds: 6, neighbours: 48, patience: 3 },
            open_risk: 0.3,
            open_chance: 0.05,
            ease: [32.0, 2.0, 1.0],
            arms: [16.0, 11.0, 11.0],
        },
        rollout_limits: Limits {
            patience: Patience { usual: 60, last_resort: 120 },
            breadth: Breadth { free_splits: true, ..Breadth::QUICK },
        },
        prices: [5e-9, 6e-8, 3.5e-7],
        nodes: 200_000.0,
        min_samples: 0.0,
        edge: calibration::neural,
        turns: &[
            RolloutConfig::short(2.0, 5.0, 0.7, 0.28),
            RolloutConfig::short(1.0, 4.0, 0.5, 0.2),
            RolloutConfig::short(1.0, 2.0, 0.22, 0.1),
            RolloutConfig::short(1.0, 1.0, 0.1, 0.045),
        ],
        deals: &[
            RolloutConfig::short(1.0, 5.0, 0.9, 0.2),
            RolloutConfig::short(1.0, 4.0, 0.6, 0.1),
            RolloutConfig::short(1.0, 2.0, 0.36, 0.05),
            RolloutConfig::short(1.0, 1.0, 0.36, 0.05),
        ],
    };

    /// For the hand-made evaluation, whose values hold only where a deal is due. The priors were
    /// measured on four-suit training deals.
    pub const ROLLOUTS_TO_THE_DEAL: Self = Self {
        proposals: ProposalConfig {
            limits: Limits {
                patience: Patience { usual: 4000, last_resort: 10_000 },
                breadth: Breadth { candidates: 128, turns: 48, patience: 60, ..Breadth::FAVOURITE },
            },
            lateness: [18.0, 18.0, 9.0, 3.0, 1.0, 1.0],
            perturbations: [0.0; 6],
            local_search: LocalSearch::NONE,
            open_risk: 0.25,
            open_chance: 0.0,
            ease: [1.0; 3],
            arms: [32.0; 3],
        },
        rollout_limits: QUICKEST,
        prices: [4e-9, 1e-7, 1.6e-7],
        nodes: 200_000.0,
        min_samples: 4.0,
        edge: calibration::search,
        // With no stock left, rollouts end in wins and losses, and a few that all agree are no proof.
        turns: &[
            RolloutConfig::to_the_deal(0.9, 25.0, 1.6, 0.5),
            RolloutConfig::to_the_deal(0.6, 26.0, 0.32, 0.0),
        ],
        deals: &[
            RolloutConfig::to_the_deal(0.9, 200.0, 2.2, 0.5),
            RolloutConfig::to_the_deal(0.6, 50.0, 0.6, 0.0),
        ],
    };

    /// For a choice whose favourite deals or doesn't, and then leaves so many deals.
    pub(super) fn rollouts(&self, deals: bool, deals_left: usize) -> RolloutConfig {
        let kinds = if deals { self.deals } else { self.turns };
        kinds[deals_left.min(kinds.len() - 1)]
    }
}

impl RolloutConfig {
    /// `doubt` is how far the value function misjudges the gap between two plans, in log-odds. It
    /// is twice what is usual, since the rare large errors are the ones that count.
    const fn short(turns: f64, patience: f64, noise: f64, doubt: f64) -> Self {
        let rollouts = (noise / doubt) * (noise / doubt);
        let prior = Prior { trust: 0.8, rollouts, noise, confidence: 4.0 };
        Self { turns: Some(turns), patience, prior, diversity: Some(doubt) }
    }

    const fn to_the_deal(trust: f64, rollouts: f64, noise: f64, confidence: f64) -> Self {
        let prior = Prior { trust, rollouts, noise, confidence };
        Self { turns: None, patience: 1.0, prior, diversity: None }
    }
}
