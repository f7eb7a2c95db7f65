//! Led searches: the planner looks again, by a score that a net's gradient has biased.

use super::lookahead::{Judged, Lookahead};
use crate::planner::{Breadth, FreeSplits, Limits};
use crate::value::{ValueError, ValueFunction, ranking};

/// How many led searches a choice gets, and how far each goes.
#[derive(Clone, Copy)]
pub struct LedSearch {
    /// Each takes the gradient at the best candidate that has had none.
    pub searches: usize,
    /// For each of them.
    pub limits: Limits,
}

impl<V: ValueFunction> Lookahead<V> {
    /// Adds their candidates. Of two with one afterstate, the better stays.
    pub(super) fn led(&mut self, judged: Judged, search: LedSearch) -> Result<Judged, ValueError> {
        let ((mut candidates, mut estimates), mut tried) = (judged, Vec::new());
        for nth in 0..search.searches {
            let is_untried = |&at: &usize| !tried.contains(&candidates.packed[at].ends());
            let Some(at) = ranking(&estimates).into_iter().find(is_untried) else { break };
            tried.push(candidates.packed[at].ends());
            // Free splits reach more positions, but use up the patience sooner.
            let free_splits =
                if nth % 2 == 1 { FreeSplits::Always } else { search.limits.breadth.free_splits };
            let breadth = Breadth { free_splits, ..search.limits.breadth };
            let (bias, mut known) = (self.leader.bias(&candidates, at), candidates.packed.to_vec());
            let found =
                self.planners[0].biased(candidates, at, Limits { breadth, ..search.limits }, bias);
            let (found, judged) = self.judge_beside(found, estimates[at])?;
            for (new, estimate) in found.packed.iter().zip(judged).skip(1) {
                match known.iter().position(|old| old.key() == new.key()) {
                    Some(old) if estimate.advantage <= estimates[old].advantage => {}
                    Some(old) => (known[old], estimates[old]) = (new.clone(), estimate),
                    None => {
                        known.push(new.clone());
                        estimates.push(estimate);
                    }
                }
            }
            candidates = found.with_packed(known);
        }
        Ok((candidates, estimates))
    }
}
