//! The hand-made evaluation as a value function.

use super::{Estimate, ValueError, ValueFunction};
use crate::hand_made::log_odds;
use crate::planner::Candidates;

/// Ranks candidates by the planner's own scores, and values them by its weights' leaf value. That
/// was fitted only where a deal is due, so it is rough elsewhere, and without stock it gives evens.
pub struct HandMade;

impl ValueFunction for HandMade {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        let mut estimates = Vec::new();
        for candidates in positions {
            let scorer = (candidates.view().deals_left() > 0).then(|| candidates.leaf_scorer());
            estimates.extend(candidates.lines.iter().map(|line| {
                let leaf = scorer.as_ref().map_or(0, |scorer| {
                    scorer.line(line, line.beyond.columns.map(|id| scorer.column(id)))
                });
                Estimate::new(log_odds(leaf), log_odds(line.beyond.score))
            }));
        }
        Ok(estimates)
    }
}
