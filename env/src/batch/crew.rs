//! Threads for jobs that last microseconds.
//!
//! A step of 1,024 games is over sooner than a sleeping thread wakes, so a general pool makes it
//! slower. Here the caller works too, helpers spin for a while between jobs, and each thread gets
//! nearly the same items every time, which keeps its games in its own cache.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};
use std::{hint, io, ptr};

/// How long a helper waits for the next job before it sleeps.
const PATIENCE: Duration = Duration::from_micros(500);

/// One thread's part of a job. It lives on the caller's stack.
struct Part<'a> {
    work: &'a mut (dyn FnMut() + Send),
    /// When the work ended, unless it panicked.
    finished: Option<Instant>,
}

/// Where the caller leaves a part for one helper. No two share a cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Desk {
    /// Whoever swaps the pointer out does the work.
    offer: AtomicPtr<Part<'static>>,
    done: AtomicBool,
    dismissed: AtomicBool,
}

#[derive(Debug)]
struct Helper {
    desk: Arc<Desk>,
    thread: Thread,
    /// How many items it gets.
    share: usize,
    /// How much more often it has finished early than late, since its share last changed.
    lead: i32,
}

impl Helper {
    /// Cores differ in speed, so shares drift until all threads finish together. An item that
    /// changes hands misses the cache, so one job alone changes nothing.
    fn balance(&mut self, was_early: bool) {
        self.lead += if was_early { 1 } else { -1 };
        if self.lead.abs() == 6 {
            let step = self.share / 64 + 1;
            self.share =
                if was_early { self.share + step } else { self.share.saturating_sub(step) };
            self.lead = 0;
        }
    }
}

/// The caller's thread and its helpers.
#[derive(Debug, Default)]
pub struct Crew {
    helpers: Vec<Helper>,
}

impl Crew {
    pub fn new(threads: usize, items: usize) -> io::Result<Self> {
        let hire = |_| {
            let desk = Arc::new(Desk::default());
            let theirs = Arc::clone(&desk);
            let handle = thread::Builder::new().spawn(move || theirs.serve())?;
            Ok(Helper { desk, thread: handle.thread().clone(), share: items / threads, lead: 0 })
        };
        Ok(Self { helpers: (1..threads).map(hire).collect::<io::Result<_>>()? })
    }

    /// Shares out `items`, asks `next_part` for the work on each share in turn, and returns when
    /// all is done.
    pub fn run<W: FnMut() + Send>(&mut self, items: usize, mut next_part: impl FnMut(usize) -> W) {
        if self.helpers.is_empty() {
            return next_part(items)();
        }
        share_out(&mut self.helpers, items, &mut next_part);
    }
}

/// Returns when the caller's own part ended. Recursion keeps each part on the stack,
/// so nothing is allocated.
fn share_out<W: FnMut() + Send>(
    helpers: &mut [Helper],
    items: usize,
    next_part: &mut impl FnMut(usize) -> W,
) -> Instant {
    let Some((helper, others)) = helpers.split_first_mut() else {
        next_part(items)();
        return Instant::now();
    };
    helper.share = helper.share.min(items);
    let share = helper.share;
    let mut work = next_part(share);
    let mut part = Part { work: &mut work, finished: None };
    helper.desk.done.store(false, Relaxed);
    helper.desk.offer.store((&raw mut part).cast(), Release);
    helper.thread.unpark();

    // The helper may hold the part, so not even a panic may leave before it is done.
    let rest =
        panic::catch_unwind(AssertUnwindSafe(|| share_out(others, items - share, next_part)));
    // A helper that is asleep, or was lost in a fork, doesn't hold the job up.
    let absent = helper.desk.take_offer();
    let mut spins = 0u32;
    while !helper.desk.done.load(Acquire) {
        spins = spins.saturating_add(1);
        if spins < 4096 { hint::spin_loop() } else { thread::yield_now() }
    }
    let caller_finished = rest.unwrap_or_else(|cause| panic::resume_unwind(cause));
    let finished = part.finished.expect("a thread of the batch panicked");

    if !absent {
        helper.balance(finished < caller_finished);
    }
    caller_finished
}

impl Desk {
    fn serve(&self) {
        let mut idle_since = Instant::now();
        while !self.dismissed.load(Relaxed) {
            if self.take_offer() {
                idle_since = Instant::now();
            } else if idle_since.elapsed() < PATIENCE {
                hint::spin_loop();
            } else {
                thread::park();
                idle_since = Instant::now();
            }
        }
    }

    /// Does the part on offer, if there is one.
    fn take_offer(&self) -> bool {
        if self.offer.load(Relaxed).is_null() {
            return false;
        }
        // SAFETY: The swap gives the pointer to one thread alone. `share_out` neither touches the part
        // nor returns until `done` is set, which is after its last use here. Its work is `Send`.
        let Some(part) = (unsafe { self.offer.swap(ptr::null_mut(), Acquire).as_mut() }) else {
            return false;
        };
        part.finished =
            panic::catch_unwind(AssertUnwindSafe(&mut *part.work)).ok().map(|()| Instant::now());
        self.done.store(true, Release);
        true
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.desk.dismissed.store(true, Relaxed);
        self.thread.unpark();
    }
}
