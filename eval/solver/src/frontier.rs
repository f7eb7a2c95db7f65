//! The positions that wait to be visited, and whose turn it is.
//!
//! The cheapest goes first. But a good position has thousands of cousins that differ only by
//! shuffling, so each family pays a toll that grows with the visits that it has had.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use derive_where::derive_where;
use spider_gym_env::Move;

use crate::evaluation::Appraisal;
use crate::tree::Node;

/// A position that is in the tree, or one move from it.
#[derive(Clone, Copy)]
pub struct Lead {
    pub node: Node,
    pub step: Option<Move>,
}

/// Ordered by its cost alone, which includes the toll.
#[derive_where(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    cost: Reverse<i32>,
    #[derive_where(skip)]
    lead: Lead,
    /// As it was when this lead last came up.
    #[derive_where(skip)]
    toll: i32,
    #[derive_where(skip)]
    family: u32,
}

pub struct Frontier {
    waiting: BinaryHeap<Waiting>,
    /// By family. Two that share a place just share a toll.
    visits: Vec<u32>,
    /// What a family pays each time its visits double.
    toll: i32,
}

impl Frontier {
    pub const BYTES_PER_LEAD: usize = size_of::<Waiting>() + size_of::<u32>();

    pub fn new(leads: usize, toll: i32) -> Self {
        Self { waiting: BinaryHeap::with_capacity(leads), visits: vec![0; leads], toll }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.waiting.len() == self.visits.len()
    }

    pub fn clear(&mut self) {
        self.waiting.clear();
        self.visits.fill(0);
    }

    pub fn push(&mut self, lead: Lead, appraisal: Appraisal) {
        let family = appraisal.family as u32 % self.visits.len() as u32;
        let toll = self.toll * doublings(self.visits[family as usize]);
        self.waiting.push(Waiting { lead, cost: Reverse(appraisal.cost + toll), toll, family });
    }

    pub fn pop(&mut self) -> Option<Lead> {
        loop {
            let mut first = self.waiting.peek_mut()?;
            let visits = &mut self.visits[first.family as usize];
            let due = self.toll * doublings(*visits);
            if due == first.toll {
                *visits += 1;
                return Some(PeekMut::pop(first).lead);
            }
            first.cost.0 += due - first.toll;
            first.toll = due;
        }
    }
}

/// The toll rises only with these, so that a lead is seldom sent back to wait.
fn doublings(visits: u32) -> i32 {
    (visits + 1).ilog2() as i32
}
