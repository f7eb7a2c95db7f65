//! The nodes that wait to be expanded. It is a tournament, which unlike a heap needs no guessed branch.

use std::array;

const WAYS: usize = 8;
const ROUNDS: usize = 3;
const NONE: i64 = i64::MIN;

/// A priority queue of nodes that are numbered in the order of their coming.
#[derive(Clone, Default)]
pub struct Queue {
    /// An entry has a priority in its upper half, and under it the complement of a node's number, so
    /// that the older of two equals goes first. Each round holds the winners of the round before.
    rounds: [Vec<[i64; WAYS]>; ROUNDS],
    /// The winners of the last round.
    finalists: Vec<i64>,
}

impl Queue {
    pub fn clear(&mut self) {
        self.rounds.iter_mut().for_each(Vec::clear);
        self.finalists.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, node: usize, priority: i32) {
        if node.is_multiple_of(WAYS * WAYS) {
            self.make_room(node);
        }
        let (entry, mut at) = (i64::from(priority) << 32 | i64::from(!(node as u32)), node);
        for round in &mut self.rounds {
            let known = &mut round[at / WAYS][at % WAYS];
            (*known, at) = (entry.max(*known), at / WAYS);
        }
        self.finalists[at] = entry.max(self.finalists[at]);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        let best = self.finalists.iter().copied().max().filter(|&best| best != NONE)?;
        let node = !best as u32 as usize;
        let (mut winner, mut at) = (NONE, node);
        for round in &mut self.rounds {
            let group = &mut round[at / WAYS];
            group[at % WAYS] = winner;
            let pairs: [i64; WAYS / 2] = array::from_fn(|at| group[2 * at].max(group[2 * at + 1]));
            (winner, at) = (pairs[0].max(pairs[1]).max(pairs[2].max(pairs[3])), at / WAYS);
        }
        self.finalists[at] = winner;
        Some(node)
    }

    #[inline(never)]
    fn make_room(&mut self, node: usize) {
        let mut last = node + WAYS * WAYS - 1;
        for round in &mut self.rounds {
            last /= WAYS;
            round.resize(last + 1, [NONE; WAYS]);
        }
        self.finalists.resize(last + 1, NONE);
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
        for node in 0..3000 {
            let priority = rng.random_range(-50..50);
            queue.push(node, priority);
            heap.push((priority, Reverse(node)));
            for _ in 0..if node == 2999 { 3001 } else { rng.random_range(0..2) } {
                assert_eq!(queue.pop(), heap.pop().map(|(_, Reverse(node))| node));
            }
        }
    }
}
