//! The plans worth comparing where one can't be taken back.

use std::cmp::Reverse;

use spider_gym_env::{Move, View};

use super::plays::Play;
use super::tree::{Goal, Node, NodeId, ROOT};
use super::{Patience, Plan, Planner, moves_along};

/// Many plans prove to be the same, so this many times as many are looked at as are wanted.
const SURPLUS: usize = 3;

pub struct Candidate {
    pub plan: Plan,
    /// The score of the best position that it leads on to, whatever card turns.
    pub score: i32,
}

/// A node, and the plays that lead to it.
type Reached = (Node, Vec<Play>);

impl Planner {
    /// At most `most` plans, the best first. There are none if the game is best given up.
    pub fn candidates(&mut self, view: &View, most: usize) -> Vec<Candidate> {
        self.search(view);
        let (mut candidates, mut known) = (Vec::new(), Vec::new());
        for (rank, (end, turn)) in self.rivals(SURPLUS * most).into_iter().enumerate() {
            // The search credits a position to just one of the turns that lead to it.
            let (end, route) = match &turn {
                Some(turn) if rank > 0 => {
                    std::cmp::max_by_key(self.best_after(turn), end, |(end, _)| end.score)
                }
                _ => end,
            };
            let key = (end.sums.fingerprint, turn.map(|(turn, _)| turn.play.from));
            let plan = moves_along(view, &route);
            // Only a search for a deal knows how to prepare one.
            let is_ready =
                self.tree.goal == Goal::Deal || plan.last().is_some_and(|&last| last != Move::Deal);
            let is_new = candidates.iter().all(|other: &Candidate| other.plan != plan);
            if is_ready && is_new && !known.contains(&key) {
                known.push(key);
                candidates.push(Candidate { plan, score: end.score });
            }
        }
        candidates.sort_by_key(|candidate| Reverse(candidate.score));
        candidates.truncate(most);
        candidates
    }

    /// The best node for each way to go on, with the node in which its first card turns.
    fn rivals(&self, most: usize) -> Vec<(Reached, Option<Reached>)> {
        let (tree, nodes) = (&self.tree, &self.tree.nodes);
        let mut ranked: Vec<_> =
            (0..nodes.len()).filter(|&id| tree.meets_goal(&nodes[id])).collect();
        ranked.sort_by_key(|&id| Reverse(nodes[id].score));
        // Positions that reveal nothing and can still be improved on are all one way.
        let way = |id: NodeId| {
            nodes[id].turn().unwrap_or(if tree.goal == Goal::Improve { ROOT } else { id })
        };
        let mut ways = Vec::new();
        let is_new = |&id: &NodeId| {
            !ways.contains(&way(id)) && {
                ways.push(way(id));
                true
            }
        };
        let reached = |id: NodeId| (nodes[id], tree.route(id));
        let firsts = ranked.into_iter().filter(is_new).take(most);
        firsts.map(|id| (reached(id), nodes[id].turn().map(reached))).collect()
    }

    fn best_after(&mut self, (start, way_there): &Reached) -> Reached {
        self.tree.replant(*start);
        self.tree.grow(2 * Patience::QUICK.usual);
        let best = self.tree.best.unwrap_or(ROOT);
        (self.tree.nodes[best], [way_there.clone(), self.tree.route(best)].concat())
    }
}
