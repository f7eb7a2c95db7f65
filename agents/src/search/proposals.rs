//! How hard the search looks for candidates: by its effort, the deals left and what is at stake.

use spider_gym_env::View;

use super::fourth_root;
use super::local_search::LocalSearch;
use crate::hand_made::mode_index;
use crate::planner::{Breadth, Limits, Patience};

const LEAST_EFFORT: f64 = 0.01;
/// Below this effort, the time that free splits take is better spent on more perturbations.
const FREE_SPLITS_EFFORT: f64 = 0.1;

/// All figures are for effort 1.
pub struct ProposalConfig {
    pub limits: Limits,
    /// A patient planner pays most late in a game, and gains little past effort 1. So up to there
    /// its effort is multiplied by these, by the deals left.
    pub lateness: [f64; 6],
    /// By the deals left.
    pub perturbations: [f64; 6],
    pub local_search: LocalSearch,
    /// With less than this chance of losing, a choice gets less effort.
    pub open_risk: f64,
    /// The same with less than this chance of winning.
    pub open_chance: f64,
    /// Easier modes have few open games, which leaves time for each. So up to effort 1, their effort
    /// is multiplied by these: with one, two and four suits.
    pub ease: [f64; 3],
    /// Now and then a value function is far out, so many plans get a few rollouts: with one, two and
    /// four suits.
    pub arms: [f64; 3],
}

/// The effort of the search, and of the two parts that can have their own.
#[derive(Clone, Copy)]
pub struct Efforts {
    pub overall: f64,
    pub perturbations: f64,
    pub local_search: f64,
}

/// How far the search for one choice's candidates goes.
pub struct Proposals {
    pub limits: Limits,
    pub local_search: LocalSearch,
    /// How many of them are compared.
    pub arms: usize,
}

impl ProposalConfig {
    /// For a view that seems to have this chance of winning.
    pub fn proposals(&self, efforts: Efforts, view: &View, chance: f64) -> Proposals {
        let (overall, deals_left) = (efforts.overall, view.deals_left());
        let mode = mode_index(view.suits());
        let ease = self.ease[mode];
        let hope = if chance < self.open_chance { chance / self.open_chance } else { 1.0 };
        let stake = ease * hope.min((1.0 - chance) / self.open_risk);
        let late = raised(overall, self.lateness[deals_left]);
        let most = raised(late, ease);
        let effort = (late * stake).max(LEAST_EFFORT).min(most);

        // Plans gain much from a long search, so most of the effort goes into patience.
        let [now, at_most] = [effort, most].map(|e| self.limits.patience.times(e / fourth_root(e)));
        let patience = Patience { usual: now.usual, ..at_most };
        // Both parts gain little past effort 1.
        let share = |effort: f64| {
            let effort = raised(effort, stake);
            effort.sqrt().min(fourth_root(effort))
        };
        let breadth = self.limits.breadth.times(fourth_root(effort));
        let breadth = Breadth {
            // Where time is short, many rivals are worth more than a long search past each.
            patience: (breadth.patience as f64 * overall.min(1.0)).ceil() as usize,
            perturbations: (self.perturbations[deals_left] * share(efforts.perturbations)) as usize,
            free_splits: breadth.free_splits && overall >= FREE_SPLITS_EFFORT,
            ..breadth
        };
        Proposals {
            limits: Limits { patience, breadth },
            local_search: self.local_search.times(share(efforts.local_search)),
            // Past effort 1, more arms gain more than anything else.
            arms: (self.arms[mode] * fourth_root(effort).max(effort.sqrt())).ceil() as usize,
        }
    }
}

/// An effort times a factor, which can't raise it past 1.
fn raised(effort: f64, factor: f64) -> f64 {
    (effort * factor).min(effort.max(1.0))
}
