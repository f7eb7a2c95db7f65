//! The hand-made evaluation as a value function.

use std::sync::Arc;

use super::{Estimate, ValueError, ValueFunction};
use crate::hand_made::log_odds;
use crate::planner::{Candidates, Planner};

/// Ranks candidates by the planner's own scores, and values them by its weights' leaf value. That
/// was fitted only where a deal is due, so it is rough elsewhere, and without stock it gives evens.
pub struct HandMade;

impl ValueFunction for HandMade {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        let mut estimates = Vec::new();
        for candidates in positions {
            let scorer = (candidates.view().deals_left() > 0).then(|| candidates.leaf_scorer());
            estimates.extend(candidates.packed.iter().map(|candidate| {
                let leaf = scorer.as_ref().map_or(0, |scorer| {
                    scorer
                        .leaf_value(candidate, candidate.beyond.columns.map(|id| scorer.column(id)))
                });
                Estimate::new(log_odds(leaf), log_odds(candidate.beyond.hand_made_score()))
            }));
        }
        Ok(estimates)
    }
}

/// The same by its own weights, for candidates that some other planner found.
pub struct Rescoring(pub Arc<Planner>);

impl ValueFunction for Rescoring {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        let estimates = positions.iter().map(|theirs| HandMade.evaluate(&[self.0.rescore(theirs)]));
        Ok(estimates.collect::<Result<Vec<_>, _>>()?.concat())
    }
}
