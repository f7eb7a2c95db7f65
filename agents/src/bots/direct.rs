//! Takes a strategy's plans to their ends by the shortest way that can be found.

use spider_gym_env::{Move, View};

use super::follower::Strategy;
use crate::planner::{Plan, has_uncovered, shortened_in_any_order, view_after_moves};
use crate::{Appraisal, Choice, Prospect};

pub struct Direct<S>(pub S);

impl<S: Strategy> Strategy for Direct<S> {
    /// A plan that could all be taken back is joined to the next, which may undo some of it.
    fn plan(&mut self, view: &View, prospects: &mut Vec<Prospect>) -> Result<Plan, Choice> {
        let mut plan = self.0.plan(view, prospects)?;
        loop {
            let end = view_after_moves(view, &plan);
            if plan.last() == Some(&Move::Deal)
                || has_uncovered(end.tableau())
                || end.runs() > view.runs()
            {
                break;
            }
            let mut later = Vec::new();
            plan.extend(self.0.plan(&end, &mut later).inspect_err(|_| prospects.clear())?);
            prospects
                .iter_mut()
                .zip(later)
                .take(1)
                .for_each(|(best, next)| best.chance = next.chance);
        }
        let plan = shortened_in_any_order(view, &plan);
        prospects.iter_mut().take(1).for_each(|best| best.plan.clone_from(&plan));
        Ok(plan)
    }

    fn appraise(&mut self, view: &View) -> Result<Vec<Appraisal>, String> {
        let mut appraisals = self.0.appraise(view)?;
        appraisals.iter_mut().for_each(|appraisal| appraisal.candidate.shorten(view));
        Ok(appraisals)
    }
}
