//! When a search has to end.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Duration;

#[cfg(target_os = "unknown")]
use browser::Stopwatch;
#[cfg(not(target_os = "unknown"))]
use spider_gym_io::Stopwatch;

/// Reading the time costs as much as looking at a position, so it is read once in this many.
const POSITIONS_PER_READING: usize = 256;

#[derive(Clone)]
pub struct Clock<'a> {
    watch: Stopwatch,
    limit: Duration,
    stop: &'a AtomicBool,
    /// The number of this attempt, and the lowest that has reached a verdict.
    attempt: Option<(u32, &'a AtomicU32)>,
}

impl<'a> Clock<'a> {
    pub fn start(limit: Duration, stop: &'a AtomicBool) -> Self {
        Self { watch: Stopwatch::start(), limit, stop, attempt: None }
    }

    /// A clock that also runs out once an earlier attempt has `settled` the game.
    pub fn of_attempt(&self, number: u32, settled: &'a AtomicU32) -> Self {
        Self { attempt: Some((number, settled)), ..self.clone() }
    }

    /// Whether a loop that has visited this many positions must end.
    pub fn has_run_out(&self, visited: usize) -> bool {
        visited.is_multiple_of(POSITIONS_PER_READING) && self.is_over()
    }

    pub fn is_over(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
            || self
                .attempt
                .is_some_and(|(number, settled)| settled.load(Ordering::Relaxed) < number)
            || self.watch.elapsed() >= self.limit
    }
}

/// Bare WebAssembly has no clock, so its host must supply one.
#[cfg(target_os = "unknown")]
mod browser {
    use std::time::Duration;

    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn milliseconds() -> f64;
    }

    #[derive(Clone)]
    pub struct Stopwatch(f64);

    impl Stopwatch {
        pub fn start() -> Self {
            Self(milliseconds())
        }

        pub fn elapsed(&self) -> Duration {
            Duration::from_secs_f64((milliseconds() - self.0).max(0.0) / 1000.0)
        }
    }
}
