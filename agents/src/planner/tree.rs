//! Best-first search over what is face up. An uncovered card blocks its column until it is seen.
//!
//! Moves in different columns combine in countless ways, and few of those matter. So a position
//! is kept only if it is the best yet to hold one of the two piles that its last macro move made. That
//! also rules out repeats, with no table of positions.

use std::ops::Index;

use smart_default::SmartDefault;
use spider_gym_env::{COLUMNS, Card, Dealing, RANKS, Tableau, View};

use super::attempts::Attempts;
use super::macros::{MAX_MACROS, MacroMove, Macros, Splits};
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
    attempts: Attempts,
    open: Queue,
    /// See [`Evaluator::counts`].
    counts: [[i32; 16]; 3],
    #[default(Box::new([MacroMove::default(); MAX_MACROS]))]
    untried: Box<[MacroMove; MAX_MACROS]>,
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
        self.add(root, root.score);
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
            let is_listed = || self.macros(id, self.retracing_splits).contains(wanted);
            let plainly = wanted.is_plainly_listed(source, target, self.retracing_splits);
            debug_assert!(plainly.is_none_or(|plainly| plainly == is_listed()));
            if !self.piles.is_full() && plainly.unwrap_or_else(is_listed) {
                id = self.keep(id, wanted).unwrap_or(id);
            }
        }
        id
    }

    /// The macro moves that a path may make from a node.
    pub fn macros_from(&mut self, id: NodeId) -> Vec<MacroMove> {
        self.listed(&self.macros(id, self.retracing_splits))
    }

    fn listed(&mut self, macros: &Macros) -> Vec<MacroMove> {
        let count = macros.list(&mut self.untried);
        self.untried[..count].to_vec()
    }

    #[inline(always)]
    fn macros(&self, id: NodeId, splits: Splits) -> Macros {
        let node = &self.nodes[id];
        // A parked block can complete a run by accident.
        Macros::new(&self.piles, &node.columns, splits, node.runs < self.spare_runs)
    }

    /// Fills each empty column in the way that seems best at the time, so that there is a position
    /// to deal in however soon the search ends.
    pub fn fill(&mut self, mut id: NodeId) {
        while !self.meets_goal(&self.nodes[id]) {
            let node = self.nodes[id];
            let mut macros =
                self.listed(&Macros::new(&self.piles, &node.columns, Splits::ToFill, false));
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
            let best = self.best;
            for at in 0..self.list_untried(id) {
                self.visit(id, self.untried[at % MAX_MACROS], false);
            }
            self.work += 1;
            fruitless = if self.best == best { fruitless + 1 } else { 0 };
        }
    }

    /// Puts the macro moves that are worth a try from a node into `untried`, and counts them.
    #[inline(never)]
    fn list_untried(&mut self, id: NodeId) -> usize {
        let count = self.macros(id, self.splits).list(&mut self.untried);
        let bucket = self.bucket(&self.nodes[id]);
        self.attempts.sift(&mut self.untried[..count], &self.nodes[id], bucket)
    }

    /// The macro moves that lead to a node.
    pub fn path(&self, mut id: NodeId) -> Vec<MacroMove> {
        let mut path = Vec::with_capacity(self.nodes[id].depth.into());
        while id != ROOT {
            path.push(self.nodes[id].macro_move);
            id = self.nodes[id].parent as NodeId;
        }
        path.reverse();
        path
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
        self.visit(parent, macro_move, true)
    }

    /// Adds the node that a macro move leads to, if it sets a record or must be kept.
    #[inline(always)]
    fn visit(&mut self, parent: NodeId, macro_move: MacroMove, keep: bool) -> Option<NodeId> {
        let (piles, old) = (&mut self.piles, &self.nodes[parent]);
        let (from, to) = (macro_move.from(), macro_move.to());
        let before = [old.columns[from], old.columns[to]];
        let (mut made, mut runs, mut bonus) =
            (piles.after(before, macro_move.rank(), macro_move.swaps()), old.runs, 0);
        for pile in &mut made {
            if usize::from(piles[*pile].shape.block) == RANKS {
                *pile = piles[*pile].without(Card::KING);
                piles.evaluator.run(&mut bonus);
                runs += 1;
            }
            piles.refresh(*pile);
        }
        if runs > self.spare_runs {
            return None;
        }
        let [left, landed] = [&piles[made[0]], &piles[made[1]]];
        let mut sums =
            old.sums - piles[before[0]].sums - piles[before[1]].sums + left.sums + landed.sums;
        sums.score += bonus;
        let (mut turn, mut turn_score) = (old.turn, old.turn_score);
        if (old.sums.ends.uncovered() == 0) & (sums.ends.uncovered() > 0) {
            let turned = if left.shape.is_uncovered() { left } else { landed };
            let start = self.nodes[ROOT].sums.ends;
            piles.evaluator.first_turn(start, sums.ends, turned.shape.face_down, &mut turn_score);
            turn = self.nodes.len() as u32;
        }
        let (depth, columns, old_score) = (old.depth.saturating_add(1), old.columns, old.score);
        let mut node = Node {
            columns,
            sums,
            score: 0,
            turn_score,
            turn,
            parent: parent as u32,
            macro_move,
            depth,
            runs,
        };
        node.score = self.score(&node);

        let bucket = self.bucket(&node);
        let left = self.piles.sets_record(made[0], bucket, node.score);
        if !(left | self.piles.sets_record(made[1], bucket, node.score) | keep) {
            return None;
        }
        let (terms, mut priority) = (&self.piles.evaluator.terms, node.score);
        priority.add(terms.order_step, depth);
        priority.add(terms.order_empty, node.empty());
        priority.add(terms.order_turn, sums.ends.uncovered());
        priority.add(terms.order_gain, node.score > old_score);
        priority.add(terms.order_known, !left);
        let id = self.add(node, priority);
        // Only now, since a node that is indexed can't stay in registers.
        (self.nodes[id].columns[from], self.nodes[id].columns[to]) = made.into();
        Some(id)
    }

    #[inline(always)]
    fn score(&self, node: &Node) -> i32 {
        let (ends, [empty, loose, turns]) = (node.sums.ends, &self.counts);
        let counts = empty[ends.empty() as usize]
            + loose[ends.loose() as usize]
            + turns[ends.uncovered() as usize];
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

    #[inline(always)]
    fn add(&mut self, node: Node, priority: i32) -> NodeId {
        let id = self.nodes.len();
        let is_best = self.best.is_none_or(|best| node.score > self.nodes[best].score);
        if is_best && self.meets_goal(&node) {
            self.best = Some(id);
        }
        self.open.push(id, priority);
        self.nodes.push(node);
        id
    }
}
