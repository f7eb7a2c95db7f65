//! The batch's thread pool under loom, which tries the orders in which threads may see each other.

#[path = "../src/batch/thread_pool.rs"]
mod thread_pool;

use std::time::Duration;

use loom::cell::UnsafeCell;
use loom::sync::atomic::{AtomicBool, AtomicPtr};
use loom::{hint, thread};

/// A model must not depend on the clock. By this one, an idle worker sleeps at once.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Instant;

impl Instant {
    fn now() -> Self {
        Self
    }

    fn elapsed(self) -> Duration {
        Duration::MAX
    }
}

/// Loom panics if two threads touch it with no ordering between them.
struct Item(UnsafeCell<usize>);

// SAFETY: Loom runs one thread at a time.
unsafe impl Sync for Item {}

impl Item {
    fn count(&self) -> usize {
        // SAFETY: As above.
        self.0.with_mut(|count| unsafe { std::mem::replace(&mut *count, *count + 1) })
    }
}

#[test]
fn each_item_is_done_once_in_each_job_and_its_result_is_seen() {
    for (threads, jobs, preemptions) in [(2, 2, 3), (3, 1, 2)] {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(preemptions);
        model.check(move || {
            let items: Vec<_> = (0..threads).map(|_| Item(UnsafeCell::new(0))).collect();
            let mut pool = thread_pool::ThreadPool::new(threads, items.len()).unwrap();
            for job in 0..jobs {
                let mut rest = &items[..];
                pool.run(items.len(), |share| {
                    let part = rest.split_off(..share).unwrap();
                    move || part.iter().for_each(|item| _ = item.count())
                });
                items.iter().for_each(|item| assert_eq!(item.count(), 2 * job + 1));
            }
        });
    }
}
