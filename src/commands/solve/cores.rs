//! Gives each easy deal a thread, and a hard deal all of them.

use std::num::NonZeroUsize;
use std::sync::RwLock;
use std::time::Duration;

use spider_gym_env::Game;
use spider_gym_io::Stopwatch;
use spider_gym_solver::{Solver, Verdict};

/// A deal is hard once it has had this share of its time on one thread, or a second.
const EASY_SHARE: f64 = 0.1;

pub struct Cores {
    /// The first try, unless there is only one thread or one deal.
    easy: Option<Solver>,
    hard: Solver,
    /// Easy deals share it. A hard one waits for them, and then has it alone.
    turn: RwLock<()>,
    watch: Stopwatch,
}

impl Cores {
    /// `whole` has all the threads and all the memory.
    pub fn new(whole: Solver, deals: u128) -> std::io::Result<Self> {
        let (mut easy, mut hard) = (whole.clone(), whole);
        let is_shared = deals > 1 && hard.threads.get() > 1;
        if is_shared {
            easy.threads = NonZeroUsize::MIN;
            easy.memory /= hard.threads.get();
            easy.time_limit = hard.time_limit.mul_f64(EASY_SHARE).min(Duration::from_secs(1));
            hard.time_limit -= easy.time_limit;
        }
        let (turn, watch) = (RwLock::default(), Stopwatch::unattended()?);
        Ok(Self { easy: is_shared.then_some(easy), hard, turn, watch })
    }

    /// The time leaves out the wait for a turn.
    pub fn solve(&self, game: &Game) -> (Verdict, Duration) {
        let mut spent = Duration::ZERO;
        let mut timed = |solver: &Solver| {
            let started = self.watch.elapsed();
            let verdict = solver.solve(game);
            spent += self.watch.elapsed() - started;
            verdict
        };
        let mut verdict = self.easy.as_ref().map_or(Verdict::Unknown, |easy| {
            let _shared = self.turn.read();
            timed(easy)
        });
        if verdict == Verdict::Unknown {
            let _alone = self.turn.write();
            verdict = timed(&self.hard);
        }
        (verdict, spent)
    }
}
