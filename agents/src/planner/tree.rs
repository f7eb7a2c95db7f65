//! Best-first search over what is face up. An uncovered card blocks its column until it is seen.
//!
//! Moves in different columns combine in countless ways, and few of those matter. So a position
//! is kept only if it is the best yet to hold one of the two piles that its last macro move made. That
//! also rules out repeats, with no table of positions.

use std::ops::Index;

use smart_default::SmartDefault;
use spider_gym_env::{COLUMNS, Dealing, RANKS, Tableau, View};

use super::attempts::Attempts;
use super::macro_move::{MacroMove, Splits};
use super::macros::{MAX_MACROS, Macros};
use super::piles::{PileId, Piles, Sums};
use super::queue::Queue;
use crate::hand_made::{Accumulator, Evaluator, Terms};

/// Of two paths to equal positions, the shorter wins.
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

/// Where a search may split a block, though that joins nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FreeSplits {
    /// Nowhere.
    Never,
    /// Along the paths that it retraces, which include a candidate's neighbours.
    Retracing,
    /// Anywhere.
    Always,
}

pub type NodeId = usize;
pub const ROOT: NodeId = 0;

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub columns: [PileId; COLUMNS],
    pub sums: Sums,
    /// With any bias.
    pub score: i32,
    /// The part of the score that comes from the first turn.
    turn_score: i32,
    /// The node on the way here in which the first card turned, or else the root.
    turn: u32,
    parent: u32,
    pub macro_move: MacroMove,
    pub depth: u16,
    pub runs: u8,
    /// Whether it set the record of the pile that its macro move left behind.
    left_record: bool,
}

impl Node {
    pub fn turn(&self) -> Option<NodeId> {
        Some(self.turn as NodeId).filter(|&turn| turn != ROOT)
    }

    pub fn hand_made_score(&self) -> i32 {
        self.score.wrapping_sub(self.sums.bias.0)
    }

    fn empty(&self) -> i32 {
        self.sums.ends.empty()
    }
}

#[derive(Clone, SmartDefault)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub goal: Goal,
    /// For the macro moves that it grows by, and for those that it retraces.
    splits: Splits,
    retracing_splits: Splits,
    /// The best node that meets the goal.
    pub best: Option<NodeId>,
    /// Nodes expanded in all searches so far.
    pub work: u64,
    pub piles: Piles,
    #[default(bytemuck::zeroed_box())]
    macros: Box<Macros>,
    attempts: Attempts,
    open: Queue,
    /// See [`Evaluator::counts`].
    counts: [[i32; 16]; 4],
    #[default(Box::new([MacroMove::default(); MAX_MACROS]))]
    untried: Box<[MacroMove; MAX_MACROS]>,
    /// The two piles that each of those makes.
    #[default(Box::new([[PileId(0); 2]; MAX_MACROS]))]
    made: Box<[[PileId; 2]; MAX_MACROS]>,
    must_fill: bool,
    /// The runs that may leave: strict dealing needs a card for each column.
    spare_runs: u8,
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Tree {
    /// Forgets its piles, and values the next ones so.
    pub fn clear(&mut self, evaluator: Evaluator, goal: Goal) {
        (self.goal, self.counts) = (goal, evaluator.counts());
        self.piles.restart(evaluator);
        self.nodes.clear();
    }

    /// Starts a search from a view.
    pub fn plant(&mut self, view: &View, terms: Terms, goal: Goal, free: FreeSplits) {
        self.clear(Evaluator::new(terms, view), goal);
        self.start(view, free);
    }

    /// The same with the goal and the piles that it has.
    pub fn start(&mut self, view: &View, free: FreeSplits) {
        let tableau = view.tableau();
        self.splits = match self.goal {
            _ if free == FreeSplits::Always => Splits::Any,
            Goal::Improve => Splits::ToJoin,
            Goal::Deal => Splits::ToFill,
            Goal::Escape => Splits::Any,
        };
        self.retracing_splits = if free == FreeSplits::Never { self.splits } else { Splits::Any };
        self.must_fill = view.dealing() == Dealing::Strict && view.deals_left() > 0;
        self.spare_runs = match self.must_fill {
            true => (tableau.card_count().saturating_sub(COLUMNS) / RANKS) as u8,
            false => u8::MAX,
        };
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
        // A pile's first record always keeps its node, so no other pile has one.
        let made =
            |node: &Node| [node.macro_move.from(), node.macro_move.to()].map(|at| node.columns[at]);
        let first = self.nodes.first().into_iter().flat_map(|root| root.columns);
        first.for_each(|id| self.piles.forget_records(id));
        self.nodes.iter().flat_map(made).for_each(|id| self.piles.forget_records(id));
        self.nodes.clear();
        self.open.clear();
        self.attempts.forget();
        self.best = None;
        let root = Node { macro_move: MacroMove::default(), score: self.score(&node), ..node };
        for id in root.columns {
            self.piles.sets_record(id, self.bucket(&root), root.score);
        }
        self.nodes.push(root);
        self.open_node(ROOT, root.score);
    }

    /// Adds the nodes along a path from the root, and returns the last.
    pub fn follow(&mut self, path: &[MacroMove]) -> NodeId {
        path.iter().fold(ROOT, |id, &macro_move| self.keep(id, macro_move).unwrap_or(id))
    }

    /// Adds the nodes along a path that was found from elsewhere, less the macro moves that don't fit.
    /// It returns the last.
    pub fn retrace(&mut self, mut id: NodeId, path: &[MacroMove]) -> NodeId {
        for &wanted in path {
            let [source, target] =
                [wanted.from(), wanted.to()].map(|at| &self.piles[self.nodes[id].columns[at]]);
            let plainly = wanted.is_plainly_listed(source, target, self.retracing_splits);
            let mut is_listed = || self.macros_at(id, self.retracing_splits).contains(wanted);
            debug_assert!(plainly.is_none_or(|plainly| plainly == is_listed()));
            if plainly.unwrap_or_else(is_listed) && !self.piles.is_full() {
                id = self.keep(id, wanted).unwrap_or(id);
            }
        }
        id
    }

    /// The macro moves that a path may make from a node.
    pub fn macros_from(&mut self, id: NodeId) -> Vec<MacroMove> {
        self.macros_at(id, self.retracing_splits).list()
    }

    #[inline(always)]
    fn macros_at(&mut self, id: NodeId, splits: Splits) -> &mut Macros {
        let node = &self.nodes[id];
        // A parked block can complete a run by accident.
        self.macros.find(&self.piles, node, splits, node.runs < self.spare_runs);
        &mut self.macros
    }

    /// Fills each empty column in the way that seems best at the time, so that there is a position
    /// to deal in however soon the search ends.
    pub fn fill(&mut self, mut id: NodeId) {
        while !self.meets_goal(&self.nodes[id]) {
            let node = self.nodes[id];
            self.macros.find(&self.piles, &node, Splits::ToFill, false);
            let mut macros = self.macros.list();
            macros.retain(|macro_move| self.piles[node.columns[macro_move.to()]].is_empty());
            let children: Vec<_> =
                macros.iter().flat_map(|&macro_move| self.keep(id, macro_move)).collect();
            let fuller =
                children.into_iter().filter(|&child| self.nodes[child].empty() < node.empty());
            let Some(best) = fuller.max_by_key(|&child| self.nodes[child].score) else { return };
            id = best;
        }
    }

    /// Searches until `patience` nodes in a row have led to nothing better.
    pub fn grow(&mut self, patience: usize) {
        let mut fruitless = 0;
        while fruitless < patience
            && self.nodes.len() < MAX_NODES
            && !self.piles.is_full()
            && let Some(id) = self.open.pop()
        {
            let (best, node, first_child) = (self.best, self.nodes[id], self.nodes.len());
            let count = self.list_untried(id);
            self.look_up(&node, count);
            for at in 0..count {
                self.visit(
                    (id, &node),
                    self.untried[at % MAX_MACROS],
                    self.made[at % MAX_MACROS],
                    false,
                );
            }
            (first_child..self.nodes.len()).for_each(|child| self.open_child(child, node.score));
            self.work += 1;
            fruitless = if self.best == best { fruitless + 1 } else { 0 };
        }
    }

    /// Puts the macro moves that are worth a try from a node into `untried`, and counts them.
    #[inline(never)]
    fn list_untried(&mut self, id: NodeId) -> usize {
        self.macros_at(id, self.splits);
        let bucket = self.bucket(&self.nodes[id]);
        self.attempts.sift(&mut self.macros, &self.nodes[id], bucket, &mut self.untried)
    }

    /// Finds the piles that the first few of `untried` make. In a loop of their own, the lookups overlap.
    #[inline(never)]
    fn look_up(&mut self, node: &Node, count: usize) {
        for (made, &macro_move) in self.made.iter_mut().zip(&self.untried[..count]) {
            *made = self.piles.after(&node.columns, macro_move);
        }
    }

    /// The macro moves that lead to a node.
    pub fn path(&self, id: NodeId) -> Vec<MacroMove> {
        // It is often extended.
        let mut path = Vec::with_capacity(usize::from(self.nodes[id].depth) + 8);
        self.add_path(id, &mut path);
        path
    }

    /// Puts them at the end of a list.
    pub fn add_path(&self, mut id: NodeId, path: &mut Vec<MacroMove>) {
        let start = path.len();
        while id != ROOT {
            path.push(self.nodes[id].macro_move);
            id = self.nodes[id].parent as NodeId;
        }
        path[start..].reverse();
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

    /// Adds the node that a macro move leads to, unless too many runs would leave.
    #[inline(never)]
    fn keep(&mut self, parent: NodeId, macro_move: MacroMove) -> Option<NodeId> {
        let (id, old) = (self.nodes.len(), self.nodes[parent]);
        let made = self.piles.after(&old.columns, macro_move);
        self.visit((parent, &old), macro_move, made, true);
        (id < self.nodes.len()).then(|| self.open_child(id, old.score)).map(|()| id)
    }

    /// Stores the node that a macro move leads to, if it sets a record or must be kept.
    #[inline(always)]
    fn visit(
        &mut self,
        (parent, old): (NodeId, &Node),
        macro_move: MacroMove,
        mut made: [PileId; 2],
        keep: bool,
    ) {
        let (from, to) = (macro_move.from(), macro_move.to());
        let before = [old.columns[from], old.columns[to]];
        let (mut runs, mut bonus) = (old.runs, 0);
        if self.piles[made[0]].is_unfinished | self.piles[made[1]].is_unfinished {
            let new_runs;
            (made, new_runs, bonus) = self.piles.finish(made);
            runs += new_runs;
            if runs > self.spare_runs {
                return;
            }
        }
        let (piles, id) = (&self.piles, self.nodes.len());
        let [left, landed] = [&piles[made[0]], &piles[made[1]]];
        let mut sums =
            old.sums - piles[before[0]].sums - piles[before[1]].sums + left.sums + landed.sums;
        sums.score += bonus;
        let (mut turn, mut turn_score) = (old.turn, old.turn_score);
        if (old.sums.ends.uncovered() == 0) & (sums.ends.uncovered() > 0) {
            let turned = if left.shape.is_uncovered() { left } else { landed };
            let start = self.nodes[ROOT].sums.ends;
            piles.evaluator.first_turn(start, sums.ends, turned.shape.face_down, &mut turn_score);
            turn = id as u32;
        }
        let (depth, parent) = (old.depth.saturating_add(1), parent as u32);
        let mut node = Node { sums, turn_score, turn, parent, macro_move, depth, runs, ..*old };
        node.score = self.score(&node);

        let bucket = self.bucket(&node);
        node.left_record = self.piles.sets_record(made[0], bucket, node.score);
        let is_kept = node.left_record | self.piles.sets_record(made[1], bucket, node.score) | keep;
        // It is stored and taken back, since a branch on that would often be guessed wrong.
        self.nodes.push(node);
        // Only now, since a node that is indexed can't stay in registers.
        (self.nodes[id].columns[from], self.nodes[id].columns[to]) = made.into();
        self.nodes.truncate(id + usize::from(is_kept));
    }

    #[inline(always)]
    fn open_child(&mut self, id: NodeId, parent_score: i32) {
        let (terms, node) = (&self.piles.evaluator.terms, &self.nodes[id]);
        let mut priority = node.score;
        priority.add(terms.order_step, node.depth);
        priority.add(terms.order_empty, node.empty());
        priority.add(terms.order_turn, node.sums.ends.uncovered());
        priority.add(terms.order_gain, node.score > parent_score);
        priority.add(terms.order_known, !node.left_record);
        self.open_node(id, priority);
    }

    #[inline(always)]
    fn score(&self, node: &Node) -> i32 {
        let (ends, [empty, loose, turns @ ..]) = (node.sums.ends, &self.counts);
        let counts = empty[ends.empty() as usize]
            + loose[ends.loose() as usize]
            + turns[usize::from(ends.empty() > 0)][ends.uncovered() as usize];
        let piles = node.sums.score + node.sums.bias;
        let mut score = piles.0.wrapping_add(node.turn_score).wrapping_add(counts);
        score.add(STEP_WEIGHT, node.depth);
        self.piles.evaluator.meetings(ends, &mut score);
        score
    }

    /// A position that is ready for a deal must not lose its records to one that keeps its space.
    fn bucket(&self, node: &Node) -> usize {
        if self.goal == Goal::Deal { node.empty() as usize } else { 0 }
    }

    /// Queues a stored node, and makes it the best if it is.
    #[inline(always)]
    fn open_node(&mut self, id: NodeId, priority: i32) {
        let node = &self.nodes[id];
        let is_best = self.best.is_none_or(|best| node.score > self.nodes[best].score);
        if is_best && self.meets_goal(node) {
            self.best = Some(id);
        }
        self.open.push(id, priority);
    }
}
