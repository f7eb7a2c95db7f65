//! The neighbours of a line: the same with one play more before its new card, or one fewer.
//!
//! The tree keeps only what the hand-made score likes. These let a value function go its own way.

use std::cmp::Reverse;

use spider_gym_env::View;

use super::Planner;
use super::lines::{Line, PlanEnd};
use super::plays::Play;
use super::tree::{NodeId, ROOT};

impl Planner {
    /// The `most` that score best, of those whose afterstates are not `known`. The line must come
    /// from the last search.
    pub(super) fn neighbours(
        &mut self,
        view: &View,
        line: &Line,
        known: &[Line],
        most: usize,
        patience: usize,
    ) -> Vec<Line> {
        if self.tree.piles.is_full() {
            return Vec::new();
        }
        let root = self.tree.node_of(view.tableau());
        self.tree.replant(root);
        let mut ends = self.vary(line);
        ends.retain(|&id| self.tree.meets_goal(&self.tree.nodes[id]));
        ends.sort_by_key(|&id| Reverse(self.tree.nodes[id].score));

        let mut known: Vec<_> = known.iter().map(Line::key).collect();
        let is_new = |line: &Line| {
            let is_new = line.end != PlanEnd::Replan && !known.contains(&line.key());
            known.extend(is_new.then(|| line.key()));
            is_new
        };
        let lines = ends.into_iter().map(|id| self.line(view, id));
        let mut lines: Vec<_> = lines.filter(is_new).take(most).collect();
        for neighbour in lines.iter_mut().filter(|line| line.end == PlanEnd::Turn) {
            self.extend(neighbour, &line.route, patience);
        }
        lines
    }

    /// Adds each varied route to the tree, and gives their last nodes.
    fn vary(&mut self, line: &Line) -> Vec<NodeId> {
        let (tree, depth) = (&mut self.tree, usize::from(line.afterstate.depth));
        // Nothing can come between a turn and its card, but a play can come just before a deal.
        let last = depth.saturating_sub((line.end == PlanEnd::Turn).into());
        let (mut ends, mut id, mut plays) = (Vec::new(), ROOT, tree.plays_from(ROOT));
        for step in 0..last {
            let (next, rest) = (line.route[step], &line.route[step..]);
            let mut postponed = rest[1..].to_vec();
            if line.end == PlanEnd::Turn {
                postponed.insert(last - step, next);
            }
            ends.push(tree.retrace(id, &postponed));

            let child = tree.retrace(id, &[next]);
            let later = tree.plays_from(child);
            // A play that could as well come later is tried only there.
            plays.retain(|play| *play != next && (play.meets(next) || !later.contains(play)));
            ends.extend(plays.iter().map(|&play| tree.retrace(id, &starting_with(play, rest))));
            (id, plays) = (child, later);
        }
        let rest = &line.route[last..];
        ends.extend(plays.iter().map(|&play| tree.retrace(id, &starting_with(play, rest))));
        ends
    }
}

fn starting_with(first: Play, rest: &[Play]) -> Vec<Play> {
    [&[first], rest].concat()
}
