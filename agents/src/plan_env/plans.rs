//! The plans that a view offers.

use std::cell::RefCell;
use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use smart_default::SmartDefault;
use spider_gym_env::{Suits, View};

use crate::Options;
use crate::hand_made::{Weights, mode_index};
use crate::planner::{
    Breadth, Candidate, Candidates, Limits, Patience, PlanEnd, Planner, shortened,
};

/// Which plans a [`PlanEnv`](crate::PlanEnv) offers. Start from the default and change fields, or
/// read them with serde, which refuses unknown keys and bad values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PlanSettings {
    /// The most plans in a position. 16 by default.
    #[default(16)]
    #[serde(deserialize_with = "plans")]
    pub plans: usize,
    /// Scales the planner's work. At 1, the default, it is as patient as `heuristic`.
    #[default(1.0)]
    #[serde(deserialize_with = "effort")]
    pub effort: f64,
    /// Whether observations tell each plan's hand-made score. They don't by default.
    pub hints: bool,
}

thread_local! {
    /// A planner for each mode. One for each game of a batch would never be in the cache.
    static PLANNERS: RefCell<[Arc<Planner>; 3]> =
        Suits::ALL.map(|suits| Planner::new(Weights::shipped(suits)).into()).into();
}

impl PlanSettings {
    /// The version of the planner. Within one, a view's plans always have the same afterstates.
    pub const VERSION: u32 = 1;
    /// The most that [`plans`](Self::plans) can be.
    pub const MAX_PLANS: usize = 256;

    /// The plans in a view, each of which turns a card, deals or wins. Their order tells nothing of
    /// their worth. There are none if the planner finds no way to a new card or a win.
    pub fn plans_in(&self, view: &View) -> Vec<Candidate> {
        with_short_moves(view, self.long_plans_in(view))
    }

    /// The same with their moves not yet shortened, which only a plan that is played or shown needs.
    pub(crate) fn long_plans_in(&self, view: &View) -> Vec<Candidate> {
        let found: Vec<_> = self.candidates_in(view).iter().collect();
        let complete =
            |plan| with_planner(view, |planner| completed(plan, planner, self.patience()));
        let mut plans: Vec<_> = found.into_iter().filter_map(complete).collect();
        let key = |plan: &Candidate| plan.afterstate.tableau().fingerprint();
        plans.sort_by_cached_key(key);
        plans.dedup_by_key(|plan| key(plan));
        let best = plans.iter().map(|plan| plan.score).fold(f64::NEG_INFINITY, f64::max);
        plans.iter_mut().for_each(|plan| plan.score -= best);
        plans
    }

    /// The same as the planner gives them, for a value function.
    pub fn candidates_in(&self, view: &View) -> Candidates {
        let patience = (Breadth::QUICK.patience as f64 * self.effort.sqrt()).ceil() as usize;
        let breadth =
            Breadth { candidates: self.plans, turns: self.plans, patience, ..Breadth::QUICK };
        let limits = Limits { patience: self.patience(), breadth };
        with_planner(view, |planner| planner.candidates(view, limits, &[]))
    }

    fn patience(&self) -> Patience {
        Patience::HEURISTIC.times(self.effort)
    }
}

pub(super) fn with_short_moves(view: &View, mut plans: Vec<Candidate>) -> Vec<Candidate> {
    plans.iter_mut().for_each(|plan| plan.moves = shortened(view, &plan.moves));
    plans
}

fn with_planner<T>(view: &View, work: impl FnOnce(&mut Arc<Planner>) -> T) -> T {
    PLANNERS.with_borrow_mut(|planners| work(&mut planners[mode_index(view.suits())]))
}

/// Where a plan shows no card, as when it only completes a run, the planner's favourites follow.
fn completed(
    mut plan: Candidate,
    planner: &mut Arc<Planner>,
    patience: Patience,
) -> Option<Candidate> {
    let limits = Limits { patience, breadth: Breadth::FAVOURITE };
    while plan.end == PlanEnd::Replan {
        let next = planner.candidates(&plan.afterstate, limits, &[]).iter().next()?;
        plan = plan.then(next);
    }
    Some(plan)
}

fn plans<'de, D: Deserializer<'de>>(input: D) -> Result<usize, D::Error> {
    let most = PlanSettings::MAX_PLANS;
    let plans = Some(usize::deserialize(input)?).filter(|plans| (1..=most).contains(plans));
    plans.ok_or_else(|| Error::custom(format!("expected a number from 1 to {most}")))
}

fn effort<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let most = Options::MAX_EFFORT;
    let effort = Some(f64::deserialize(input)?).filter(|&effort| effort > 0.0 && effort <= most);
    effort.ok_or_else(|| Error::custom(format!("expected a number above 0 and at most {most}")))
}
