//! The solver's limits, and the order in which it tries its searches.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use smart_default::SmartDefault;
use spider_gym_env::{Game, Move};

use crate::clock::Clock;
use crate::detours::without_detours;
use crate::proof::prove;
use crate::sweep::{Ending, Sweep};
use crate::tree::Tree;

const NARROWEST: usize = 256;
/// A wider sweep could not number its leads in 32 bits.
const WIDEST: usize = 1 << 27;
/// What any search takes besides its tables: the tree's walker, a few lines and a position.
pub const OVERHEAD: usize = Tree::FIXED_BYTES + (32 << 10);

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
/// [`solve`](Self::solve), which runs on the caller's thread.
#[derive(Clone, Debug, SmartDefault)]
#[non_exhaustive]
pub struct Solver {
    /// Ten seconds by default.
    #[default(Duration::from_secs(10))]
    pub time_limit: Duration,
    /// The most bytes to allocate: 1 GiB by default. Below 1 MiB there may be no room to search.
    #[default(1 << 30)]
    pub memory: usize,
    /// Set this to end early.
    pub stop: Arc<AtomicBool>,
}

impl Solver {
    /// Searches on from where the game stands, by its own dealing rule.
    ///
    /// The clock only cuts the search off: with the same memory, any verdict but
    /// [`Unknown`](Verdict::Unknown) is the same every time, move for move.
    pub fn solve(&self, game: &Game) -> Verdict {
        let clock = Clock::start(self.time_limit, &self.stop);
        let memory = self.memory.saturating_sub(OVERHEAD);
        let fits = |sweep: Sweep| sweep.width <= WIDEST && sweep.bytes(game) <= memory;
        let mut sweep = Sweep { width: NARROWEST, round: 0 };
        if !fits(sweep) {
            return Verdict::Unknown;
        }
        loop {
            let wider = Sweep { width: 2 * sweep.width, ..sweep };
            match sweep.run(game, &clock) {
                Ending::Won(line) => return Verdict::Won(without_detours(game, line)),
                Ending::OutOfTime => return Verdict::Unknown,
                Ending::TooNarrow if fits(wider) => sweep = wider,
                // The next round tries another style, in the same room.
                Ending::TooNarrow => {}
                Ending::DeadEnd => return prove(game, memory, &clock),
            }
            sweep.round = sweep.round.wrapping_add(1);
        }
    }
}
