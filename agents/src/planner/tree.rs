//! Best-first search over what is face up. An uncovered card blocks its column until it is seen.
//!
//! Moves in different columns combine in countless ways, and few of those matter. So a position
//! is kept only if it is the best yet to hold one of the two piles that its last play made. That
//! also rules out repeats, with no table of positions.

use std::collections::BinaryHeap;

use spider_gym_env::{COLUMNS, Card, Dealing, RANKS, Tableau, View};

use super::attempts::Attempts;
use super::piles::{PileId, Piles, Sums};
use super::plays::{self, Play, Splits};
use crate::hand_made::{Accumulator, Evaluator, Terms};

/// Of two routes to equal positions, the shorter wins.
const STEP_WEIGHT: i16 = -1;
/// No search grows past this, which takes about 100 MB.
const MAX_NODES: usize = 1 << 20;

/// Which positions a search may end in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Goal {
    /// Any.
    #[default]
    Improve,
    /// One in which dealing is legal, or a card turns.
    Deal,
    /// One that is better than the start, or in which a card turns or a run leaves.
    Escape,
}

pub type NodeId = usize;
pub const ROOT: NodeId = 0;

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub columns: [PileId; COLUMNS],
    pub sums: Sums,
    pub score: i32,
    /// The part of the score that comes from the first turn.
    turn_score: i32,
    /// The node on the way here in which the first card turned, or else the root.
    turn: u32,
    parent: u32,
    pub play: Play,
    pub depth: u16,
    pub runs: u8,
}

impl Node {
    pub fn turn(&self) -> Option<NodeId> {
        Some(self.turn as NodeId).filter(|&turn| turn != ROOT)
    }

    fn empty(&self) -> i32 {
        self.sums.ends.empty()
    }
}

#[derive(Clone, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub goal: Goal,
    /// For the plays that it grows by.
    pub splits: Splits,
    /// Whether a route that is retraced may split any block.
    pub retraces_freely: bool,
    /// The best node that meets the goal.
    pub best: Option<NodeId>,
    /// Nodes expanded in all searches so far.
    pub work: u64,
    pub piles: Piles,
    attempts: Attempts,
    /// A priority in the upper half, and under it the complement of a node's number, so that the
    /// older of two equals goes first. One word is quicker to compare than a pair.
    open: BinaryHeap<i64>,
    plays: Vec<Play>,
    must_fill: bool,
    /// The runs that may leave: strict dealing needs a card for each column.
    spare_runs: u8,
}

impl Tree {
    /// Starts a search from a view.
    pub fn plant(&mut self, view: &View, terms: Terms, goal: Goal) {
        let tableau = view.tableau();
        self.goal = goal;
        self.splits = match goal {
            Goal::Improve => Splits::ToJoin,
            Goal::Deal => Splits::ToFill,
            Goal::Escape => Splits::Any,
        };
        self.must_fill = view.dealing() == Dealing::Strict && view.deals_left() > 0;
        self.spare_runs = match self.must_fill {
            true => (tableau.card_count().saturating_sub(COLUMNS) / RANKS) as u8,
            false => u8::MAX,
        };
        self.piles.restart(Evaluator::new(terms, view));
        let root = self.node_of(tableau);
        self.replant(root);
    }

    /// A node for a table, with no score and no place in the tree.
    pub fn node_of(&mut self, tableau: &Tableau) -> Node {
        let columns = std::array::from_fn(|index| self.piles.of(tableau.column(index)));
        let sums = columns.iter().fold(Sums::default(), |sums, &id| sums + self.piles[id].sums);
        Node { columns, sums, ..Node::default() }
    }

    /// Forgets all that was found, and starts again from a node.
    pub fn replant(&mut self, node: Node) {
        self.nodes.clear();
        self.open.clear();
        self.piles.forget_records();
        self.attempts.forget();
        self.best = None;
        let root = Node { play: Play::default(), score: self.score(&node), ..node };
        for id in root.columns {
            self.piles.sets_record(id, self.bucket(&root), root.score);
        }
        self.add(root, root.score);
    }

    /// Adds the nodes along a route from the root, and returns the last.
    pub fn follow(&mut self, route: &[Play]) -> NodeId {
        route.iter().fold(ROOT, |id, &play| self.visit(id, play, true).unwrap_or(id))
    }

    /// Adds the nodes along a route that was found from elsewhere, less the plays that don't fit.
    /// It returns the last.
    pub fn retrace(&mut self, mut id: NodeId, route: &[Play]) -> NodeId {
        let mut plays = std::mem::take(&mut self.plays);
        plays.clear();
        for wanted in route {
            if self.piles.is_full() {
                break;
            }
            if plays.is_empty() {
                self.generate(id, self.retracing_splits(), &mut plays);
            }
            if plays.contains(wanted)
                && let Some(child) = self.visit(id, *wanted, true)
            {
                id = child;
                plays.clear();
            }
        }
        self.plays = plays;
        id
    }

    /// The plays that a route may make from a node.
    pub fn plays_from(&self, id: NodeId) -> Vec<Play> {
        let mut plays = Vec::new();
        self.generate(id, self.retracing_splits(), &mut plays);
        plays
    }

    #[inline(always)]
    fn generate(&self, id: NodeId, splits: Splits, plays: &mut Vec<Play>) {
        let node = &self.nodes[id];
        // A parked block can complete a run by accident.
        let parking = node.runs < self.spare_runs;
        plays::generate(&self.piles, &node.columns, splits, parking, plays);
    }

    /// Fills each empty column in the way that seems best at the time, so that there is a position
    /// to deal in however soon the search ends.
    pub fn fill(&mut self, mut id: NodeId) {
        let mut plays = Vec::new();
        while !self.meets_goal(&self.nodes[id]) {
            let node = self.nodes[id];
            plays::generate(&self.piles, &node.columns, Splits::ToFill, false, &mut plays);
            plays.retain(|play| self.piles[node.columns[usize::from(play.to)]].is_empty());
            let children: Vec<_> =
                plays.iter().flat_map(|&play| self.visit(id, play, true)).collect();
            let fuller =
                children.into_iter().filter(|&child| self.nodes[child].empty() < node.empty());
            let Some(best) = fuller.max_by_key(|&child| self.nodes[child].score) else { return };
            id = best;
        }
    }

    /// Searches until `patience` nodes in a row have led to nothing better.
    pub fn grow(&mut self, patience: usize) {
        let (mut plays, mut fruitless) = (std::mem::take(&mut self.plays), 0);
        while fruitless < patience
            && self.nodes.len() < MAX_NODES
            && !self.piles.is_full()
            && let Some(entry) = self.open.pop()
        {
            let (id, best) = (!entry as u32 as NodeId, self.best);
            self.generate(id, self.splits, &mut plays);
            let node = &self.nodes[id];
            self.attempts.sift(&mut plays, &node.columns, self.bucket(node), node.score);
            // The cards that have just moved could have gone anywhere else at once.
            let moved = (node.play.to, node.play.rank);
            for &play in plays.iter().filter(|play| (play.from, play.rank) != moved) {
                self.visit(id, play, false);
            }
            self.work += 1;
            fruitless = if self.best == best { fruitless + 1 } else { 0 };
        }
        self.plays = plays;
    }

    /// The plays that lead to a node.
    pub fn route(&self, mut id: NodeId) -> Vec<Play> {
        let mut route = Vec::with_capacity(self.nodes[id].depth.into());
        while id != ROOT {
            route.push(self.nodes[id].play);
            id = self.nodes[id].parent as NodeId;
        }
        route.reverse();
        route
    }

    pub fn meets_goal(&self, node: &Node) -> bool {
        match self.goal {
            Goal::Improve => true,
            Goal::Deal => !self.must_fill || node.turn().is_some() || node.empty() == 0,
            Goal::Escape => {
                node.turn().is_some()
                    || node.runs > 0
                    || self.nodes.first().is_some_and(|root| node.score > root.score)
            }
        }
    }

    fn retracing_splits(&self) -> Splits {
        if self.retraces_freely { Splits::Any } else { self.splits }
    }

    /// Adds the node that a play leads to, if it sets a record or must be kept.
    #[inline(always)]
    fn visit(&mut self, parent: NodeId, play: Play, keep: bool) -> Option<NodeId> {
        let (node, made) = self.child(parent, play);
        if node.runs > self.spare_runs {
            return None;
        }
        let [left, landed] =
            made.map(|id| self.piles.sets_record(id, self.bucket(&node), node.score));
        if !(left | landed | keep) {
            return None;
        }
        let (terms, mut priority) = (&self.piles.evaluator.terms, node.score);
        priority.add(terms.order_step, node.depth);
        priority.add(terms.order_empty, node.empty());
        priority.add(terms.order_turn, node.sums.ends.uncovered());
        priority.add(terms.order_gain, node.score > self.nodes[parent].score);
        priority.add(terms.order_known, !left);
        Some(self.add(node, priority))
    }

    /// The node that a play leads to, and the two piles that it makes.
    #[inline(always)]
    fn child(&mut self, parent: NodeId, play: Play) -> (Node, [PileId; 2]) {
        let (piles, old) = (&mut self.piles, &self.nodes[parent]);
        let mut node =
            Node { parent: parent as u32, play, depth: old.depth.saturating_add(1), ..*old };
        let places = [play.from, play.to].map(usize::from);
        let mut made = piles.after(places.map(|place| old.columns[place]), play);
        for (place, pile) in places.into_iter().zip(&mut made) {
            if usize::from(piles[*pile].shape.block) == RANKS {
                *pile = piles[*pile].without(Card::KING);
                piles.evaluator.run(&mut node.sums.score.0);
                node.runs += 1;
            }
            node.sums = node.sums - piles[old.columns[place]].sums + piles[*pile].sums;
            node.columns[place] = *pile;
        }
        if old.sums.ends.uncovered() == 0
            && node.sums.ends.uncovered() > 0
            && let Some(turned) =
                made.iter().map(|&id| piles[id].shape).find(|shape| shape.is_uncovered())
        {
            let (start, ends) = (self.nodes[ROOT].sums.ends, node.sums.ends);
            piles.evaluator.first_turn(start, ends, turned.face_down, &mut node.turn_score);
            node.turn = self.nodes.len() as u32;
        }
        node.score = self.score(&node);
        (node, made)
    }

    #[inline(always)]
    fn score(&self, node: &Node) -> i32 {
        let mut score = node.sums.score.0.wrapping_add(node.turn_score);
        score.add(STEP_WEIGHT, node.depth);
        self.piles.evaluator.table(node.sums.ends, &mut score);
        score
    }

    /// A position that is ready for a deal must not lose its records to one that keeps its space.
    fn bucket(&self, node: &Node) -> usize {
        if self.goal == Goal::Deal { node.empty() as usize } else { 0 }
    }

    #[inline(always)]
    fn add(&mut self, node: Node, priority: i32) -> NodeId {
        let id = self.nodes.len();
        let is_best = self.best.is_none_or(|best| node.score > self.nodes[best].score);
        if is_best && self.meets_goal(&node) {
            self.best = Some(id);
        }
        self.open.push(i64::from(priority) << 32 | i64::from(!(id as u32)));
        self.nodes.push(node);
        id
    }
}
