//! The games of a Python policy that picks plans, on one shard of an evaluation.

use numpy::{PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;
use spider_gym_agents::unstable::for_each_on;
use spider_gym_agents::{self as agents, PlanSettings};
use spider_gym_env::{Move, Settings, Start};
use spider_gym_eval::{Deal, Outcome, Record};

use super::env::new_record;
use super::rows::{self, Observer};
use crate::arrays::{Array, Kind};
use crate::data::{Data, bad_value, encode};

#[pyclass(module = "spider_gym._native")]
pub struct PlanPolicyGames {
    /// A game goes on until its record has a result.
    games: Vec<(Record, agents::PlanEnv)>,
    kind: Kind,
    threads: usize,
    observer: Observer,
}

impl PlanPolicyGames {
    fn open(&self) -> Vec<&agents::PlanEnv> {
        self.games.iter().filter(|game| game.0.result.is_none()).map(|game| &game.1).collect()
    }
}

#[pymethods]
impl PlanPolicyGames {
    /// `player` is its name, its seed and the hash of its weights.
    #[new]
    fn new(
        deals: Data<Vec<Deal>>,
        settings: Data<Settings>,
        plans: Data<PlanSettings>,
        kind: Data<Kind>,
        player: Data<(String, u64, Option<String>)>,
        threads: usize,
    ) -> PyResult<Self> {
        let (settings, kind, (agent, seed, weights)) = (settings.0, kind.0, player.0);
        let blank = agents::PlanEnv::new(settings, plans.0, 0);
        let start = |deal: Deal| {
            let game = deal.game(settings.suits, settings.dealing).map_err(bad_value)?;
            let mut record = new_record(deal, game.view(), &agent, blank.settings(), kind);
            (record.seed, record.weights) = (Some(seed), weights.clone());
            let (mut env, outcome) = (blank.clone(), Outcome::of(game.view()));
            record.result = env.reset(Start::Game(game.into())).err().and(outcome);
            Ok((record, env))
        };
        let games = deals.0.into_iter().map(start).collect::<PyResult<_>>()?;
        Ok(Self { games, kind, threads, observer: Observer::default() })
    }

    /// How many games go on.
    fn __len__(&self) -> usize {
        self.open().len()
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py>, Bound<'py, PyArray2<i8>>)> {
        let open = self.open();
        Ok((self.observer.observe(py, self.kind, &open, self.threads)?, rows::masks(py, &open)?))
    }

    fn step(&mut self, py: Python<'_>, actions: PyReadonlyArray1<'_, i64>) -> PyResult<()> {
        let open = self.games.iter_mut().filter(|game| game.0.result.is_none());
        let (jobs, threads) = (open.zip(actions.as_slice()?), self.threads);
        py.detach(|| {
            for_each_on(threads, jobs, |((record, env), &index)| take_turn(record, env, index))
        });
        Ok(())
    }

    /// Each game's record, and whether the game has ended.
    fn records(&self) -> PyResult<Vec<(String, bool)>> {
        self.games
            .iter()
            .map(|(record, _)| Ok((encode(record)?, record.result.is_some())))
            .collect()
    }
}

fn take_turn(record: &mut Record, env: &mut agents::PlanEnv, index: i64) {
    let illegal = |cause| format!("illegal action {index}: {cause}");
    match rows::action(index, env).and_then(|action| env.step(action).map_err(illegal)) {
        Ok(step) => {
            record.moves.extend(step.moves.iter().map(Move::to_string));
            record.result = step.info.ending.map(Outcome::from);
        }
        Err(cause) => (record.result, record.forfeit) = (Some(Outcome::Resigned), Some(cause)),
    }
}
