//! Time that leaves out the stretches for which the process was stopped, as by Ctrl-Z.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::threads::lock;

/// A process isn't told that it has been stopped, but it shows as a gap between two readings.
const LONGEST_GAP: Duration = Duration::from_millis(400);

/// Counts the time for which the process has been running. Clones are the same watch.
#[derive(Clone, Debug)]
pub struct Stopwatch(Arc<Mutex<(Instant, Duration)>>);

impl Stopwatch {
    /// For a caller that reads it many times a second.
    pub fn start() -> Self {
        Self(Arc::new(Mutex::new((Instant::now(), Duration::ZERO))))
    }

    /// For one that doesn't. A thread reads it for as long as it lives.
    pub fn unattended() -> std::io::Result<Self> {
        let watch = Self::start();
        let shared = Arc::downgrade(&watch.0);
        thread::Builder::new().spawn(move || {
            while shared.upgrade().map(|state| Self(state).elapsed()).is_some() {
                thread::sleep(LONGEST_GAP / 8);
            }
        })?;
        Ok(watch)
    }

    /// The time so far.
    pub fn elapsed(&self) -> Duration {
        let (last, counted) = &mut *lock(&self.0);
        let now = Instant::now();
        let gap = now - std::mem::replace(last, now);
        *counted += if gap <= LONGEST_GAP { gap } else { Duration::ZERO };
        *counted
    }
}
