//! One step of lookahead: the planner proposes candidates, and a value function ranks them.

use spider_gym_env::{Move, View};

use crate::hand_made::Weights;
use crate::planner::{Candidates, Limits, Plan, PlanEnd, Planner, Play};
use crate::value::{Estimate, ValueError, ValueFunction, ranking};

/// What it costs to start the planner and to judge a candidate, in the planner's nodes.
const SEARCH_COST: u64 = 15;
const JUDGING_COST: u64 = 6;

/// A candidate that has been judged, and is ready to play.
#[derive(Clone)]
pub struct Step {
    /// Its moves.
    pub moves: Plan,
    /// What the planner expects them to end in.
    pub end: PlanEnd,
    /// What the value function made of it.
    pub estimate: Estimate,
    /// What the planner means to do after the next card.
    pub(super) continuation: Vec<Play>,
}

impl Step {
    /// One of the candidates, with its estimate.
    pub fn new(candidates: &Candidates<'_>, at: usize, estimate: Estimate) -> Self {
        let line = &candidates.lines[at];
        let (moves, continuation) = (candidates.moves_of(line), line.continuation().to_vec());
        Self { moves, end: line.end, estimate, continuation }
    }

    /// Moves that nothing has judged. A rollout must be allowed to play them all.
    pub fn unjudged(moves: Plan) -> Self {
        let estimate = Estimate::new(0.0, 0.0);
        Self { moves, end: PlanEnd::Replan, estimate, continuation: Vec::new() }
    }

    pub(super) fn deals(&self) -> bool {
        self.moves.last() == Some(&Move::Deal)
    }
}

/// A view to find candidates in, and the plays that the planner should try first.
pub type Query<'a> = (&'a View, &'a [Play]);

/// Planners, and the value function that judges for them.
pub struct Lookahead<V> {
    weights: Weights,
    /// One for each position of a batch, since candidates live in their planner's memory.
    planners: Vec<Planner>,
    value: V,
    /// Its work beside expanding nodes.
    overhead: u64,
}

impl<V: ValueFunction> Lookahead<V> {
    /// `weights` guide the planners.
    pub fn new(weights: Weights, value: V) -> Self {
        Self { weights, planners: Vec::new(), value, overhead: 0 }
    }

    pub(super) fn batch_size(&self) -> usize {
        self.value.batch_size().max(1)
    }

    /// What it has cost so far, in nodes.
    pub(super) fn work(&self) -> u64 {
        self.planners.iter().map(Planner::work).sum::<u64>() + self.overhead
    }

    /// For each query, at most `most` steps, the best first. It calls the value function once.
    pub(super) fn best_steps(
        &mut self,
        queries: &[Query<'_>],
        limits: Limits,
        most: usize,
    ) -> Result<Vec<Vec<Step>>, ValueError> {
        let count = queries.len().max(self.planners.len());
        self.planners.resize_with(count, || Planner::new(self.weights));
        let positions: Vec<_> = (self.planners.iter_mut().zip(queries))
            .map(|(planner, &(view, lead))| planner.candidates(view, limits, lead))
            .collect();
        let total: usize = positions.iter().map(Candidates::len).sum();
        self.overhead += SEARCH_COST * queries.len() as u64 + JUDGING_COST * total as u64;

        let estimates = if total > 0 { self.value.evaluate(&positions)? } else { Vec::new() };
        check(&estimates, total)?;
        let mut rest = &estimates[..];
        let steps = |candidates: &Candidates<'_>| {
            best_of(candidates, rest.split_off(..candidates.len()).unwrap_or_default(), most)
        };
        Ok(positions.iter().map(steps).collect())
    }
}

fn check(estimates: &[Estimate], candidates: usize) -> Result<(), ValueError> {
    let is_finite = |estimate: &Estimate| (estimate.value + estimate.advantage).is_finite();
    if estimates.len() != candidates {
        let given = estimates.len();
        Err(format!("it gave {given} estimate(s) for {candidates} candidate(s)").into())
    } else if !estimates.iter().all(is_finite) {
        Err("it gave an estimate that is not a finite number".into())
    } else {
        Ok(())
    }
}

fn best_of(candidates: &Candidates<'_>, estimates: &[Estimate], most: usize) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for at in ranking(estimates) {
        let step = Step::new(candidates, at, estimates[at]);
        // Moves stop where a run leaves, so candidates that part only after that are one choice.
        if steps.iter().all(|better| better.moves != step.moves) {
            steps.push(step);
        }
        if steps.len() == most {
            break;
        }
    }
    steps
}
