//! A batch of plan environments, and the arrays that it gives.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use serde::{Deserialize, Serialize};
use spider_gym_agents::{PlanBatch, PlanEnv};
use spider_gym_env::{Info, Settings};

use crate::arrays::{Array, Kind, column, index_among, info_dict, matrix};
use crate::bot::Turn;
use crate::data::bad_value;
use crate::plans;
use crate::pool::Pool;

#[derive(Serialize, Deserialize)]
pub struct PlanGames {
    pub batch: PlanBatch,
    kind: Kind,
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
        let most = self.batch.env(0).settings().1.plans;
        let (rewards, infos): (Vec<f32>, Vec<Info>) = match actions {
            Some(indices) => {
                let actions = indices.iter().map(|&index| index_among(index, most));
                let actions = actions.collect::<Result<Vec<_>, _>>().map_err(bad_value)?;
                let steps = py.detach(|| self.batch.step(&actions)).map_err(bad_value)?;
                steps.into_iter().map(|step| (step.reward, step.info)).unzip()
            }
            None => (0..self.batch.slots()).map(|slot| (0.0, self.batch.info(slot))).unzip(),
        };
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
