//! A bot's games on one shard of an evaluation.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use spider_gym_agents as agents;
use spider_gym_eval::{DealSet, Evaluation, Outcome, Record};
use spider_gym_io::for_each_on;

use super::{Bot, Code};
use crate::data::{Threads, encode};
use crate::evaluation::{Ended, Header, Laps, read_header};

const SIGNALS_EVERY: Duration = Duration::from_millis(50);

type Job = (usize, Record);

/// There is none if the game was stopped.
fn play(terms: &Evaluation, bot: &agents::Bot, (at, header): Job) -> PyResult<Option<Ended>> {
    if terms.stop.load(Ordering::Relaxed) {
        return Ok(None);
    }
    let (record, (played, _)) = terms.referee(bot, header).map_err(PyRuntimeError::new_err)?;
    let seconds = played.time.unwrap_or_default().as_secs_f64();
    (played.outcome != Outcome::Unfinished).then(|| Ok((at, encode(&record)?, seconds))).transpose()
}

impl Bot {
    pub(super) fn play_games(
        &self,
        headers: Vec<Header>,
        threads: Threads,
        keep: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let job = |(at, line): Header| Ok((at, read_header(&line)?));
        let jobs = headers.into_iter().map(job).collect::<PyResult<Vec<Job>>>()?;
        let terms = Evaluation::new(Vec::new(), DealSet::default());
        match (&self.code, jobs.first()) {
            (Code::None, Some((_, header))) if header.content != self.bot.identity().content => {
                Err(self.failure("two machines have different files for it"))
            }
            (Code::None, _) => self.play_in_background(terms, jobs, threads, keep),
            _ => self.play_here(terms, jobs, threads, keep),
        }
    }

    /// Python code runs on the caller's thread where it can, which also gets it Ctrl-C.
    fn play_here(
        &self,
        terms: Evaluation,
        jobs: Vec<Job>,
        threads: Threads,
        keep: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (py, keep) = (keep.py(), keep.as_unbound());
        let laps = matches!(self.code, Code::Value(_)).then(|| Mutex::new(Laps::start()));
        let lap = |laps: &Mutex<Laps>| laps.lock().unwrap_or_else(PoisonError::into_inner).next();
        let play_and_keep = |job| {
            let Some((at, record, own)) = play(&terms, &self.bot, job)? else { return Ok(()) };
            let game = (at, record, laps.as_ref().map_or(own, lap));
            Python::attach(|py| keep.call1(py, (game,)).map(drop))
        };
        let stop = |_: &PyErr| terms.stop.store(true, Ordering::Relaxed);
        self.map(py, jobs, threads, |job| play_and_keep(job).inspect_err(stop)).map(drop)
    }

    fn play_in_background(
        &self,
        terms: Evaluation,
        jobs: Vec<Job>,
        threads: Threads,
        keep: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (py, bot, stop) = (keep.py(), self.bot.clone(), Arc::clone(&terms.stop));
        let (sender, mut ended) = mpsc::channel();
        // Nobody waits for this thread, so Ctrl-C need not wait for a bot that is thinking.
        thread::Builder::new().spawn(move || {
            for_each_on(threads.0, jobs.into_iter(), |job| _ = sender.send(play(&terms, &bot, job)))
        })?;
        let keep = |game: PyResult<Option<Ended>>| {
            game?.map_or(Ok(()), |game| keep.call1((game,)).map(drop))
        };
        loop {
            let next;
            (next, ended) = py.detach(move || (ended.recv_timeout(SIGNALS_EVERY), ended));
            let kept = match next {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                Ok(game) => keep(game),
                Err(RecvTimeoutError::Timeout) => Ok(()),
            };
            if let Err(cause) = kept.and_then(|()| py.check_signals()) {
                stop.store(true, Ordering::Relaxed);
                ended.try_iter().for_each(|game| _ = keep(game));
                return Err(cause);
            }
        }
    }
}
