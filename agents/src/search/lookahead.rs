//! Lookahead by one plan: the planner proposes candidates, and a value function ranks them.

use std::sync::Arc;

use rand::Rng;
use rand::distr::Open01;
use rand_chacha::ChaCha8Rng;
use spider_gym_env::{Move, View};

use crate::hand_made::Weights;
use crate::planner::{Bias, Candidates, Limits, MacroMove, Plan, PlanEnd, Planner, moves_along};
use crate::value::net::{NetValue, ValueNet};
use crate::value::{Estimate, ValueError, ValueFunction, checked, ranking};

/// What it costs to start the planner and to judge a candidate, in the planner's nodes.
const SEARCH_COST: u64 = 15;
const JUDGING_COST: u64 = 6;

/// A candidate that has been judged, and is ready to play.
#[derive(Clone)]
pub struct JudgedPlan {
    /// Its moves.
    pub moves: Plan,
    /// What the planner expects them to end in.
    pub end: PlanEnd,
    /// What the value function made of it.
    pub estimate: Estimate,
    /// What the planner means to do after the next card.
    pub(super) continuation: Vec<MacroMove>,
    /// Its place among its position's candidates.
    pub(super) place: usize,
}

impl JudgedPlan {
    /// One of the candidates, with its estimate.
    pub fn new(candidates: &Candidates, at: usize, estimate: Estimate) -> Self {
        let candidate = &candidates.packed[at];
        // They stop where a run leaves, since a new search does better from there.
        let moves = moves_along(candidates.view(), &candidate.path);
        let continuation = candidate.path[candidate.afterstate.depth.into()..].to_vec();
        Self { moves, end: candidate.end, estimate, continuation, place: at }
    }

    /// Moves that nothing has judged. A rollout must be allowed to play them all.
    pub fn unjudged(moves: Plan) -> Self {
        let estimate = Estimate::new(0.0, 0.0);
        Self { moves, end: PlanEnd::Replan, estimate, continuation: Vec::new(), place: 0 }
    }

    pub(super) fn deals(&self) -> bool {
        self.moves.last() == Some(&Move::Deal)
    }
}

/// A view to find candidates in, and the macro moves that the planner should try first.
pub type Query<'a> = (&'a View, &'a [MacroMove]);

/// A position's candidates, and an estimate for each.
pub type Judged = (Candidates, Vec<Estimate>);

/// The net that leads the planner. The shipped one is read only once it is needed.
#[derive(Default)]
pub(super) struct Leader(Option<NetValue>);

impl Leader {
    pub fn bias(&mut self, candidates: &Candidates, at: usize) -> Arc<dyn Bias> {
        self.0.get_or_insert_with(|| ValueNet::shipped().value_function()).bias(candidates, at)
    }
}

/// Planners, and the value function that judges for them.
pub struct Lookahead<V> {
    pub(super) weights: Weights,
    /// One for each position of a batch, since candidates live in their planner's memory.
    pub(super) planners: Vec<Arc<Planner>>,
    pub(super) value: V,
    pub(super) leader: Leader,
    /// Gumbel noise of this size goes on each advantage, so that the favourite is drawn from a softmax.
    pub(super) noise: Option<(f64, ChaCha8Rng)>,
    /// Its work beside expanding nodes.
    overhead: u64,
}

impl<V: ValueFunction> Lookahead<V> {
    /// `weights` guide the planners.
    pub fn new(weights: Weights, value: V) -> Self {
        Self {
            weights,
            planners: Vec::new(),
            value,
            leader: Leader::default(),
            noise: None,
            overhead: 0,
        }
    }

    /// The same with this net to lead its planner, in place of the shipped one.
    pub fn led_by(self, net: NetValue) -> Self {
        Self { leader: Leader(Some(net)), ..self }
    }

    /// Its value function.
    pub fn value(&mut self) -> &mut V {
        &mut self.value
    }

    /// What it has cost so far, in nodes.
    pub(super) fn work(&self) -> u64 {
        self.planners.iter().map(|planner| planner.work()).sum::<u64>() + self.overhead
    }

    /// The plan that it likes best. There is none if the game is best given up.
    pub fn best_plan(
        &mut self,
        view: &View,
        limits: Limits,
    ) -> Result<Option<JudgedPlan>, ValueError> {
        Ok(self.best_plans(&[(view, &[])], limits)?.remove(0))
    }

    /// The same for each query. It calls the value function once.
    pub(super) fn best_plans(
        &mut self,
        queries: &[Query<'_>],
        limits: Limits,
    ) -> Result<Vec<Option<JudgedPlan>>, ValueError> {
        let best = |(candidates, estimates): &Judged| {
            ranking(estimates).first().map(|&at| JudgedPlan::new(candidates, at, estimates[at]))
        };
        Ok(self.judged(queries, limits)?.iter().map(best).collect())
    }

    /// Each query's candidates, and their estimates.
    pub(super) fn judged(
        &mut self,
        queries: &[Query<'_>],
        limits: Limits,
    ) -> Result<Vec<Judged>, ValueError> {
        let count = queries.len().max(self.planners.len());
        self.planners.resize_with(count, || Planner::new(self.weights).into());
        let positions: Vec<_> = (self.planners.iter_mut().zip(queries))
            .map(|(planner, &(view, lead))| planner.candidates(view, limits, lead))
            .collect();
        self.judge(positions)
    }

    /// Judges candidates whose first has had this estimate. Advantages from two calls need not be on
    /// one level, so these are shifted to agree with it.
    pub(super) fn judge_beside(
        &mut self,
        found: Candidates,
        first: Estimate,
    ) -> Result<Judged, ValueError> {
        let (found, mut estimates) = self.judge(vec![found])?.remove(0);
        let shift = first.advantage - estimates[0].advantage;
        estimates.iter_mut().for_each(|estimate| estimate.advantage += shift);
        Ok((found, estimates))
    }

    pub(super) fn judge(&mut self, positions: Vec<Candidates>) -> Result<Vec<Judged>, ValueError> {
        let total: usize = positions.iter().map(Candidates::len).sum();
        self.overhead += SEARCH_COST * positions.len() as u64 + JUDGING_COST * total as u64;
        let mut estimates = checked(&mut self.value, &positions)?;
        if let Some((size, rng)) = &mut self.noise {
            for estimate in &mut estimates {
                estimate.advantage -= *size * libm::log(-libm::log(rng.sample(Open01)));
            }
        }
        let mut estimates = estimates.into_iter();
        let with_own = |candidates: Candidates| {
            let own = estimates.by_ref().take(candidates.len()).collect();
            (candidates, own)
        };
        Ok(positions.into_iter().map(with_own).collect())
    }
}
