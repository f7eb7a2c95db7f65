//! Plans the way to the next card or deal, with moves that need no hidden card.

mod attempts;
mod candidates;
mod carry;
mod lines;
mod piles;
mod plays;
mod rollout;
#[cfg(test)]
mod tests;
mod tree;

use spider_gym_env::{Move, View};

pub use candidates::Candidate;
use carry::moves_along;
pub use lines::{Breadth, Line, PlanEnd};
pub use piles::{PileId, Piles};
pub use plays::Play;
pub use tree::Node;
use tree::{Goal, NodeId, ROOT, Tree};

use crate::hand_made::{Phase, Weights};

/// Moves that end with a deal, a card turning or a run leaving, or else in a better position.
pub type Plan = Vec<Move>;

/// How many nodes in a row may lead to nothing better before a search ends.
#[derive(Clone, Copy)]
pub struct Patience {
    pub usual: usize,
    /// Before a game is given up.
    pub last_resort: usize,
}

impl Patience {
    /// For rollouts.
    pub const QUICK: Self = Self { usual: 20, last_resort: 40 };

    pub fn times(self, factor: f64) -> Self {
        let [usual, last_resort] =
            [self.usual, self.last_resort].map(|nodes| (nodes as f64 * factor).ceil() as usize);
        Self { usual, last_resort }
    }
}

/// Its plans depend only on the view, its weights and its patience.
pub struct Planner {
    pub weights: Weights,
    pub patience: Patience,
    tree: Tree,
}

impl Planner {
    pub fn new(weights: Weights, patience: Patience) -> Self {
        Self { weights, patience, tree: Tree::default() }
    }

    /// The nodes that it has expanded so far.
    pub fn work(&self) -> u64 {
        self.tree.work
    }

    /// The columns of its last search.
    pub fn piles(&self) -> &Piles {
        &self.tree.piles
    }

    /// The terms that its last search went by.
    pub fn phase(&self) -> Phase {
        if self.tree.goal == Goal::Deal { Phase::Deal } else { Phase::Play }
    }

    /// The best plan found. There is none if the game is best given up.
    pub fn plan(&mut self, view: &View) -> Option<Plan> {
        let best = self.search(view, &[])?;
        Some(moves_along(view, &self.tree.route(best)))
    }

    /// Looks for the best position of any kind. If going there would be no progress, it looks for
    /// the best way to see a card at any cost.
    /// It first tries the plays of `lead`.
    fn search(&mut self, view: &View, lead: &[Play]) -> Option<NodeId> {
        self.tree.plant(view, self.weights.terms(Phase::Play, view.deals_left()), Goal::Improve);
        self.tree.retrace(lead);
        self.tree.grow(self.patience.usual);
        let best = self.tree.best?;
        let node = &self.tree.nodes[best];
        if node.turn().is_some() || node.runs > 0 || view.deals_left() == 0 && best != ROOT {
            return Some(best);
        }

        let (tidying, terms) =
            (self.tree.route(best), self.weights.terms(Phase::Deal, view.deals_left()));
        if view.deals_left() == 0 {
            self.tree.plant(view, terms, Goal::Escape);
            self.tree.retrace(lead);
            self.tree.grow(self.patience.last_resort);
        } else {
            self.tree.plant(view, terms, Goal::Deal);
            let tidy = self.tree.follow(&tidying);
            self.tree.fill(tidy);
            self.tree.retrace(lead);
            self.tree.grow(self.patience.usual);
        }
        self.tree.best
    }
}
