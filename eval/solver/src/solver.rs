//! The solver's limits and verdicts.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use smart_default::SmartDefault;
use spider_gym_env::{Game, Move};

use crate::attempts::first_verdict;
use crate::clock::Clock;
use crate::detours::without_detours;
use crate::tree::Tree;

/// What any search takes besides its tables: its trees' walkers, a few lines and a position.
pub const OVERHEAD: usize = 2 * Tree::FIXED_BYTES + (32 << 10);

/// Whether a game can be won. It prints as `won`, `unwinnable` or `unknown`.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    /// It can, by these moves, which are fewer than 1,000.
    Won(Vec<Move>),
    /// It can't: every position that it can reach has been visited.
    Unwinnable,
    /// The search ran out of time or memory, or was stopped.
    Unknown,
}

/// Looks for a win with every card in view. The limits hold for each call of
/// [`solve`](Self::solve).
#[derive(Clone, Debug, SmartDefault)]
#[non_exhaustive]
pub struct Solver {
    /// Ten seconds by default.
    #[default(Duration::from_secs(10))]
    pub time_limit: Duration,
    /// The most bytes to allocate: 1 GiB by default. Below 1 MiB there may be no room to search.
    #[default(1 << 30)]
    pub memory: usize,
    /// How many threads search at once, each in its share of the memory. By default only the
    /// caller's does.
    #[default(NonZeroUsize::MIN)]
    pub threads: NonZeroUsize,
    /// Set this to end early.
    pub stop: Arc<AtomicBool>,
}

impl Solver {
    /// Searches on from where the game stands, by its own dealing rule.
    ///
    /// The clock only cuts the search off: with the same memory for each thread, any verdict
    /// that comes before the time limit is the same every time, move for move.
    pub fn solve(&self, game: &Game) -> Verdict {
        let clock = Clock::start(self.time_limit, &self.stop);
        let threads = self.threads.get();
        let memory = (self.memory / threads).saturating_sub(OVERHEAD);
        match first_verdict(game, memory, threads, &clock) {
            Verdict::Won(line) => Verdict::Won(without_detours(game, line)),
            other => other,
        }
    }
}
