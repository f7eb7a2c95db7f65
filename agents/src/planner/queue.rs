//! The nodes that wait to be expanded. It is a tournament, which unlike a heap needs no guessed branch.

use std::array;

use smart_default::SmartDefault;

const WAYS: usize = 8;
/// Enough for two million nodes.
const ROUNDS: usize = 7;

/// A node and its priority. They compare by that, and the older of two equals is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry(i64);

/// Less than any real one.
pub const NONE: Entry = Entry(i64::MIN);

impl Entry {
    #[inline(always)]
    pub fn new(node: usize, priority: i32) -> Self {
        Self(i64::from(priority) << 32 | i64::from(!(node as u32)))
    }

    #[inline(always)]
    pub fn node(self) -> Option<usize> {
        (self != NONE).then_some(!self.0 as u32 as usize)
    }

    #[inline(always)]
    pub fn greater(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

/// A priority queue of nodes that are numbered in the order of their coming.
#[derive(Clone, SmartDefault)]
pub struct Queue {
    /// Each round holds the winners of the round before.
    rounds: [Vec<[Entry; WAYS]>; ROUNDS],
    /// The rounds after the first two that are needed so far.
    more: usize,
    #[default(NONE)]
    winner: Entry,
}

impl Queue {
    pub fn clear(&mut self) {
        self.rounds[..2 + self.more].iter_mut().for_each(Vec::clear);
        (self.more, self.winner) = (0, NONE);
    }

    #[inline(always)]
    pub fn push(&mut self, node: usize, priority: i32) {
        if node.is_multiple_of(WAYS * WAYS) {
            self.make_room(node);
        }
        let entry = Entry::new(node, priority);
        self.along(node, |group, place| group[place] = entry.greater(group[place]));
        self.winner = entry.greater(self.winner);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        let node = self.winner.node()?;
        let mut winner = NONE;
        self.along(node, |group, place| {
            group[place] = winner;
            let pairs: [Entry; WAYS / 2] =
                array::from_fn(|at| group[2 * at].greater(group[2 * at + 1]));
            winner = pairs[0].greater(pairs[1]).greater(pairs[2].greater(pairs[3]));
        });
        self.winner = winner;
        Some(node)
    }

    /// Goes through a node's group in each round, with its place there.
    #[inline(always)]
    fn along(&mut self, mut at: usize, mut each: impl FnMut(&mut [Entry; WAYS], usize)) {
        let mut play = |round: &mut Vec<[Entry; WAYS]>| {
            each(&mut round[at / WAYS], at % WAYS);
            at /= WAYS;
        };
        let (first, later) = self.rounds.split_at_mut(2);
        first.iter_mut().for_each(&mut play);
        later.iter_mut().take(self.more).for_each(play);
    }

    #[inline(never)]
    fn make_room(&mut self, node: usize) {
        if node == WAYS.pow(2 + self.more as u32) {
            self.rounds[2 + self.more].push(array::from_fn(|at| [self.winner, NONE][at.min(1)]));
            self.more += 1;
        }
        let mut last = node + WAYS * WAYS - 1;
        for round in &mut self.rounds[..2 + self.more] {
            last /= WAYS;
            round.resize(last + 1, [NONE; WAYS]);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;

    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn it_pops_as_a_heap_does() {
        let (mut queue, mut heap) = (Queue::default(), BinaryHeap::new());
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        for node in 0..6000 {
            let priority = rng.random_range(-50..50);
            queue.push(node, priority);
            heap.push((priority, Reverse(node)));
            for _ in 0..if node == 5999 { 6001 } else { rng.random_range(0..2) } {
                assert_eq!(queue.pop(), heap.pop().map(|(_, Reverse(node))| node));
            }
        }
    }
}
