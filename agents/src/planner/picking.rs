//! Picks the candidates out of a search tree.

use spider_gym_env::View;

use super::macro_move::MacroMove;
use super::queue::{Entry, NONE};
use super::tree::{FreeSplits, Goal, Node, NodeId, ROOT};
use super::{Patience, Planner};

/// How many candidates to look for, and how closely.
#[derive(Clone, Copy)]
pub struct Breadth {
    /// The most candidates.
    pub candidates: usize,
    /// The most of them that turn a card. Each of those costs a search of its own.
    pub turns: usize,
    /// The patience of that search.
    pub patience: usize,
    /// Where a block may be split, though that joins nothing.
    pub free_splits: FreeSplits,
}

impl Breadth {
    /// Only the planner's favourite.
    pub const FAVOURITE: Self =
        Self { candidates: 1, turns: 1, patience: 0, free_splits: FreeSplits::Never };
    /// For rollouts.
    pub const QUICK: Self = Self { candidates: 12, turns: 5, patience: 4, ..Self::FAVOURITE };
}

/// How hard the planner looks for candidates.
#[derive(Clone, Copy)]
pub struct Limits {
    /// For its main search.
    pub patience: Patience,
    /// For what it makes of that search.
    pub breadth: Breadth,
}

/// What a plan's moves end in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PlanEnd {
    /// A face-down card turns.
    Turn,
    /// The stock is dealt.
    Deal,
    /// No new card is seen, and the next plan goes on from there. Usually a run has just left.
    Replan,
    /// The last run leaves.
    Win,
}

/// A candidate as the planner holds it.
#[derive(Clone)]
pub struct Packed {
    /// Where its first card turns, or else where it ends.
    pub afterstate: Node,
    /// The best position that it leads on to, whatever card turns.
    pub beyond: Node,
    /// Never `Win`, which only the moves can tell from `Replan`.
    pub end: PlanEnd,
    /// The macro moves that lead to `beyond`.
    pub path: Vec<MacroMove>,
}

impl Packed {
    /// Whether `beyond` is another position than the afterstate.
    pub fn goes_on(&self) -> bool {
        self.afterstate.sums.fingerprint != self.beyond.sums.fingerprint
    }

    /// `beyond`, and the afterstate if that is another position.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        [&self.beyond, &self.afterstate].into_iter().take(1 + usize::from(self.goes_on()))
    }

    /// Candidates with the same key are one choice.
    pub fn key(&self) -> (u64, PlanEnd) {
        (self.afterstate.sums.fingerprint.0, self.end)
    }

    /// Candidates that also have the same `beyond` are judged alike.
    pub fn ends(&self) -> ((u64, PlanEnd), u64) {
        (self.key(), self.beyond.sums.fingerprint.0)
    }

    fn is_progress(&self, view: &View) -> bool {
        self.end != PlanEnd::Replan
            || self.beyond.runs > 0
            || view.deals_left() == 0 && !self.path.is_empty()
    }
}

impl Planner {
    /// The best candidates that get somewhere and have different afterstates, its favourite first.
    pub(super) fn find(&mut self, view: &View, limits: Limits, lead: &[MacroMove]) -> Vec<Packed> {
        self.search(view, limits.patience, lead, limits.breadth.free_splits);
        self.finished(view, self.best_candidates(view, limits.breadth), limits.breadth)
    }

    /// Searches on past each turn, and leaves out what gets nowhere or comes twice.
    pub(super) fn finished(
        &mut self,
        view: &View,
        mut packed: Vec<Packed>,
        breadth: Breadth,
    ) -> Vec<Packed> {
        if let [favourite, rivals @ ..] = &mut packed[..] {
            for candidate in rivals.iter_mut().filter(|candidate| candidate.end == PlanEnd::Turn) {
                self.extend(candidate, &favourite.path, breadth.patience);
            }
        }
        let mut known = Vec::with_capacity(packed.len());
        packed.retain(|candidate| {
            let is_kept = candidate.is_progress(view) && !known.contains(&candidate.key());
            known.extend(is_kept.then(|| candidate.key()));
            is_kept
        });
        packed
    }

    /// Searches on from a candidate's afterstate, since the main search credits a position to just one
    /// of the turns that lead to it. It first tries what the favourite does.
    pub(super) fn extend(
        &mut self,
        candidate: &mut Packed,
        favourite: &[MacroMove],
        patience: usize,
    ) {
        self.tree.replant(candidate.afterstate);
        self.tree.retrace(ROOT, favourite);
        self.tree.grow(patience);
        let best = self.tree.best.unwrap_or(ROOT);
        if self.tree[best].score > candidate.beyond.score {
            candidate.beyond = self.tree[best];
            candidate.path.truncate(candidate.afterstate.depth.into());
            self.tree.add_path(best, &mut candidate.path);
        }
    }

    /// The best node of the tree for each candidate.
    pub(super) fn best_candidates(&self, view: &View, breadth: Breadth) -> Vec<Packed> {
        let (tree, nodes) = (&self.tree, &self.tree.nodes);
        let mut best = vec![NONE; nodes.len()];
        for (id, node) in nodes.iter().enumerate() {
            // Positions that reveal nothing and can still be improved on are all one candidate.
            let candidate =
                node.turn().unwrap_or(if tree.goal == Goal::Improve { ROOT } else { id });
            let entry = if tree.meets_goal(node) { Entry::new(id, node.score) } else { NONE };
            best[candidate] = entry.greater(best[candidate]);
        }
        best.retain(|&entry| entry != NONE);
        best.sort_unstable();

        let mut turns = 0;
        let has_room = |&id: &NodeId| {
            turns += usize::from(nodes[id].turn().is_some());
            nodes[id].turn().is_none() || turns <= breadth.turns
        };
        let ends = best
            .into_iter()
            .rev()
            .filter_map(Entry::node)
            .filter(has_room)
            .take(breadth.candidates);
        let mut packed = Vec::with_capacity(breadth.candidates.min(nodes.len()));
        packed.extend(ends.map(|id| self.pack(view, id)));
        packed
    }

    /// The candidate that leads to a node of the tree.
    pub(super) fn pack(&self, view: &View, id: NodeId) -> Packed {
        let (tree, beyond) = (&self.tree, self.tree[id]);
        let end = match beyond.turn() {
            Some(_) => PlanEnd::Turn,
            // Only a search for a deal knows how to prepare one.
            None if tree.goal == Goal::Deal && view.deals_left() > 0 => PlanEnd::Deal,
            None => PlanEnd::Replan,
        };
        let afterstate = tree[beyond.turn().unwrap_or(id)];
        Packed { afterstate, beyond, end, path: tree.path(id) }
    }
}
