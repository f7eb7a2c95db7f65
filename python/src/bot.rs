//! A built-in bot, as a teacher and as a rival.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use numpy::PyArray1;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::Value;
use spider_gym_agents::{self as agents, GuardedAgent, Registry};
use spider_gym_env::{Action, Settings, View};
use spider_gym_eval::{DealSet, Evaluation};

use crate::batch::Batch;
use crate::data::{Data, bad_value, encode, within};
use crate::env::{Env, Turn};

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

    fn act(&self, py: Python<'_>, env: &Env) -> PyResult<i64> {
        let turn = Turn::new(env.env.view(), env.env.mask(), env.env.info());
        Ok(py.detach(|| self.advise(vec![turn]))?[0])
    }

    fn act_all<'py>(&self, py: Python<'py>, batch: &Batch) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let turns = batch.turns();
        Ok(PyArray1::from_vec(py, py.detach(|| self.advise(turns))?))
    }

    /// Plays deals as `spider eval` does. Returns the records, and the seconds that they took.
    fn play(
        &self,
        py: Python<'_>,
        deals: Data<Vec<Value>>,
        settings: Data<Settings>,
        threads: Option<i64>,
    ) -> PyResult<(Vec<String>, f64)> {
        let deals = DealSet::from_json(deals.0).map_err(bad_value)?;
        let mut evaluation = Evaluation::new(vec![self.bot.clone()], deals);
        (evaluation.suits, evaluation.dealing) = (vec![settings.0.suits], settings.0.dealing);
        (evaluation.seed, evaluation.move_limit) = (self.seed, settings.0.move_limit.get().into());
        if let Some(threads) = threads {
            let threads = NonZeroUsize::new(within("threads", threads, Evaluation::MAX_THREADS)?);
            evaluation.threads = threads.unwrap_or(NonZeroUsize::MIN);
        }
        let mut records = Vec::new();
        let report = py.detach(|| {
            evaluation.run(|record| {
                records.push(encode(record)?);
                let stop = |_: &PyErr| evaluation.stop.store(true, Ordering::Relaxed);
                Python::attach(|py| py.check_signals()).inspect_err(stop)
            })
        })?;
        let ms_per_game: f64 = report.results.iter().filter_map(|row| row.ms_per_game).sum();
        let seconds = ms_per_game * records.len() as f64 / 1000.0;
        Ok((records, seconds))
    }
}
