//! Turns a view into candidate plans: moves that need no hidden card, up to the next new card.
//!
//! It is a best-first search over macro moves, guided by the hand-made evaluation.

mod attempts;
mod bias;
mod candidate;
mod candidates;
mod carry;
mod macro_move;
mod macros;
mod neighbours;
mod picking;
mod piles;
mod queue;
mod shortcuts;
#[cfg(test)]
mod tests;
mod tree;

pub use candidate::Candidate;
pub use candidates::Candidates;
pub(crate) use candidates::LeafScorer;
pub(crate) use carry::moves_along;
pub use carry::{has_uncovered, view_after_moves, views_after_turn};
pub use macro_move::MacroMove;
pub(crate) use picking::Packed;
pub use picking::{Breadth, Limits, PlanEnd};
pub(crate) use piles::{Bias, PileId, Piles};
pub(crate) use shortcuts::shortened;
pub use shortcuts::{shortened_in_any_order, without_loops};
use spider_gym_env::{Move, View};
pub use tree::FreeSplits;
pub(crate) use tree::Node;
use tree::{Goal, NodeId, ROOT, Tree};

use crate::hand_made::{Phase, Weights};

/// Moves that end with a deal, a card turning or a run leaving, or else in a better position.
pub type Plan = Vec<Move>;

/// How many nodes in a row may lead to nothing better before a search ends.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patience {
    /// In most searches.
    pub usual: usize,
    /// Before a game is given up.
    pub last_resort: usize,
}

impl Patience {
    /// For rollouts.
    pub const QUICK: Self = Self { usual: 20, last_resort: 40 };
    /// For `heuristic` and the plan environment, at effort 1.
    pub const HEURISTIC: Self = Self { usual: 100, last_resort: 500 };

    /// Both numbers scaled, and rounded up.
    pub fn times(self, factor: f64) -> Self {
        let [usual, last_resort] =
            [self.usual, self.last_resort].map(|nodes| (nodes as f64 * factor).ceil() as usize);
        Self { usual, last_resort }
    }
}

/// Its plans depend only on its weights and its arguments, and never on an earlier search.
#[derive(Clone)]
pub struct Planner {
    weights: Weights,
    tree: Tree,
}

impl Planner {
    /// A planner that these weights guide.
    pub fn new(weights: Weights) -> Self {
        Self { weights, tree: Tree::default() }
    }

    /// The nodes that it has expanded so far.
    pub fn work(&self) -> u64 {
        self.tree.work
    }

    /// The terms that its last search went by.
    pub fn phase(&self) -> Phase {
        if self.tree.goal == Goal::Deal { Phase::Deal } else { Phase::Play }
    }

    /// The best plan found. There is none if the game is best given up.
    pub fn plan(&mut self, view: &View, patience: Patience) -> Option<Plan> {
        let best = self.search(view, patience, &[], FreeSplits::Never)?;
        Some(moves_along(view, &self.tree.path(best)))
    }

    /// Looks for the best position of any kind. If going there would be no progress, it looks for
    /// the best way to see a card at any cost. It first tries the macro moves of `lead`.
    fn search(
        &mut self,
        view: &View,
        patience: Patience,
        lead: &[MacroMove],
        free: FreeSplits,
    ) -> Option<NodeId> {
        let terms = |phase| self.weights.terms(phase, view.deals_left());
        self.tree.plant(view, terms(Phase::Play), Goal::Improve, free);
        self.tree.retrace(ROOT, lead);
        self.tree.grow(patience.usual);
        let best = self.tree.best?;
        let node = &self.tree[best];
        if node.turn().is_some() || node.runs > 0 || view.deals_left() == 0 && best != ROOT {
            return Some(best);
        }

        let (tidying, terms) = (self.tree.path(best), terms(Phase::Deal));
        if view.deals_left() == 0 {
            self.tree.plant(view, terms, Goal::Escape, free);
            self.tree.retrace(ROOT, lead);
            self.tree.grow(patience.last_resort);
        } else {
            self.tree.plant(view, terms, Goal::Deal, free);
            let tidy = self.tree.follow(&tidying);
            self.tree.fill(tidy);
            self.tree.retrace(ROOT, lead);
            self.tree.grow(patience.usual);
        }
        self.tree.best
    }
}
