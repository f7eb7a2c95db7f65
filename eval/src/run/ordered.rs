//! Work on many threads, with results in order and in bounded memory.

use std::sync::{Mutex, mpsc};
use std::thread;

/// How far each thread may run ahead of the oldest unfinished job.
const LEAD_PER_THREAD: usize = 64;

/// Gives `consume` an iterator over the results. Work stops when that returns.
pub fn map_in_order<J, R: Send, T>(
    jobs: impl Iterator<Item = J> + Send,
    threads: usize,
    work: impl Fn(J) -> R + Sync,
    consume: impl FnOnce(&mut dyn Iterator<Item = R>) -> T,
) -> T {
    // Each job queues a channel for its result, so the queue is in the order of the jobs.
    let (queue, queued) = mpsc::sync_channel(threads * LEAD_PER_THREAD);
    let (jobs, work) = (&Mutex::new(jobs), &work);
    thread::scope(|scope| {
        let mut has_threads = false;
        for queue in std::iter::repeat_n(queue, threads) {
            let take_job = move || {
                let mut jobs = jobs.lock().ok()?;
                let (job, (result, awaited)) = (jobs.next()?, mpsc::sync_channel(1));
                queue.send(awaited).ok().map(|()| (job, result))
            };
            let started = thread::Builder::new().spawn_scoped(scope, move || {
                while let Some((job, result)) = take_job() {
                    // Nobody is waiting if `consume` has returned.
                    let _ = result.send(work(job));
                }
            });
            has_threads |= started.is_ok();
        }
        // If the system allows fewer threads or none, the results are the same.
        if !has_threads {
            return consume(&mut std::iter::from_fn(|| jobs.lock().ok()?.next()).map(work));
        }
        consume(&mut queued.into_iter().map_while(|awaited| awaited.recv().ok()))
    })
}
