//! Threads for jobs that last microseconds.
//!
//! A step of 1,024 games is over sooner than a sleeping thread wakes, so a general pool makes it
//! slower. Here the caller works too, workers spin for a while between jobs, and each thread gets
//! nearly the same items every time, which keeps its games in its own cache.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;
use std::{io, ptr};

// By way of the parent, so that `tests/thread_pool.rs` can put in loom's models of them.
use super::{AtomicBool, AtomicPtr, Instant, hint, thread};

/// How long a worker waits for the next job before it sleeps.
const SPIN_TIME: Duration = Duration::from_micros(500);

/// One thread's part of a job. It lives on the caller's stack.
struct Part<'a> {
    work: &'a mut (dyn FnMut() + Send),
    /// When the work ended, unless it panicked.
    finished: Option<Instant>,
}

/// Where the caller leaves a part for one worker. No two share a cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Mailbox {
    /// Whoever swaps the pointer out does the work.
    offer: AtomicPtr<Part<'static>>,
    done: AtomicBool,
    closed: AtomicBool,
}

#[derive(Debug)]
struct Worker {
    mailbox: Arc<Mailbox>,
    thread: thread::Thread,
    /// How many items it gets.
    share: usize,
    /// How much more often it has finished early than late, since its share last changed.
    lead: i32,
}

impl Worker {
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

/// The caller's thread and its workers.
#[derive(Debug, Default)]
pub struct ThreadPool {
    workers: Vec<Worker>,
}

impl ThreadPool {
    pub fn new(threads: usize, items: usize) -> io::Result<Self> {
        let spawn = |_| {
            let mailbox = Arc::new(Mailbox::default());
            let theirs = Arc::clone(&mailbox);
            let handle = thread::Builder::new().spawn(move || theirs.serve())?;
            Ok(Worker { mailbox, thread: handle.thread().clone(), share: items / threads, lead: 0 })
        };
        Ok(Self { workers: (1..threads).map(spawn).collect::<io::Result<_>>()? })
    }

    /// Shares out `items`, asks `next_part` for the work on each share in turn, and returns when
    /// all is done.
    pub fn run<W: FnMut() + Send>(&mut self, items: usize, mut next_part: impl FnMut(usize) -> W) {
        if self.workers.is_empty() {
            return next_part(items)();
        }
        share_out(&mut self.workers, items, &mut next_part);
    }
}

/// Returns when the caller's own part ended. Recursion keeps each part on the stack,
/// so nothing is allocated.
fn share_out<W: FnMut() + Send>(
    workers: &mut [Worker],
    items: usize,
    next_part: &mut impl FnMut(usize) -> W,
) -> Instant {
    let Some((worker, others)) = workers.split_first_mut() else {
        next_part(items)();
        return Instant::now();
    };
    worker.share = worker.share.min(items);
    let share = worker.share;
    let mut work = next_part(share);
    let mut part = Part { work: &mut work, finished: None };
    worker.mailbox.done.store(false, Relaxed);
    // A store would do, but loom doesn't order one against the worker's swap.
    worker.mailbox.offer.swap((&raw mut part).cast(), Release);
    worker.thread.unpark();

    // The worker may hold the part, so not even a panic may leave before it is done.
    let rest =
        panic::catch_unwind(AssertUnwindSafe(|| share_out(others, items - share, next_part)));
    // A worker that is asleep, or was lost in a fork, doesn't hold the job up.
    let absent = worker.mailbox.take_offer();
    let mut spins = 0u32;
    while !worker.mailbox.done.load(Acquire) {
        spins = spins.saturating_add(1);
        if spins < 4096 { hint::spin_loop() } else { thread::yield_now() }
    }
    let caller_finished = rest.unwrap_or_else(|cause| panic::resume_unwind(cause));
    let finished = part.finished.expect("a thread of the batch panicked");

    if !absent {
        worker.balance(finished < caller_finished);
    }
    caller_finished
}

impl Mailbox {
    fn serve(&self) {
        let mut idle_since = Instant::now();
        while !self.closed.load(Relaxed) {
            if self.take_offer() {
                idle_since = Instant::now();
            } else if idle_since.elapsed() < SPIN_TIME {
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

impl Drop for Worker {
    fn drop(&mut self) {
        self.mailbox.closed.store(true, Relaxed);
        self.thread.unpark();
    }
}
