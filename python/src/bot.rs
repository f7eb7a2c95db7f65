//! A built-in bot, as a teacher and as a rival.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use numpy::PyArray1;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyList;
use spider_gym_agents::{self as agents, GuardedAgent, Registry};
use spider_gym_env::{Action, Settings, View};
use spider_gym_eval::{Deal, DealSet, Evaluation, map_in_order};

use crate::batch::Batch;
use crate::data::{Data, bad_value, encode, within};
use crate::env::{Env, Turn};

const SIGNALS_EVERY: Duration = Duration::from_millis(50);

#[pyclass(frozen, module = "spider_gym._native")]
pub struct Bot {
    bot: agents::Bot,
    seed: u64,
    /// One for each slot that it has been asked about.
    advisers: Mutex<Vec<Option<Adviser>>>,
}

/// An agent that follows a game, with the last view that it saw and what it chose there.
struct Adviser {
    agent: GuardedAgent,
    view: View,
    advice: Action,
}

impl Bot {
    fn evaluation(&self, settings: &Settings) -> Evaluation {
        let mut evaluation = Evaluation::new(vec![self.bot.clone()], DealSet::default());
        (evaluation.dealing, evaluation.seed) = (settings.dealing, self.seed);
        evaluation.move_limit = settings.move_limit.get().into();
        evaluation
    }

    fn advise(&self, turns: Vec<Turn>) -> PyResult<Vec<i64>> {
        let mut advisers = self.advisers.lock().map_err(bad_value)?;
        advisers.resize_with(turns.len(), || None);
        let advise = |(adviser, Turn { view, mask, is_over }): (&mut Option<Adviser>, Turn)| {
            let last = adviser.take();
            *adviser = if is_over { None } else { Some(self.follow(last, view)?) };
            let advice = adviser.as_ref().map(|adviser| adviser.advice);
            // Repeating a refused action would never end the episode. Dealing comes last.
            let other = || mask.allowed().filter(|&action| action != Action::RESIGN).last();
            let action = advice.filter(|&advice| mask.allows(advice)).or_else(other);
            Ok(action.unwrap_or(Action::RESIGN).index() as i64)
        };
        advisers.iter_mut().zip(turns).map(advise).collect()
    }

    /// The agent stays on for as long as it sees each position of one game.
    fn follow(&self, last: Option<Adviser>, view: View) -> PyResult<Adviser> {
        let mut agent = match last {
            Some(last) if last.view == view => return Ok(last),
            Some(Adviser { agent, view: last, .. })
                if last.moves() + 1 == view.moves() && last.suits() == view.suits() =>
            {
                agent
            }
            _ => GuardedAgent::new(&self.bot, &view, self.seed),
        };
        let forfeit = |cause| PyRuntimeError::new_err(format!("{}: {cause}", self.bot.name()));
        let advice = match agent.choose(view).map_err(forfeit)? {
            Some(chosen) => Action::from_move(chosen, &view).map_err(bad_value)?,
            None => Action::RESIGN,
        };
        Ok(Adviser { agent, view, advice })
    }
}

#[pymethods]
impl Bot {
    #[new]
    fn new(name: &str, seed: Data<u64>) -> PyResult<Self> {
        let bot = Registry::standard().bot(name).map_err(bad_value)?;
        Ok(Self { bot, seed: seed.0, advisers: Mutex::default() })
    }

    #[getter]
    fn name(&self) -> &str {
        self.bot.name()
    }

    fn act(&self, py: Python<'_>, env: PyRef<'_, Env>) -> PyResult<i64> {
        let turn = Turn::new(env.env.view(), env.env.mask(), env.env.info());
        // Other threads may use the environment while the bot thinks.
        drop(env);
        Ok(py.detach(|| self.advise(vec![turn]))?[0])
    }

    fn act_all<'py>(&self, py: Python<'py>, batch: &Batch) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let turns = batch.turns()?;
        Ok(PyArray1::from_vec(py, py.detach(|| self.advise(turns))?))
    }

    /// The record of a game with no moves yet.
    fn header(&self, deal: Data<Deal>, settings: Data<Settings>) -> PyResult<String> {
        encode(&self.evaluation(&settings.0).header(&self.bot, &deal.0, settings.0.suits))
    }

    /// Plays deals as `spider eval` does. As each game ends, its record and its seconds go to its
    /// deal's place in `games`, where an exception leaves them.
    fn play(
        &self,
        deals: Data<Vec<Deal>>,
        settings: Data<Settings>,
        threads: Option<Bound<'_, PyAny>>,
        games: &Bound<'_, PyList>,
    ) -> PyResult<()> {
        let (py, evaluation, suits) = (games.py(), self.evaluation(&settings.0), settings.0.suits);
        let threads = threads.map(|threads| within("threads", &threads, Evaluation::MAX_THREADS));
        let threads = threads.transpose()?.unwrap_or(evaluation.threads.get());
        let (stop, (sender, mut ended)) = (Arc::clone(&evaluation.stop), mpsc::channel());
        // Nobody waits for this thread, so Ctrl-C need not wait for a bot that is thinking.
        thread::Builder::new().spawn(move || {
            let play = |(at, deal)| {
                sender.send((at, evaluation.play(&evaluation.bots[0], &deal, suits))).is_ok()
            };
            map_in_order(deals.0.into_iter().enumerate(), threads, play, |sent| {
                sent.take_while(|&is_awaited| is_awaited).count()
            })
        })?;
        let outcome = loop {
            let next;
            (next, ended) = py.detach(move || (ended.recv_timeout(SIGNALS_EVERY), ended));
            let kept = match next {
                Err(RecvTimeoutError::Disconnected) => break Ok(()),
                Ok((at, Ok((record, played)))) => {
                    let seconds = played.time.unwrap_or_default().as_secs_f64();
                    encode(&record).and_then(|line| games.set_item(at, (line, seconds)))
                }
                Ok((_, Err(cause))) => Err(PyRuntimeError::new_err(cause)),
                Err(RecvTimeoutError::Timeout) => Ok(()),
            };
            if let Err(cause) = kept.and_then(|()| py.check_signals()) {
                break Err(cause);
            }
        };
        stop.store(true, Ordering::Relaxed);
        outcome
    }
}
