//! Where a bot's plans come from.

use std::collections::HashSet;

use spider_gym_env::View;

use crate::planner::{Plan, PlanEnd, shortened_in_any_order, view_after_moves};
use crate::search::Search;
use crate::value::{ValueError, ValueFunction};
use crate::{AnalysedCandidate, Candidates, Choice, Prospect};

pub trait Strategy: Send + 'static {
    /// It leaves what it made of the plan and its rivals in `prospects`. With no plan, it says how
    /// the game is given up.
    fn plan(&mut self, view: &View, prospects: &mut Vec<Prospect>) -> Result<Plan, Choice>;

    /// See [`Agent::analyse`](crate::Agent::analyse).
    fn analyse(&mut self, _: &View) -> Result<Vec<AnalysedCandidate>, String> {
        Err("it weighs no plans".to_owned())
    }

    /// See [`Agent::order`](crate::Agent::order).
    fn order(&mut self, _: &Candidates) -> Result<Vec<usize>, String> {
        Ok(Vec::new())
    }
}

impl<V: ValueFunction + 'static> Strategy for Search<V> {
    fn plan(&mut self, view: &View, prospects: &mut Vec<Prospect>) -> Result<Plan, Choice> {
        *prospects = self.rank(view).map_err(|cause| Choice::Abort(failure(cause)))?;
        prospects.first().map(|best| best.plan.clone()).ok_or(Choice::Resign)
    }

    fn analyse(&mut self, view: &View) -> Result<Vec<AnalysedCandidate>, String> {
        self.analyse(view).map_err(failure)
    }

    fn order(&mut self, candidates: &Candidates) -> Result<Vec<usize>, String> {
        self.order(candidates).map_err(failure)
    }
}

fn failure(cause: ValueError) -> String {
    format!("the value function failed: {cause}")
}

/// Takes a strategy's plans to their ends by the shortest way that can be found.
pub struct Direct<S>(pub S);

impl<S: Strategy> Strategy for Direct<S> {
    /// A plan that could all be taken back is joined to the next, which may undo some of it.
    fn plan(&mut self, view: &View, prospects: &mut Vec<Prospect>) -> Result<Plan, Choice> {
        let mut plan = self.0.plan(view, prospects)?;
        loop {
            let end = view_after_moves(view, &plan);
            if PlanEnd::of(&plan, &end) != PlanEnd::Replan || end.runs() > view.runs() {
                break;
            }
            let mut later = Vec::new();
            plan.extend(self.0.plan(&end, &mut later).inspect_err(|_| prospects.clear())?);
            if let (Some(best), Some(next)) = (prospects.first_mut(), later.first()) {
                best.chance = next.chance;
            }
        }
        let plan = shortened_in_any_order(view, &plan);
        prospects.iter_mut().take(1).for_each(|best| best.plan.clone_from(&plan));
        Ok(plan)
    }

    fn analyse(&mut self, view: &View) -> Result<Vec<AnalysedCandidate>, String> {
        let mut analysed = self.0.analyse(view)?;
        analysed.iter_mut().for_each(|found| found.candidate.shorten(view));
        // Two routes may part only after the card has turned, or shorten to the same moves.
        let mut known = HashSet::new();
        analysed.retain(|found| known.insert(found.candidate.moves.clone()));
        Ok(analysed)
    }

    fn order(&mut self, candidates: &Candidates) -> Result<Vec<usize>, String> {
        self.0.order(candidates)
    }
}
