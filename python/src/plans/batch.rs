//! Many plan environments, stepped without the interpreter's lock.

use std::sync::{Mutex, MutexGuard};

use numpy::{PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use spider_gym_agents::{self as agents, Candidate, PlanEnv, PlanSettings};
use spider_gym_env::{Autoreset, Compact, Info, Observation, Settings, Suits, View};

use super::env::described;
use super::rows::{self, Observer};
use crate::arrays::{Array, Kind, column, info_dict};
use crate::batch::sizes;
use crate::data::{Data, Pickled, bad_value, busy, decode, pickled, reserve, within};
use crate::reset::Reset;

#[pyclass(frozen, module = "spider_gym._native")]
pub struct PlanBatch(Mutex<Games>);

#[derive(Serialize, Deserialize)]
struct Games {
    batch: agents::PlanBatch,
    kind: Kind,
    #[serde(skip)]
    threads: usize,
    #[serde(skip)]
    observer: Observer,
}

impl Games {
    fn envs(&self) -> Vec<&PlanEnv> {
        (0..self.batch.slots()).map(|slot| self.batch.env(slot)).collect()
    }

    fn actions(&self, indices: &[i64]) -> PyResult<Vec<usize>> {
        indices
            .iter()
            .map(|&index| rows::action(index, self.batch.env(0)).map_err(bad_value))
            .collect()
    }
}

impl PlanBatch {
    fn games(&self) -> PyResult<MutexGuard<'_, Games>> {
        self.0.try_lock().map_err(busy)
    }

    /// Each slot's view and plans.
    pub fn choices(&self) -> PyResult<Vec<(View, Vec<Candidate>)>> {
        Ok(self.games()?.envs().iter().map(|env| (*env.view(), env.plans().to_vec())).collect())
    }
}

#[pymethods]
impl PlanBatch {
    #[new]
    fn new(
        settings: Data<Settings>,
        plans: Data<PlanSettings>,
        kind: Data<Kind>,
        slots: Array<'_>,
        autoreset: Data<Autoreset>,
        step_limit: Option<Array<'_>>,
    ) -> PyResult<Self> {
        let (slots, steps) = sizes(&slots, step_limit)?;
        reserve(&mut Vec::<Candidate>::new(), slots * plans.0.plans)?;
        let batch = agents::PlanBatch::new(settings.0, plans.0, slots, 0);
        let batch = batch.with_autoreset(autoreset.0).with_step_limit(steps);
        Ok(Self(Mutex::new(Games {
            batch,
            kind: kind.0,
            threads: 1,
            observer: Observer::default(),
        })))
    }

    fn set_threads(&self, threads: Array<'_>) -> PyResult<()> {
        let (threads, mut games) =
            (within("threads", &threads, spider_gym_io::MAX_THREADS)?, self.games()?);
        games.batch.set_threads(threads);
        games.threads = threads;
        Ok(())
    }

    fn set_next_suits(&self, slots: Vec<usize>, suits: Data<Suits>) -> PyResult<()> {
        let mut games = self.games()?;
        slots.into_iter().for_each(|slot| games.batch.env_mut(slot).set_next_suits(suits.0));
        Ok(())
    }

    fn reset(&self, py: Python<'_>, reset: Reset) -> PyResult<()> {
        let batch = &mut self.games()?.batch;
        let starts = reset.starts(batch.slots(), batch.env(0).settings().0.dealing)?;
        let mut turns = [(); 2].map(|()| vec![None; batch.slots()]);
        for (&slot, [first, second]) in reset.slots.iter().zip(starts) {
            reset.suits.iter().for_each(|suits| batch.env_mut(slot).set_next_suits(suits.0));
            reset.seed.into_iter().for_each(|seed| batch.env_mut(slot).set_next_seed(seed, slot));
            (turns[0][slot], turns[1][slot]) = (first, second);
        }
        py.detach(|| turns.into_iter().for_each(|starts| batch.reset(starts)));
        Ok(())
    }

    fn compact<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let observe = |env: &PlanEnv| Compact::of(env.view(), env.moves_left());
        Ok(PyArray1::from_vec(py, self.games()?.envs().into_iter().flat_map(observe).collect()))
    }

    /// Names the first action that the mask forbids in a game that goes on.
    fn refusal(&self, actions: PyReadonlyArray1<'_, i64>) -> PyResult<Option<String>> {
        let games = self.games()?;
        let is_refused = |&(slot, action): &(usize, usize)| {
            games.batch.info(slot).ending.is_none()
                && action >= games.batch.env(slot).plan_count().max(1)
        };
        let refused = games.actions(actions.as_slice()?)?.into_iter().enumerate().find(is_refused);
        Ok(refused.map(|(slot, action)| {
            format!("the mask forbids action {action} in environment {slot}")
        }))
    }

    /// Plays the actions, or with none only observes, and returns what Gymnasium's `step` does.
    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: Option<PyReadonlyArray1<'py, i64>>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let games = &mut *self.games()?;
        let mut at_limit = vec![false; games.batch.slots()];
        let (rewards, infos): (Vec<f32>, Vec<Info>) = match actions {
            Some(actions) => {
                let actions = games.actions(actions.as_slice()?)?;
                let steps = py.detach(|| games.batch.step(&actions)).map_err(bad_value)?;
                at_limit = steps.iter().map(|step| step.info.is_at_step_limit).collect();
                steps.into_iter().map(|step| (step.reward, step.info)).unzip()
            }
            None => (0..games.batch.slots()).map(|slot| (0.0, games.batch.info(slot))).unzip(),
        };
        let envs = games.envs();
        let observations = games.observer.observe(py, games.kind, &envs, games.threads)?;
        let info = info_dict(py, rows::masks(py, &envs)?.into_any(), &infos)?;
        let terminated = column(py, &infos, Info::terminated);
        let truncated = infos.iter().zip(at_limit).map(|(info, is_due)| info.truncated() | is_due);
        let truncated = PyArray1::from_iter(py, truncated);
        (observations, PyArray1::from_vec(py, rewards), terminated, truncated, info)
            .into_pyobject(py)
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        rows::masks(py, &self.games()?.envs())
    }

    /// The last observation and mask of the episode that a slot has just ended and replaced.
    fn last_of<'py>(
        &self,
        py: Python<'py>,
        slot: usize,
    ) -> PyResult<(Array<'py>, Bound<'py, PyArray1<i8>>)> {
        let games = self.games()?;
        let env = games.batch.ended(slot).ok_or_else(|| bad_value("its episode goes on"))?;
        let observation = Observer::default().observe_one(py, games.kind, env)?;
        Ok((observation, PyArray1::from_iter(py, rows::mask(env))))
    }

    fn plans(&self) -> PyResult<Data<Vec<Vec<Value>>>> {
        Ok(Data(self.games()?.envs().into_iter().map(described).collect()))
    }

    fn view(&self, slot: usize) -> PyResult<Data<View>> {
        Ok(Data(*self.games()?.batch.env(slot).view()))
    }

    fn text(&self, slot: usize) -> PyResult<String> {
        Ok(self.view(slot)?.0.to_string())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        pickled::<Self>(py, &*self.games()?)
    }

    #[staticmethod]
    fn load(state: &str) -> PyResult<Self> {
        decode(state).map(Self)
    }
}
