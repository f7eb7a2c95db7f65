//! How a net plays its training games.

use serde::{Deserialize, Serialize};
use spider_gym_agents::planner::{Breadth, Limits, Patience};
use spider_gym_agents::search::{LedSearch, LocalSearch};
use spider_gym_env::{Dealing, Layout};

/// Scales a rollout's patience by the deals left, since late tables allow far more moves.
const LATENESS: [f64; 6] = [2.0, 2.0, 1.5, 1.0, 1.0, 1.0];

/// How a net plays its training games.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SelfPlayConfig {
    /// The dealing rule of new deals.
    pub dealing: Dealing,
    /// How they are laid out.
    pub layout: Layout,
    /// Scales the work of the planner.
    pub effort: f64,
    /// How many searches that the net leads add to each choice's candidates.
    pub perturbations: usize,
    /// The most rounds of local search around the favourite candidate.
    pub local_search: usize,
    /// TD(λ): how far a position is judged by the game's result, and not by the next position.
    pub lambda: f64,
    /// A choice is open if its result has this much variance. With less, it is learned from less often.
    pub open_variance: f64,
    /// The share of open choices at which rival candidates are compared by paired rollouts.
    pub paired_rollouts: f64,
    /// The most candidates in such a comparison.
    pub rivals: usize,
    /// The cards that those rollouts turn before the net judges the rest.
    pub lookahead: usize,
    /// The rollouts of each way to turn a card. They spread evenly over the next cards. Deals are
    /// noisier, and get three times as many.
    pub determinizations: usize,
}

impl SelfPlayConfig {
    /// Much as `neural` has them at a low effort, so that the net meets the same rivals.
    pub(crate) fn game_limits(&self, deals_left: usize) -> Limits {
        let breadth = Breadth { candidates: 24, turns: 10, patience: 2, ..Breadth::FAVOURITE };
        let lateness = LATENESS[deals_left] * LATENESS[deals_left];
        Limits { patience: Patience::QUICK.times(4.0 * self.effort * lateness), breadth }
    }

    pub(crate) fn led_search(&self, deals_left: usize) -> LedSearch {
        LedSearch { searches: self.perturbations, limits: self.game_limits(deals_left) }
    }

    pub(crate) fn local_search(&self) -> LocalSearch {
        LocalSearch { starts: 1, rounds: self.local_search, neighbours: 32, patience: 2, kept: 3 }
    }

    /// Most of the time goes into these.
    pub(crate) fn rollout_limits(&self, deals_left: usize) -> Limits {
        let breadth = Breadth { candidates: 6, turns: 3, ..Breadth::FAVOURITE };
        Limits { patience: Patience::QUICK.times(self.effort * LATENESS[deals_left]), breadth }
    }
}
