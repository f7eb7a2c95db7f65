//! The search: determinized rollouts of the planner's candidates, over any value function.
//!
//! [`SearchParams`] holds all its settings.

mod arms;
mod budget;
mod led_search;
mod local_search;
mod lookahead;
mod order;
pub mod params;
mod race;
mod rollouts;

use budget::{Budget, RolloutBudget};
pub use led_search::LedSearch;
pub use local_search::LocalSearch;
pub use lookahead::{JudgedPlan, Lookahead};
pub use params::SearchParams;
use race::{Race, Standing};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
pub use rollouts::{Horizon, Rollouts};
use spider_gym_env::{Suits, View};

use crate::api::{AnalysedCandidate, Prospect};
use crate::hand_made::Weights;
use crate::planner::{Candidates, MacroMove, PlanEnd};
use crate::value::net::NetValue;
use crate::value::{ValueError, ValueFunction, shifted};

/// What a rollout costs beside its lookahead, and about what a short one costs in all, in nodes.
const OVERHEAD: u64 = 8;
const USUAL_COST: f64 = 100.0;

/// Chooses plans in one game. A patient planner proposes candidates, the value function ranks
/// them, and the best are compared by rollouts that the same value function plays and judges.
///
/// `search` and `neural` are this search with two value functions. [`Bot::searching`](crate::Bot::searching)
/// makes a bot of it with yours.
pub struct Search<V> {
    lookahead: Lookahead<V>,
    params: SearchParams,
    rng: ChaCha8Rng,
    /// What its last plan meant to do next, which the planner might not find again.
    continuation: Vec<MacroMove>,
}

impl<V: ValueFunction> Search<V> {
    /// `params` may be just an effort. `seed` seeds its samples.
    pub fn new(value: V, suits: Suits, params: impl Into<SearchParams>, seed: u64) -> Self {
        Self::guided(value, Weights::shipped(suits), params.into(), seed)
    }

    /// `guide` leads the planner.
    pub(crate) fn guided(value: V, guide: Weights, params: SearchParams, seed: u64) -> Self {
        let (mut lookahead, rng) = (Lookahead::new(guide, value), ChaCha8Rng::seed_from_u64(seed));
        let mut noise_rng = rng.clone();
        noise_rng.set_stream(1);
        lookahead.noise = params.noise.filter(|&size| size > 0.0).map(|size| (size, noise_rng));
        Self { lookahead, params, rng, continuation: Vec::new() }
    }

    /// The same with this net to lead its planner, in place of the shipped one.
    pub fn led_by(self, net: NetValue) -> Self {
        Self { lookahead: self.lookahead.led_by(net), ..self }
    }

    /// The plans that it compared, each with its chance of winning, the best first. There are none
    /// if the game is best given up. It works best when that plan is played before the next call.
    pub fn rank(&mut self, view: &View) -> Result<Vec<Prospect>, ValueError> {
        let (_, arms, standings) = self.choose(view)?;
        let prospect =
            |standing: Standing| Prospect::new(arms[standing.arm].moves.clone(), standing.chance);
        Ok(standings.into_iter().map(prospect).collect())
    }

    /// The same, with all that it found out about each plan.
    pub fn analyse(&mut self, view: &View) -> Result<Vec<AnalysedCandidate>, ValueError> {
        let (candidates, arms, standings) = self.choose(view)?;
        let found = |Standing { arm, chance, rollouts, total }| {
            let JudgedPlan { place, estimate, .. } = arms[arm];
            let candidate = candidates.unpack(&candidates.packed[place]);
            let rollout_mean = (rollouts > 0).then(|| total / rollouts as f64);
            AnalysedCandidate { candidate, estimate, rollouts, rollout_mean, chance }
        };
        Ok(standings.into_iter().map(found).collect())
    }

    /// The candidates, those of them that raced, and how each came out.
    fn choose(
        &mut self,
        view: &View,
    ) -> Result<(Candidates, Vec<JudgedPlan>, Vec<Standing>), ValueError> {
        // A first glance tells what is at stake.
        let query = (view, &self.continuation[..]);
        let glance = self.lookahead.best_plans(&[query], self.params.budget(view, 0.5).glance)?;
        let chance = glance[0].as_ref().map_or(0.0, |best| best.estimate.chance());
        let budget = self.params.budget(view, chance);

        let (candidates, estimates) =
            self.lookahead.improved(query, budget.planner, budget.led, budget.local_search)?;
        let arms = arms::pick(&candidates, &estimates, budget.arms, budget.diversity);
        if arms.is_empty() {
            return Ok((candidates, arms, Vec::new()));
        }
        let mut standings = self.race(view, &arms, &budget)?.standings();
        standings.iter_mut().for_each(|own| own.chance = shifted(own.chance, budget.edge));
        self.continuation.clone_from(&arms[standings[0].arm].continuation);
        Ok((candidates, arms, standings))
    }

    fn race(
        &mut self,
        view: &View,
        arms: &[JudgedPlan],
        budget: &Budget,
    ) -> Result<Race, ValueError> {
        let RolloutBudget { limits, horizon, prior } =
            if arms[0].end == PlanEnd::Deal { budget.dealing } else { budget.turning };
        let advantages: Vec<_> = arms.iter().map(|arm| arm.estimate.advantage).collect();
        let mut race = Race::new(prior, arms[0].estimate.chance(), &advantages);
        // With no card unseen, a rollout would only be a poorer search.
        let price = if view.unseen_count() == 0 { f64::INFINITY } else { budget.race.price };
        race.eliminate(price * USUAL_COST);
        let mut rollouts = Rollouts::new(&mut self.lookahead, limits, horizon).following_through();
        race.run(budget.race, view.determinizations(&mut self.rng), |world, running| {
            let (firsts, began): (Vec<_>, _) =
                (running.iter().map(|&at| &arms[at]).collect(), rollouts.work());
            let chances = rollouts.play(&world, &firsts)?;
            Ok::<_, ValueError>((chances, rollouts.work() - began + OVERHEAD * firsts.len() as u64))
        })?;
        Ok(race)
    }
}
