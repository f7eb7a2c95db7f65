//! The lines that a search has tried, and one game that walks among them.
//!
//! A position is stored as the move that led to it, which is forty times smaller than a game.

use spider_gym_env::{Game, Move, Undo};

/// No line is followed further, which bounds both a win's length and the walker's memory.
pub const LONGEST_LINE: usize = 999;

/// A position in the tree. They are numbered in the order in which they were added.
pub type Node = u32;
pub const ROOT: Node = 0;

#[derive(Clone, Copy)]
struct Branch {
    parent: Node,
    played: Move,
    depth: u16,
}

pub struct Tree {
    branches: Vec<Branch>,
    /// At the position last visited.
    pub game: Game,
    /// The way from the root to where `game` stands.
    path: Vec<(Node, Undo)>,
    /// The part of a walk that is still to be played, last step first.
    ahead: Vec<Node>,
}

impl Tree {
    pub const BYTES_PER_NODE: usize = size_of::<Branch>();
    /// What walking takes, however small the tree is.
    pub const FIXED_BYTES: usize = LONGEST_LINE * (size_of::<(Node, Undo)>() + size_of::<Node>());

    /// A tree with room for `nodes` positions besides its root.
    pub fn new(start: &Game, nodes: usize) -> Self {
        let mut branches = Vec::with_capacity(nodes + 1);
        branches.push(Branch { parent: ROOT, played: Move::Deal, depth: 0 });
        Self {
            branches,
            game: start.clone(),
            path: Vec::with_capacity(LONGEST_LINE),
            ahead: Vec::with_capacity(LONGEST_LINE),
        }
    }

    /// Forgets every line, and takes a new root.
    pub fn restart(&mut self, start: &Game) {
        self.branches.truncate(1);
        self.path.clear();
        self.game = start.clone();
    }

    pub fn len(&self) -> usize {
        self.branches.len()
    }

    /// How many moves lead to a position.
    pub fn depth(&self, node: Node) -> usize {
        self.branch(node).depth.into()
    }

    /// Adds the position after a legal move.
    pub fn add(&mut self, parent: Node, played: Move) -> Node {
        self.branches.push(Branch { parent, played, depth: self.branch(parent).depth + 1 });
        (self.len() - 1) as Node
    }

    /// The game at a position. The walk is short when the last one visited is a near relation.
    pub fn visit(&mut self, node: Node) -> &Game {
        let mut fork = node;
        while !self.is_on_path(fork) {
            self.ahead.push(fork);
            fork = self.branch(fork).parent;
        }
        let shared = self.depth(fork);
        if let Some((_, undo)) = self.path.drain(shared..).next() {
            self.game.undo(undo);
        }
        while let Some(next) = self.ahead.pop() {
            let undo = self.game.play(self.branch(next).played);
            self.path.push((next, undo.expect("the tree holds only legal moves")));
        }
        &self.game
    }

    /// The moves that lead to a position.
    pub fn line_to(&mut self, node: Node) -> Vec<Move> {
        self.visit(node);
        self.path.iter().map(|&(step, _)| self.branch(step).played).collect()
    }

    fn is_on_path(&self, node: Node) -> bool {
        node == ROOT || self.path.get(self.depth(node) - 1).is_some_and(|&(step, _)| step == node)
    }

    fn branch(&self, node: Node) -> Branch {
        self.branches[node as usize]
    }
}

/// The game after a legal move.
pub fn after(game: &Game, chosen: Move) -> Game {
    let mut next = game.clone();
    next.play(chosen).expect("a search tries only legal moves");
    next
}
