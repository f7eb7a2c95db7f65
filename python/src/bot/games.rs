//! A bot's games on one shard of an evaluation.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyList;
use spider_gym_env::Settings;
use spider_gym_eval::{Deal, DealSet, Evaluation, Outcome, Played, Record, map_in_order};

use super::Bot;
use crate::data::encode;

const SIGNALS_EVERY: Duration = Duration::from_millis(50);

impl Bot {
    pub(super) fn evaluation(&self, settings: &Settings) -> Evaluation {
        let mut evaluation = Evaluation::new(vec![self.bot.clone()], DealSet::default());
        (evaluation.dealing, evaluation.seed) = (settings.dealing, self.seed);
        evaluation.move_limit = settings.move_limit.get().into();
        evaluation
    }

    pub(super) fn signed(&self, mut record: Record) -> Record {
        record.weights = record.weights.or_else(|| self.weights.clone());
        record
    }

    fn keep(
        &self,
        games: &Bound<'_, PyList>,
        at: usize,
        game: Result<(Record, Played), String>,
    ) -> PyResult<()> {
        let (record, played) = game.map_err(PyRuntimeError::new_err)?;
        let seconds = played.time.unwrap_or_default().as_secs_f64();
        games.set_item(at, (encode(&self.signed(record))?, seconds))
    }

    /// Python code runs on the caller's thread where it can, which also gets it Ctrl-C.
    pub(super) fn play_here(
        &self,
        deals: Vec<Deal>,
        settings: &Settings,
        threads: usize,
        games: &Bound<'_, PyList>,
    ) -> PyResult<()> {
        let evaluation = self.evaluation(settings);
        let mut jobs: Vec<_> = deals.into_iter().map(|deal| (deal, None)).collect();
        let raised = self.for_each(games.py(), &mut jobs, threads, |(deal, game)| {
            if !evaluation.stop.load(Ordering::Relaxed) {
                let played = evaluation.play(&self.bot, deal, settings.suits);
                evaluation.stop.fetch_or(played.is_err(), Ordering::Relaxed);
                *game = Some(played).filter(|played| {
                    played.as_ref().map_or(true, |game| game.1.outcome != Outcome::Unfinished)
                });
            }
        });
        let ended = jobs.into_iter().enumerate().filter_map(|(at, (_, game))| Some((at, game?)));
        let kept: Vec<_> = ended.map(|(at, game)| self.keep(games, at, game)).collect();
        raised.and(kept.into_iter().collect())
    }

    pub(super) fn play_in_background(
        &self,
        deals: Vec<Deal>,
        settings: &Settings,
        threads: usize,
        games: &Bound<'_, PyList>,
    ) -> PyResult<()> {
        let (py, evaluation, suits) = (games.py(), self.evaluation(settings), settings.suits);
        let (stop, (sender, mut ended)) = (Arc::clone(&evaluation.stop), mpsc::channel());
        // Nobody waits for this thread, so Ctrl-C need not wait for a bot that is thinking.
        thread::Builder::new().spawn(move || {
            let play = |(at, deal)| {
                sender.send((at, evaluation.play(&evaluation.bots[0], &deal, suits))).is_ok()
            };
            map_in_order(deals.into_iter().enumerate(), threads, play, |sent| {
                sent.take_while(|&is_awaited| is_awaited).count()
            })
        })?;
        let outcome = loop {
            let next;
            (next, ended) = py.detach(move || (ended.recv_timeout(SIGNALS_EVERY), ended));
            let kept = match next {
                Err(RecvTimeoutError::Disconnected) => break Ok(()),
                Ok((at, game)) => self.keep(games, at, game),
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
