//! One value function for many games at once, so that a slow one gets large batches.
//!
//! Each game has a thread, which waits whenever its search needs estimates. Once all are waiting,
//! one call serves them all. So the search stays an ordinary loop, and the batches don't depend on
//! which thread was the quicker.

use std::cell::RefCell;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;

use spider_gym_io::lock;

use super::{Estimate, ValueError, ValueFunction, checked};
use crate::planner::Candidates;

/// The most jobs under way at once.
const MAX_JOBS: usize = 1024;

/// Stands for the value function of the [`in_lock_step`] that it is used in.
#[derive(Clone, Copy, Debug, Default)]
pub struct SharedValue;

struct Question {
    job: usize,
    positions: Vec<Candidates>,
    reply: SyncSender<Vec<Estimate>>,
}

/// A thread's way to the caller of `in_lock_step`, who gets `None` when the thread ends.
struct Link {
    job: usize,
    questions: Sender<Option<Question>>,
}

thread_local! {
    static LINK: RefCell<Option<Link>> = const { RefCell::new(None) };
}

impl Drop for Link {
    fn drop(&mut self) {
        let _ = self.questions.send(None);
    }
}

impl ValueFunction for SharedValue {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        LINK.with_borrow(|link| {
            let link = link.as_ref().ok_or("`SharedValue` works only inside `in_lock_step`")?;
            let (reply, answer) = mpsc::sync_channel(1);
            let question = Question { job: link.job, positions: positions.to_vec(), reply };
            // If nobody is listening, the reply is dropped with the question.
            let _ = link.questions.send(Some(question));
            Ok(answer.recv().map_err(|_| "it failed for a whole batch of games")?)
        })
    }

    fn batch_size(&self) -> usize {
        usize::MAX
    }
}

/// Does `work` for all the jobs side by side, and gathers what they ask of [`SharedValue`] into
/// calls of `value` on this thread. At most `threads` of them compute at a time.
///
/// If `value` fails, so does the `SharedValue` of each unfinished job, and the error is returned.
pub fn in_lock_step<T: Send>(
    value: &mut impl ValueFunction,
    jobs: &mut [T],
    threads: usize,
    work: impl Fn(&mut T) + Sync,
) -> Result<(), ValueError> {
    let unstarted = Mutex::new(jobs.iter_mut().enumerate());
    let (next_job, work) = (&|| lock(&unstarted).next(), &work);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let mut round = Round { receiver, threads, running: 0, questions: Vec::new() };
        // A thread goes on to the next job if it finishes one, so jobs that ask nothing need few.
        for _ in (0..MAX_JOBS).take_while(|_| lock(&unstarted).len() > 0) {
            let link = Link { job: 0, questions: sender.clone() };
            thread::Builder::new().spawn_scoped(scope, move || {
                LINK.set(Some(link));
                while let Some((job, own)) = next_job() {
                    LINK.with_borrow_mut(|link| link.iter_mut().for_each(|link| link.job = job));
                    work(own);
                }
            })?;
            round.count_one_more();
        }
        loop {
            let (mut positions, mut replies) = (Vec::new(), Vec::new());
            for question in round.finish() {
                replies
                    .push((question.reply, question.positions.iter().map(Candidates::len).sum()));
                positions.extend(question.positions);
            }
            if replies.is_empty() {
                return Ok(());
            }
            let mut estimates = checked(value, &positions)?.into_iter();
            // Their planners would otherwise have to be copied.
            drop(positions);
            for (reply, count) in replies {
                let _ = reply.send(estimates.by_ref().take(count).collect());
                round.count_one_more();
            }
        }
    })
}

/// The threads that are computing, and the questions of those that have stopped.
struct Round {
    receiver: Receiver<Option<Question>>,
    threads: usize,
    running: usize,
    questions: Vec<Question>,
}

impl Round {
    /// Notes that a thread has been set going, and waits until there is room for another.
    fn count_one_more(&mut self) {
        self.running += 1;
        self.wait_until_fewer_than(self.threads.max(1));
    }

    fn finish(&mut self) -> Vec<Question> {
        self.wait_until_fewer_than(1);
        self.questions.sort_by_key(|question| question.job);
        std::mem::take(&mut self.questions)
    }

    fn wait_until_fewer_than(&mut self, most: usize) {
        while self.running >= most {
            self.questions.extend(self.receiver.recv().ok().flatten());
            self.running -= 1;
        }
    }
}
