//! The search as a judge of candidates that another planner found.

use std::sync::Arc;

use super::{Search, arms};
use crate::planner::{Candidates, Planner};
use crate::value::{ValueError, ValueFunction, ranking};

impl<V: ValueFunction> Search<V> {
    /// Their places: first those that raced, as they came out, and then all by their advantage.
    pub(crate) fn order(&mut self, theirs: &Candidates) -> Result<Vec<usize>, ValueError> {
        // A net takes the score by its own guide as an input.
        let own = Arc::new(Planner::new(self.lookahead.weights)).rescore(theirs);
        let (candidates, estimates) = self.lookahead.judge(vec![own])?.remove(0);
        let (view, order) = (theirs.view(), ranking(&estimates));
        let [best, _, ..] = order[..] else { return Ok(order) };
        let budget = self.params.budget(view, estimates[best].chance());
        let arms = arms::pick(&candidates, &estimates, budget.arms, budget.diversity);
        let standings = self.race(view, &arms, &budget)?.standings();
        Ok(standings.iter().map(|standing| arms[standing.arm].place).chain(order).collect())
    }
}
