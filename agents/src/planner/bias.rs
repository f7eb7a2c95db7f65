//! Lets a net lead a search. The tree keeps only what its score likes, so more patience would not
//! find the plans that only the net likes.

use std::sync::Arc;

use spider_gym_env::View;

use super::Planner;
use super::macro_move::MacroMove;
use super::picking::{Limits, Packed, PlanEnd};
use super::piles::Bias;
use super::tree::{Goal, ROOT};

impl Planner {
    /// Searches again for the last search's goal, with a bias on the score. It first tries `lead`.
    pub(super) fn find_biased(
        &mut self,
        view: &View,
        Limits { patience, breadth }: Limits,
        lead: &[MacroMove],
        bias: Arc<dyn Bias>,
    ) -> Vec<Packed> {
        let tree = &mut self.tree;
        if tree.piles.is_full() {
            return Vec::new();
        }
        tree.piles.set_bias(bias);
        tree.start(view, breadth.free_splits);
        tree.retrace(ROOT, lead);
        tree.grow(if tree.goal == Goal::Escape { patience.last_resort } else { patience.usual });
        let mut packed = self.best_candidates(view, breadth);
        // A candidate that shows no card and makes no run may be a step back, and plans could then cycle.
        packed.retain(|candidate| candidate.end != PlanEnd::Replan || candidate.beyond.runs > 0);
        self.finished(view, packed, breadth)
    }
}
