//! Turns a view into candidate plans: moves that need no hidden card, up to the next new card.
//!
//! It is a best-first search over compound moves, guided by the hand-made evaluation.

mod attempts;
mod candidate;
mod candidates;
mod carry;
mod lines;
mod neighbours;
mod perturbations;
mod piles;
mod plays;
mod shortcuts;
#[cfg(test)]
mod tests;
mod tree;

pub use candidate::Candidate;
pub use candidates::{Candidates, LeafScorer};
use carry::moves_along;
pub use carry::{after, has_uncovered, view_after_moves, views_after_turn};
pub use lines::{Breadth, Limits, Line, PlanEnd};
pub use piles::{PileId, Piles};
pub use plays::Play;
pub use shortcuts::{shortened, shortened_in_any_order};
use spider_gym_env::{Move, View};
pub use tree::Node;
use tree::{Goal, NodeId, ROOT, Tree};

use crate::hand_made::{Phase, Terms, Weights};

/// Moves that end with a deal, a card turning or a run leaving, or else in a better position.
pub type Plan = Vec<Move>;

/// How many nodes in a row may lead to nothing better before a search ends.
#[derive(Clone, Copy)]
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
        let best = self.search(view, patience, &[])?;
        Some(moves_along(view, &self.tree.route(best)))
    }

    fn search(&mut self, view: &View, patience: Patience, lead: &[Play]) -> Option<NodeId> {
        self.search_by(view, patience, lead, |tree, terms, goal| tree.plant(view, terms, goal))
    }

    /// Looks for the best position of any kind. If going there would be no progress, it looks for
    /// the best way to see a card at any cost. It first tries the plays of `lead`. `plant` starts
    /// each of the two searches.
    fn search_by(
        &mut self,
        view: &View,
        patience: Patience,
        lead: &[Play],
        mut plant: impl FnMut(&mut Tree, Terms, Goal),
    ) -> Option<NodeId> {
        let terms = |phase| self.weights.terms(phase, view.deals_left());
        plant(&mut self.tree, terms(Phase::Play), Goal::Improve);
        self.tree.retrace(ROOT, lead);
        self.tree.grow(patience.usual);
        let best = self.tree.best?;
        let node = &self.tree.nodes[best];
        if node.turn().is_some() || node.runs > 0 || view.deals_left() == 0 && best != ROOT {
            return Some(best);
        }

        let (tidying, terms) = (self.tree.route(best), terms(Phase::Deal));
        if view.deals_left() == 0 {
            plant(&mut self.tree, terms, Goal::Escape);
            self.tree.retrace(ROOT, lead);
            self.tree.grow(patience.last_resort);
        } else {
            plant(&mut self.tree, terms, Goal::Deal);
            let tidy = self.tree.follow(&tidying);
            self.tree.fill(tidy);
            self.tree.retrace(ROOT, lead);
            self.tree.grow(patience.usual);
        }
        self.tree.best
    }
}
