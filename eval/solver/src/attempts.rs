//! The order in which searches are tried, and how threads share them.
//!
//! Attempts are numbered, and owe nothing to one another. The verdict is that of the lowest number
//! that reaches one, so it doesn't depend on which thread was quicker.

use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use spider_gym_env::Game;

use crate::Verdict;
use crate::clock::Clock;
use crate::proof::prove;
use crate::sweep::{Ending, Sweep};

const NARROWEST: usize = 256;
/// Beyond this, a sweep could not number its leads in 32 bits.
const MOST_DOUBLINGS: u32 = 19;
/// Another style at the same width is as likely to win as a wider sweep, for half the time.
const SWEEPS_PER_WIDTH: u32 = 3;

pub struct Attempts<'a> {
    game: &'a Game,
    clock: Clock<'a>,
    /// For each thread.
    memory: usize,
    /// How often the width can double in that memory.
    doublings: u32,
    next: AtomicU32,
    /// The lowest number that has reached a verdict.
    settled: AtomicU32,
}

impl<'a> Attempts<'a> {
    /// `None` if no sweep fits in the memory.
    pub fn new(game: &'a Game, memory: usize, clock: Clock<'a>) -> Option<Self> {
        let fits =
            |times: &u32| Sweep { width: NARROWEST << times, round: 0 }.bytes(game) <= memory;
        let doublings = (0..=MOST_DOUBLINGS).take_while(fits).last()?;
        Some(Self { game, clock, memory, doublings, next: 0.into(), settled: u32::MAX.into() })
    }

    pub fn run(&self, threads: usize) -> Verdict {
        let earliest = thread::scope(|scope| {
            // If the system allows fewer threads, the verdict is the same.
            let start = |_| thread::Builder::new().spawn_scoped(scope, || self.work()).ok();
            let others: Vec<_> = (1..threads).filter_map(start).collect();
            let own = self.work();
            let others = others.into_iter().map(|other| other.join().expect("no search panics"));
            others.chain([own]).flatten().min_by_key(|&(number, _)| number)
        });
        earliest.map_or(Verdict::Unknown, |(_, verdict)| verdict)
    }

    fn work(&self) -> Option<(u32, Verdict)> {
        loop {
            let number = self.next.fetch_add(1, Ordering::Relaxed);
            let clock = self.clock.of_attempt(number, &self.settled);
            if clock.is_over() {
                return None;
            }
            if let Some(verdict) = self.attempt(number, &clock) {
                self.settled.fetch_min(number, Ordering::Relaxed);
                return Some((number, verdict));
            }
        }
    }

    fn attempt(&self, number: u32, clock: &Clock<'_>) -> Option<Verdict> {
        // A proof holds more positions than the widest sweep can, so it has one turn after that.
        if number == (self.doublings + 1) * SWEEPS_PER_WIDTH {
            return Some(prove(self.game, self.memory, clock))
                .filter(|end| *end != Verdict::Unknown);
        }
        let width = NARROWEST << self.doublings.min(number / SWEEPS_PER_WIDTH);
        match (Sweep { width, round: number }).run(self.game, clock) {
            Ending::Won(line) => Some(Verdict::Won(line)),
            Ending::TooNarrow | Ending::OutOfTime => None,
            Ending::DeadEnd => Some(prove(self.game, self.memory, clock)),
        }
    }
}
