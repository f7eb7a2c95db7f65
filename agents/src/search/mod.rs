//! The search: determinized rollouts of the planner's candidates, over any value function.

mod arms;
mod config;
mod expectimax;
mod local_search;
mod lookahead;
mod proposals;
mod race;
mod rollouts;

use arms::diverse_arms;
pub(crate) use config::Config;
use config::QUICKEST;
use expectimax::Expectimax;
pub use local_search::LocalSearch;
use lookahead::best_of;
pub use lookahead::{JudgedPlan, Lookahead};
pub(crate) use proposals::Efforts;
use proposals::Proposals;
use race::{Budget, Race, Standing};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
pub use rollouts::{Horizon, Rollouts};
use spider_gym_env::{Suits, View};

use crate::api::{AnalysedCandidate, Prospect};
use crate::calibration::shifted;
use crate::hand_made::{Weights, mode_index};
use crate::planner::{Candidates, Limits, MacroMove, PlanEnd};
use crate::value::{ValueError, ValueFunction};

/// What a rollout costs beside its lookahead, and about what a short one costs in all, in nodes.
const OVERHEAD: u64 = 8;
const USUAL_COST: f64 = 100.0;

/// Below this effort, rollouts are too few to gain by diverse arms.
const DIVERSITY_EFFORT: f64 = 0.1;
/// Up to this effort, more rollouts gain more than longer ones.
const DEEPENING_EFFORT: f64 = 8.0;

/// At effort 1, an endgame's tree grows until so little doubt is left, or so many nodes are spent.
const TOLERATED_DOUBT: f64 = 0.003;
const ENDGAME_NODES: f64 = 60_000.0;

/// Chooses plans in one game. A patient planner proposes candidates, the value function ranks
/// them, and the best are compared by rollouts that the same value function plays and judges.
///
/// `search` and `neural` are this search with two value functions. [`Bot::searching`](crate::Bot::searching)
/// makes a bot of it with yours.
pub struct Search<V> {
    lookahead: Lookahead<V>,
    config: &'static Config,
    efforts: Efforts,
    /// The effort of the tree that takes the place of rollouts once the stock is gone, if one does.
    endgame: Option<f64>,
    rng: ChaCha8Rng,
    /// What its last plan meant to do next, which the planner might not find again.
    continuation: Vec<MacroMove>,
}

impl<V: ValueFunction> Search<V> {
    /// A search as `neural` has it. `effort` scales its work, and `seed` its samples.
    pub fn new(value: V, suits: Suits, effort: f64, seed: u64) -> Self {
        Self::with(value, Weights::shipped(suits), &Config::SHORT_ROLLOUTS, effort, seed)
    }

    /// `weights` guide the planner.
    pub(crate) fn with(
        value: V,
        weights: Weights,
        config: &'static Config,
        effort: f64,
        seed: u64,
    ) -> Self {
        let (lookahead, rng) = (Lookahead::new(weights, value), ChaCha8Rng::seed_from_u64(seed));
        let efforts = Efforts { overall: effort, perturbations: effort, local_search: effort };
        Self { lookahead, config, efforts, endgame: None, rng, continuation: Vec::new() }
    }

    pub(crate) fn with_endgame(self, endgame: Option<f64>) -> Self {
        Self { endgame, ..self }
    }

    pub(crate) fn with_efforts(self, efforts: Efforts) -> Self {
        Self { efforts, ..self }
    }

    /// The plans that it compared, each with its chance of winning, the best first. There are none
    /// if the game is best given up. It works best when that plan is played before the next call.
    pub fn rank(&mut self, view: &View) -> Result<Vec<Prospect>, ValueError> {
        let (_, arms) = self.arms(view)?;
        let prospect =
            |standing: Standing| Prospect::new(arms[standing.arm].moves.clone(), standing.chance);
        Ok(self.standings(view, &arms)?.into_iter().map(prospect).collect())
    }

    /// The same, with all that it found out about each plan.
    pub fn analyse(&mut self, view: &View) -> Result<Vec<AnalysedCandidate>, ValueError> {
        let (candidates, arms) = self.arms(view)?;
        let found = |Standing { arm, chance, rollouts, total }| {
            let JudgedPlan { place, estimate, .. } = arms[arm];
            let candidate = candidates.unpack(&candidates.packed[place]);
            let rollout_mean = (rollouts > 0).then(|| total / rollouts as f64);
            AnalysedCandidate { candidate, estimate, rollouts, rollout_mean, chance }
        };
        Ok(self.standings(view, &arms)?.into_iter().map(found).collect())
    }

    fn standings(&mut self, view: &View, arms: &[JudgedPlan]) -> Result<Vec<Standing>, ValueError> {
        if arms.is_empty() {
            return Ok(Vec::new());
        }
        let standings = match self.endgame.filter(|_| view.deals_left() == 0) {
            Some(effort) => self.expectimax(view, arms, effort)?,
            None => {
                let edge = (self.config.edge)(self.efforts.overall);
                let calibrated = |standing: Standing| Standing {
                    chance: shifted(standing.chance, edge),
                    ..standing
                };
                self.race(view, arms)?.standings().into_iter().map(calibrated).collect()
            }
        };
        self.continuation.clone_from(&arms[standings[0].arm].continuation);
        Ok(standings)
    }

    /// The candidates, and those that are worth comparing.
    fn arms(&mut self, view: &View) -> Result<(Candidates, Vec<JudgedPlan>), ValueError> {
        let (query, config) = ((view, &self.continuation[..]), &self.config.proposals);
        // A first look tells what is at stake.
        let glance = scaled(QUICKEST, self.efforts.overall);
        let glance = self.lookahead.best_plans(&[query], glance, 1)?;
        let chance = glance[0].first().map_or(0.0, |best| best.estimate.chance());
        let Proposals { limits, local_search, arms } = config.proposals(self.efforts, view, chance);
        let (candidates, estimates) = self.lookahead.improved(query, limits, local_search)?;
        let diversity = self.config.rollouts(false, view.deals_left()).diversity;
        let arms = match diversity.filter(|_| self.efforts.overall >= DIVERSITY_EFFORT) {
            Some(diversity) => diverse_arms(&candidates, &estimates, arms, diversity),
            None => best_of(&candidates, &estimates, arms),
        };
        Ok((candidates, arms))
    }

    fn expectimax(
        &mut self,
        view: &View,
        arms: &[JudgedPlan],
        effort: f64,
    ) -> Result<Vec<Standing>, ValueError> {
        let limits = scaled(self.config.rollout_limits, effort);
        let mut tree = Expectimax::new(&mut self.lookahead, limits, view, arms);
        tree.grow(TOLERATED_DOUBT / effort.sqrt(), ENDGAME_NODES * effort)?;
        Ok(tree.standings())
    }

    fn race(&mut self, view: &View, arms: &[JudgedPlan]) -> Result<Race, ValueError> {
        let (config, effort) = (self.config, self.efforts.overall);
        let deals = arms[0].end == PlanEnd::Deal;
        let deals_left = view.deals_left() - usize::from(deals);
        let kind = config.rollouts(deals, deals_left);
        let mut limits = scaled(config.rollout_limits, effort);
        limits.patience = limits.patience.times((kind.patience * effort.min(1.0).sqrt()).max(1.0));
        let depth = fourth_root(effort / DEEPENING_EFFORT).max(1.0);
        let turns = kind.turns.map(|turns| (turns * depth).round() as usize);
        let budget = Budget {
            price: config.prices[mode_index(view.suits())] / (effort * effort.sqrt()),
            nodes: config.nodes * effort,
            min_samples: config.min_samples * effort.sqrt(),
        };

        let advantages: Vec<_> = arms.iter().map(|arm| arm.estimate.advantage).collect();
        let mut race = Race::new(kind.prior, arms[0].estimate.chance(), &advantages);
        // With no card unseen, a rollout would only be a poorer search.
        let price = if view.unseen_count() == 0 { f64::INFINITY } else { budget.price };
        race.eliminate(price * USUAL_COST);
        let horizon = Horizon { deals_left, turns };
        let mut rollouts = Rollouts::new(&mut self.lookahead, limits, horizon).following_through();
        race.run(budget, view.determinizations(&mut self.rng), |world, running| {
            let (firsts, began): (Vec<_>, _) =
                (running.iter().map(|&at| &arms[at]).collect(), rollouts.work());
            let chances = rollouts.play(&world, &firsts)?;
            Ok::<_, ValueError>((chances, rollouts.work() - began + OVERHEAD * firsts.len() as u64))
        })?;
        Ok(race)
    }
}

/// A quick planner's limits at an effort.
fn scaled(limits: Limits, effort: f64) -> Limits {
    Limits { patience: limits.patience.times(fourth_root(effort)), ..limits }
}

/// Scales what gains only a little from more effort.
fn fourth_root(effort: f64) -> f64 {
    effort.sqrt().sqrt()
}
