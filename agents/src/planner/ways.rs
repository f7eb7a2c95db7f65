//! The different ways to go on that a search has found.

use std::cmp::Reverse;

use spider_gym_env::View;

use super::plays::Play;
use super::tree::{Goal, Node, NodeId, ROOT};
use super::{Plan, Planner, moves_along};

/// How many ways to look at, and how closely.
#[derive(Clone, Copy)]
pub struct Breadth {
    pub ways: usize,
    /// The most of them that turn a card. Each of those costs a search of its own.
    pub turns: usize,
    /// For that search.
    pub patience: usize,
    /// Whether that search first tries what the favourite does, which it may lack the patience to find.
    pub retraces: bool,
}

impl Breadth {
    /// For rollouts.
    pub const QUICK: Self = Self { ways: 12, turns: 5, patience: 4, retraces: true };

    pub fn times(self, factor: f64) -> Self {
        let [ways, turns, patience] = [self.ways, self.turns, self.patience]
            .map(|most| (most as f64 * factor).ceil() as usize);
        Self { ways, turns, patience, ..self }
    }
}

/// What follows a way's moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sequel {
    Turn,
    Deal,
    /// Nothing new is seen, and the next plan goes on from there.
    Replan,
}

pub struct Way {
    /// Where its first card turns, or else its end.
    pub turn: Node,
    /// The best position that it leads on to, whatever card turns.
    pub end: Node,
    pub sequel: Sequel,
    route: Vec<Play>,
}

impl Way {
    pub fn plan(&self, view: &View) -> Plan {
        moves_along(view, &self.route)
    }

    /// The plays from its turn to its end.
    pub fn rest(&self) -> &[Play] {
        &self.route[self.turn.depth.into()..]
    }

    /// Whether its end is another position than its turn.
    pub fn goes_on(&self) -> bool {
        self.turn.sums.fingerprint != self.end.sums.fingerprint
    }

    /// Its end, and its turn if that is another position.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        [&self.end, &self.turn].into_iter().take(1 + usize::from(self.goes_on()))
    }
}

impl Planner {
    /// The most promising ways, the planner's favourite first. Some may prove to be the same.
    pub fn ways(&mut self, view: &View, breadth: Breadth, lead: &[Play]) -> Vec<Way> {
        self.search(view, lead);
        let mut ways = self.rivals(view, breadth);
        let favourite = ways.first().map(|way| way.route.clone()).unwrap_or_default();
        // The search credits a position to just one of the turns that lead to it.
        for way in ways.iter_mut().skip(1).filter(|way| way.sequel == Sequel::Turn) {
            self.tree.replant(way.turn);
            if breadth.retraces {
                self.tree.retrace(&favourite);
            }
            self.tree.grow(breadth.patience);
            let best = self.tree.best.unwrap_or(ROOT);
            if self.tree.nodes[best].score > way.end.score {
                way.end = self.tree.nodes[best];
                way.route.truncate(way.turn.depth.into());
                way.route.extend(self.tree.route(best));
            }
        }
        ways
    }

    /// Those that differ and that get somewhere. There are none if the game is best given up.
    pub fn distinct_ways(&mut self, view: &View, breadth: Breadth, lead: &[Play]) -> Vec<Way> {
        let (mut ways, mut known) = (self.ways(view, breadth, lead), Vec::new());
        ways.retain(|way| {
            let is_progress = way.sequel != Sequel::Replan
                || way.end.runs > 0
                || view.deals_left() == 0 && !way.route.is_empty();
            let key = (way.turn.sums.fingerprint, way.sequel);
            is_progress && !known.contains(&key) && {
                known.push(key);
                true
            }
        });
        ways
    }

    /// The best node of the tree for each way.
    fn rivals(&self, view: &View, breadth: Breadth) -> Vec<Way> {
        let (tree, nodes) = (&self.tree, &self.tree.nodes);
        let mut best: Vec<Option<NodeId>> = vec![None; nodes.len()];
        for (id, node) in nodes.iter().enumerate().filter(|(_, node)| tree.meets_goal(node)) {
            // Positions that reveal nothing and can still be improved on are all one way.
            let way = node.turn().unwrap_or(if tree.goal == Goal::Improve { ROOT } else { id });
            if best[way].is_none_or(|known| node.score > nodes[known].score) {
                best[way] = Some(id);
            }
        }
        let mut ranked: Vec<_> = best.into_iter().flatten().collect();
        ranked.sort_unstable_by_key(|&id| (Reverse(nodes[id].score), id));

        let mut turns = 0;
        let has_room = |&id: &NodeId| {
            turns += usize::from(nodes[id].turn().is_some());
            nodes[id].turn().is_none() || turns <= breadth.turns
        };
        let way = |id: NodeId| {
            let end = nodes[id];
            let sequel = match end.turn() {
                Some(_) => Sequel::Turn,
                // Only a search for a deal knows how to prepare one.
                None if tree.goal == Goal::Deal && view.deals_left() > 0 => Sequel::Deal,
                None => Sequel::Replan,
            };
            Way { turn: nodes[end.turn().unwrap_or(id)], end, sequel, route: tree.route(id) }
        };
        ranked.into_iter().filter(has_room).take(breadth.ways).map(way).collect()
    }
}
