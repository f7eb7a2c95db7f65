//! A batch of plan environments, and the arrays that it gives.

use numpy::PyArray1;
use pyo3::import_exception;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use serde::{Deserialize, Serialize};
use spider_gym_agents::{PlanBatch, PlanEnv, PlanSettings, PlanStep, RefusedPlan};
use spider_gym_env::{Info, Settings};

use crate::arrays::{Array, Kind, column, index_among, info_dict, matrix};
use crate::bot::Turn;
use crate::data::bad_value;
use crate::plans;
use crate::pool::Pool;

import_exception!(gymnasium.error, InvalidAction);

#[derive(FromPyObject)]
pub enum PlanAction {
    Listed(i64),
    Moves(Vec<String>),
}

impl PlanAction {
    fn check(&self, env: &PlanEnv) -> Result<(), RefusedPlan> {
        let count = env.plan_count().max(1);
        match self {
            Self::Listed(index) if *index as usize >= count => Err(RefusedPlan::NoSuchPlan(count)),
            Self::Listed(_) => Ok(()),
            Self::Moves(moves) => env.check(moves),
        }
    }

    fn play(&self, env: &mut PlanEnv) -> Result<PlanStep, RefusedPlan> {
        match self {
            Self::Listed(index) => env.step(*index as usize),
            Self::Moves(moves) => env.play(moves),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct PlanGames {
    pub batch: PlanBatch,
    pub kind: Kind,
    #[serde(skip)]
    pub threads: usize,
    #[serde(skip)]
    pool: Pool,
}

impl PlanGames {
    pub fn new(batch: PlanBatch, kind: Kind) -> Self {
        Self { batch, kind, threads: 1, pool: Pool::default() }
    }

    pub fn envs(&self) -> Vec<&PlanEnv> {
        (0..self.batch.slots()).map(|slot| self.batch.env(slot)).collect()
    }

    pub fn settings(&self) -> &Settings {
        self.batch.env(0).settings().0
    }

    pub fn planner(&self) -> &PlanSettings {
        self.batch.env(0).settings().1
    }

    pub fn mask(&self, slot: usize) -> Vec<i8> {
        plans::mask(self.batch.env(slot))
    }

    pub fn turns(&self) -> Vec<Turn> {
        self.envs().into_iter().map(|env| Turn::of(env, Some(env))).collect()
    }

    /// Only moves can be written into the caller's arrays.
    pub fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: Option<&[i64]>,
        _: Option<(Array<'py>, Array<'py>)>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let Some(indices) = actions else {
            return self
                .outcome(py, (0..self.batch.slots()).map(|slot| (0.0, self.batch.info(slot))));
        };
        let actions = indices.iter().map(|&index| index_among(index, self.planner().plans));
        let actions = actions.collect::<Result<Vec<_>, _>>().map_err(bad_value)?;
        let steps = py.detach(|| self.batch.step(&actions)).map_err(bad_value)?;
        self.outcome(py, steps.iter().map(|step| (step.reward, step.info)))
    }

    pub fn play<'py>(
        &mut self,
        py: Python<'py>,
        actions: &[PlanAction],
        is_strict: bool,
    ) -> PyResult<Bound<'py, PyTuple>> {
        for (slot, (action, env)) in actions.iter().zip(self.envs()).enumerate() {
            if let PlanAction::Listed(index) = action {
                index_among(*index, self.planner().plans).map_err(bad_value)?;
            }
            if is_strict && env.info().ending.is_none() {
                let refusal =
                    |cause| InvalidAction::new_err(format!("environment {slot}: {cause}"));
                action.check(env).map_err(refusal)?;
            }
        }
        let steps = py.detach(|| self.batch.step_by(actions, |env, action| action.play(env)));
        self.outcome(py, steps.map_err(bad_value)?.iter().map(|step| (step.reward, step.info)))
    }

    /// What Gymnasium's `step` returns.
    fn outcome<'py>(
        &self,
        py: Python<'py>,
        steps: impl Iterator<Item = (f32, Info)>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let ((rewards, infos), most): ((Vec<_>, Vec<_>), _) = (steps.unzip(), self.planner().plans);
        let observations = plans::observe(py, self.kind, &self.envs(), &self.pool, self.threads)?;
        let masks = matrix(py, self.envs().into_iter().flat_map(plans::mask).collect(), most)?;
        let info = info_dict(py, masks.into_any(), &infos)?;
        let terminated = column(py, &infos, Info::terminated);
        let truncated = column(py, &infos, |info| info.truncated() | info.is_at_step_limit);
        (observations, PyArray1::from_vec(py, rewards), terminated, truncated, info)
            .into_pyobject(py)
    }

    pub fn last_of<'py>(&self, py: Python<'py>, slot: usize) -> PyResult<(Array<'py>, Array<'py>)> {
        let env = self.batch.ended(slot).ok_or_else(|| bad_value("its episode goes on"))?;
        let observation = plans::observe_one(py, self.kind, env, &Pool::default())?;
        Ok((observation, PyArray1::from_vec(py, plans::mask(env)).into_any()))
    }
}
