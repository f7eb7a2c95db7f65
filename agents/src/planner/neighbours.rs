//! The neighbours of a candidate: the same with one macro move more before its new card, or one fewer.
//!
//! The tree keeps only what the hand-made score likes. These let a value function go its own way.

use std::cmp::Reverse;

use spider_gym_env::View;

use super::Planner;
use super::macro_move::MacroMove;
use super::picking::{Packed, PlanEnd};
use super::tree::{NodeId, ROOT, Tree};

impl Planner {
    /// The `most` that score best, of those whose afterstates are not `known`. The candidate must come
    /// from the last search.
    pub(super) fn neighbours(
        &mut self,
        view: &View,
        candidate: &Packed,
        known: &[Packed],
        most: usize,
        patience: usize,
    ) -> Vec<Packed> {
        if self.tree.piles.is_full() {
            return Vec::new();
        }
        let root = self.tree.node_of(view.tableau());
        self.tree.replant(root);
        let mut ends = self.vary(candidate);
        ends.retain(|&id| self.tree.meets_goal(&self.tree[id]));
        ends.sort_by_key(|&id| Reverse(self.tree[id].score));

        let mut known: Vec<_> = known.iter().map(Packed::key).collect();
        let is_new = |candidate: &Packed| {
            let is_new = candidate.end != PlanEnd::Replan && !known.contains(&candidate.key());
            known.extend(is_new.then(|| candidate.key()));
            is_new
        };
        let packed = ends.into_iter().map(|id| self.pack(view, id));
        let mut packed: Vec<_> = packed.filter(is_new).take(most).collect();
        for neighbour in packed.iter_mut().filter(|candidate| candidate.end == PlanEnd::Turn) {
            self.extend(neighbour, &candidate.path, patience);
        }
        packed
    }

    /// Adds each varied path to the tree, and gives their last nodes.
    fn vary(&mut self, candidate: &Packed) -> Vec<NodeId> {
        let (tree, depth) = (&mut self.tree, usize::from(candidate.afterstate.depth));
        // Nothing can come between a turn and its card, but a macro move can come just before a deal.
        let last = depth.saturating_sub((candidate.end == PlanEnd::Turn).into());
        let (mut ends, mut id, mut macros) = (Vec::new(), ROOT, tree.macros_from(ROOT));
        for step in 0..last {
            let (next, rest) = (candidate.path[step], &candidate.path[step..]);
            let mut postponed = rest[1..].to_vec();
            if candidate.end == PlanEnd::Turn {
                postponed.insert(last - step, next);
            }
            ends.push(tree.retrace(id, &postponed));

            let child = tree.retrace(id, &[next]);
            let later = tree.macros_from(child);
            // A macro move that could as well come later is tried only there.
            macros.retain(|macro_move| {
                *macro_move != next && (macro_move.meets(next) || !later.contains(macro_move))
            });
            ends.extend(inserted(tree, id, &macros, rest));
            (id, macros) = (child, later);
        }
        ends.extend(inserted(tree, id, &macros, &candidate.path[last..]));
        ends
    }
}

/// The ends of the paths from a node that make one of `macros`, and then `rest`.
fn inserted(tree: &mut Tree, id: NodeId, macros: &[MacroMove], rest: &[MacroMove]) -> Vec<NodeId> {
    let end = |&first| {
        let next = tree.retrace(id, &[first]);
        tree.retrace(next, rest)
    };
    macros.iter().map(end).collect()
}
