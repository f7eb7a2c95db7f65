//! A bot's games on one shard of an evaluation.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use spider_gym_agents as agents;
use spider_gym_eval::{DealSet, Evaluation, Outcome};
use spider_gym_io::{for_each_on, lock};

use super::{Bot, Code};
use crate::data::{SIGNALS_EVERY, Threads, encode};
use crate::evaluation::{Ended, Header, Laps};

/// There is none if the game was stopped.
fn play(
    terms: &Evaluation,
    bot: &agents::Bot,
    Header(at, header): Header,
) -> PyResult<Option<Ended>> {
    if terms.stop.load(Ordering::Relaxed) {
        return Ok(None);
    }
    let (record, (played, _)) = terms.referee(bot, header).map_err(PyRuntimeError::new_err)?;
    let seconds = played.time.unwrap_or_default().as_secs_f64();
    (played.outcome != Outcome::Unfinished).then(|| Ok((at, encode(&record)?, seconds))).transpose()
}

/// Plays games as `spider eval` does. `keep` gets each as it ends.
#[pyfunction]
pub fn play_games(
    py: Python<'_>,
    bot: &Bot,
    headers: Vec<Header>,
    threads: Threads,
    keep: Py<PyAny>,
) -> PyResult<()> {
    let terms = Evaluation::new(Vec::new(), DealSet::default());
    let keep = |game: Ended| Python::attach(|py| keep.call1(py, (game,)).map(drop));
    if let Code::None = bot.code {
        if headers.iter().any(|Header(_, own)| own.content != bot.bot.identity().content) {
            return Err(bot.failure("two machines have different files for it"));
        }
        return play_in_background(py, terms, bot.bot.clone(), headers, threads, keep);
    }
    // Python code runs on the caller's thread where it can, which also gets it Ctrl-C.
    let laps = matches!(bot.code, Code::Value(_)).then(|| Mutex::new(Laps::start()));
    let play_and_keep = |header| match play(&terms, &bot.bot, header)? {
        Some((at, record, own)) => {
            keep((at, record, laps.as_ref().map_or(own, |laps| lock(laps).next())))
        }
        None => Ok(()),
    };
    let stop = |_: &PyErr| terms.stop.store(true, Ordering::Relaxed);
    bot.map(py, headers, threads, |header| play_and_keep(header).inspect_err(stop)).map(drop)
}

fn play_in_background(
    py: Python<'_>,
    terms: Evaluation,
    bot: agents::Bot,
    headers: Vec<Header>,
    Threads(threads): Threads,
    keep: impl Fn(Ended) -> PyResult<()>,
) -> PyResult<()> {
    let (stop, (sender, mut ended)) = (Arc::clone(&terms.stop), mpsc::channel());
    // Nobody waits for this thread, so Ctrl-C need not wait for a bot that is thinking.
    thread::Builder::new().spawn(move || {
        for_each_on(threads, headers.into_iter(), |own| _ = sender.send(play(&terms, &bot, own)))
    })?;
    let keep = |game: PyResult<Option<Ended>>| game?.map_or(Ok(()), &keep);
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
