//! Slow jobs on several threads, with no pool that a fork could leave without its threads.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// The most that a user may ask for.
pub const MAX_THREADS: usize = 1024;

/// Locks it, even if another thread has panicked with it. That thread's panic is the one to report.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does `work` for each job, on at most so many threads. The caller's is one of them.
pub fn for_each_on<J>(
    threads: usize,
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J) + Sync,
) {
    let threads = threads.min(jobs.size_hint().1.unwrap_or(threads));
    let jobs = Mutex::new(jobs);
    let work_through = || std::iter::from_fn(|| lock(&jobs).next()).for_each(&work);
    thread::scope(|scope| {
        for _ in 1..threads {
            // If the system refuses a thread, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, work_through);
        }
        work_through();
    });
}
