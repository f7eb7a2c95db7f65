//! The order in which searches are tried, and how threads share them.
//!
//! Attempts are numbered, and owe nothing to one another. The verdict is that of the lowest number
//! that reaches one, so it doesn't depend on which thread was quicker.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc;

use spider_gym_env::Game;
use spider_gym_io::for_each_on;

use crate::Verdict;
use crate::clock::Clock;
use crate::proof::prove;
use crate::sweep::{Ending, Sweep};

const NARROWEST: usize = 256;
/// Beyond this, a sweep could not number its leads in 32 bits.
const MOST_DOUBLINGS: u32 = 19;
/// Another style at the same width is as likely to win as a wider sweep, for half the time.
const SWEEPS_PER_WIDTH: u32 = 3;

/// Each thread has `memory` bytes.
pub fn first_verdict(game: &Game, memory: usize, threads: usize, clock: &Clock<'_>) -> Verdict {
    let fits = |times: &u32| Sweep { width: NARROWEST << times, round: 0 }.bytes(game) <= memory;
    let Some(doublings) = (0..=MOST_DOUBLINGS).take_while(fits).last() else {
        return Verdict::Unknown;
    };
    let attempt = |number: u32, clock: &Clock<'_>| {
        // A proof holds more positions than the widest sweep can, so it has one turn after that.
        if number == (doublings + 1) * SWEEPS_PER_WIDTH {
            return Some(prove(game, memory, clock)).filter(|end| *end != Verdict::Unknown);
        }
        let width = NARROWEST << doublings.min(number / SWEEPS_PER_WIDTH);
        match (Sweep { width, round: number }).run(game, clock) {
            Ending::Won(line) => Some(Verdict::Won(line)),
            Ending::TooNarrow | Ending::OutOfTime => None,
            Ending::DeadEnd => Some(prove(game, memory, clock)),
        }
    };

    // The lowest number that has reached a verdict.
    let settled = AtomicU32::new(u32::MAX);
    let due = (0..).map(|number| (number, clock.of_attempt(number, &settled)));
    let (found, verdicts) = mpsc::channel();
    for_each_on(threads, due.take_while(|(_, clock)| !clock.is_over()), |(number, clock)| {
        if let Some(verdict) = attempt(number, &clock) {
            settled.fetch_min(number, Ordering::Relaxed);
            let _ = found.send((number, verdict));
        }
    });
    let earliest = verdicts.try_iter().min_by_key(|&(number, _)| number);
    earliest.map_or(Verdict::Unknown, |(_, verdict)| verdict)
}
