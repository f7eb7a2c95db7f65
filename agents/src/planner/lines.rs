//! The different ways to go on that a search has found.

use std::cmp::Reverse;

use spider_gym_env::View;

use super::plays::Play;
use super::tree::{Goal, Node, NodeId, ROOT};
use super::{Plan, Planner, moves_along};

/// How many ways to look at, and how closely.
#[derive(Clone, Copy)]
pub struct Breadth {
    pub lines: usize,
    /// The most of them that turn a card. Each of those costs a search of its own.
    pub turns: usize,
    /// For that search.
    pub patience: usize,
    /// Whether that search first tries what the favourite does, which it may lack the patience to find.
    pub retraces: bool,
}

impl Breadth {
    /// For rollouts.
    pub const QUICK: Self = Self { lines: 12, turns: 5, patience: 4, retraces: true };

    pub fn times(self, factor: f64) -> Self {
        let [lines, turns, patience] = [self.lines, self.turns, self.patience]
            .map(|most| (most as f64 * factor).ceil() as usize);
        Self { lines, turns, patience, ..self }
    }
}

/// What follows a way's moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlanEnd {
    Turn,
    Deal,
    /// Nothing new is seen, and the next plan goes on from there.
    Replan,
}

pub struct Line {
    /// Where its first card turns, or else its end.
    pub afterstate: Node,
    /// The best position that it leads on to, whatever card turns.
    pub beyond: Node,
    pub end: PlanEnd,
    route: Vec<Play>,
}

impl Line {
    pub fn plan(&self, view: &View) -> Plan {
        moves_along(view, &self.route)
    }

    /// The plays from its turn to its end.
    pub fn rest(&self) -> &[Play] {
        &self.route[self.afterstate.depth.into()..]
    }

    /// Whether its end is another position than its turn.
    pub fn goes_on(&self) -> bool {
        self.afterstate.sums.fingerprint != self.beyond.sums.fingerprint
    }

    /// Its end, and its turn if that is another position.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        [&self.beyond, &self.afterstate].into_iter().take(1 + usize::from(self.goes_on()))
    }
}

impl Planner {
    /// The most promising ways, the planner's favourite first. Some may prove to be the same.
    pub fn lines(&mut self, view: &View, breadth: Breadth, lead: &[Play]) -> Vec<Line> {
        self.search(view, lead);
        let mut lines = self.rivals(view, breadth);
        let favourite = lines.first().map(|line| line.route.clone()).unwrap_or_default();
        // The search credits a position to just one of the turns that lead to it.
        for line in lines.iter_mut().skip(1).filter(|line| line.end == PlanEnd::Turn) {
            self.tree.replant(line.afterstate);
            if breadth.retraces {
                self.tree.retrace(&favourite);
            }
            self.tree.grow(breadth.patience);
            let best = self.tree.best.unwrap_or(ROOT);
            if self.tree.nodes[best].score > line.beyond.score {
                line.beyond = self.tree.nodes[best];
                line.route.truncate(line.afterstate.depth.into());
                line.route.extend(self.tree.route(best));
            }
        }
        lines
    }

    /// Those that differ and that get somewhere. There are none if the game is best given up.
    pub fn distinct_ways(&mut self, view: &View, breadth: Breadth, lead: &[Play]) -> Vec<Line> {
        let (mut lines, mut known) = (self.lines(view, breadth, lead), Vec::new());
        lines.retain(|line| {
            let is_progress = line.end != PlanEnd::Replan
                || line.beyond.runs > 0
                || view.deals_left() == 0 && !line.route.is_empty();
            let key = (line.afterstate.sums.fingerprint, line.end);
            is_progress && !known.contains(&key) && {
                known.push(key);
                true
            }
        });
        lines
    }

    /// The best node of the tree for each way.
    fn rivals(&self, view: &View, breadth: Breadth) -> Vec<Line> {
        let (tree, nodes) = (&self.tree, &self.tree.nodes);
        let mut best: Vec<Option<NodeId>> = vec![None; nodes.len()];
        for (id, node) in nodes.iter().enumerate().filter(|(_, node)| tree.meets_goal(node)) {
            // Positions that reveal nothing and can still be improved on are all one way.
            let line = node.turn().unwrap_or(if tree.goal == Goal::Improve { ROOT } else { id });
            if best[line].is_none_or(|known| node.score > nodes[known].score) {
                best[line] = Some(id);
            }
        }
        let mut ranked: Vec<_> = best.into_iter().flatten().collect();
        ranked.sort_unstable_by_key(|&id| (Reverse(nodes[id].score), id));

        let mut turns = 0;
        let has_room = |&id: &NodeId| {
            turns += usize::from(nodes[id].turn().is_some());
            nodes[id].turn().is_none() || turns <= breadth.turns
        };
        let line = |id: NodeId| {
            let end = nodes[id];
            let sequel = match end.turn() {
                Some(_) => PlanEnd::Turn,
                // Only a search for a deal knows how to prepare one.
                None if tree.goal == Goal::Deal && view.deals_left() > 0 => PlanEnd::Deal,
                None => PlanEnd::Replan,
            };
            Line {
                afterstate: nodes[end.turn().unwrap_or(id)],
                beyond: end,
                end: sequel,
                route: tree.route(id),
            }
        };
        ranked.into_iter().filter(has_room).take(breadth.lines).map(line).collect()
    }
}
