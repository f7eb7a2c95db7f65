//! Plans as NumPy arrays.

use std::sync::LazyLock;

use bytemuck::Pod;
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use serde_json::{Value, json};
use spider_gym_agents::{Candidate, PlanEnv, PlanObservation};
use spider_gym_env::{Compact, Features};
use spider_gym_io::for_each_on;

use crate::arrays::{Array, Kind, with_kind};
use crate::data::bad_value;
use crate::pool::Pool;

/// A row for each plan of each group. A group is a number of plans and a way to get them, so that
/// this work too is shared between the threads.
pub fn plan_rows<
    'py,
    O: PlanObservation<Value: Pod + Element>,
    Plans: IntoIterator<Item = Candidate> + Send,
>(
    py: Python<'py>,
    groups: Vec<(usize, Plans)>,
    hints: bool,
    pool: &Pool,
    threads: usize,
) -> PyResult<Array<'py>> {
    let array =
        pool.lend::<O::Value>(py, [groups.iter().map(|group| group.0).sum(), O::PLAN_LEN])?;
    let mut borrowed = array.readwrite();
    let mut rest = borrowed.as_slice_mut()?;
    let jobs = groups.into_iter().map(|(count, plans)| {
        (plans, rest.split_off_mut(..count * O::PLAN_LEN).unwrap_or_default())
    });
    py.detach(|| {
        for_each_on(threads, jobs, |(plans, rows)| {
            let rows = rows.chunks_exact_mut(O::PLAN_LEN);
            plans.into_iter().zip(rows).for_each(|(plan, row)| O::fill_plan(&plan, hints, row));
        });
    });
    Ok(array.into_any())
}

/// The memory of observations that Python has let go of.
#[derive(Default)]
pub struct Observer([Pool; 2]);

impl Observer {
    /// A dict of `view` and `plans`, each with a first axis for the environments.
    pub fn observe<'py>(
        &self,
        py: Python<'py>,
        kind: Kind,
        envs: &[&PlanEnv],
        threads: usize,
    ) -> PyResult<Array<'py>> {
        let (count, width) = (envs.len(), envs.first().map_or(1, |env| env.settings().1.plans));
        with_kind!(kind, O => self.padded::<O>(py, envs, [count, width], threads))
    }

    /// The same for one environment, with no such axis.
    pub fn observe_one<'py>(
        &self,
        py: Python<'py>,
        kind: Kind,
        env: &PlanEnv,
    ) -> PyResult<Array<'py>> {
        let observation = self.observe(py, kind, &[env], 1)?;
        for key in ["view", "plans"] {
            observation.set_item(key, observation.get_item(key)?.get_item(0)?)?;
        }
        Ok(observation)
    }

    fn padded<'py, O: PlanObservation<Value: Pod + Element>>(
        &self,
        py: Python<'py>,
        envs: &[&PlanEnv],
        [count, width]: [usize; 2],
        threads: usize,
    ) -> PyResult<Array<'py>> {
        let views = self.0[0].lend::<O::Value>(py, [count, O::LEN])?;
        let plans = self.0[1].lend::<O::Value>(py, [count, width * O::PLAN_LEN])?;
        {
            let (mut views, mut plans) = (views.readwrite(), plans.readwrite());
            let views = views.as_slice_mut()?.chunks_exact_mut(O::LEN);
            let plans = plans.as_slice_mut()?.chunks_exact_mut(width * O::PLAN_LEN);
            let jobs = envs.iter().zip(views).zip(plans);
            py.detach(|| {
                for_each_on(threads, jobs, |((env, view), plans)| {
                    env.observe_into::<O>(view, plans)
                })
            });
        }
        let plans = plans.reshape([count, width, O::PLAN_LEN])?;
        Ok([("view", views.into_any()), ("plans", plans.into_any())].into_py_dict(py)?.into_any())
    }
}

/// Action 0 is always allowed, since a masked softmax over nothing is NaN.
pub fn mask(env: &PlanEnv) -> impl Iterator<Item = i8> {
    (0..env.settings().1.plans).map(|action| (action < env.plan_count().max(1)).into())
}

pub fn masks<'py>(py: Python<'py>, envs: &[&PlanEnv]) -> PyResult<Bound<'py, PyArray2<i8>>> {
    let flags: Vec<_> = envs.iter().flat_map(|env| mask(env)).collect();
    let width = flags.len() / envs.len().max(1);
    PyArray1::from_vec(py, flags).reshape([envs.len(), width])
}

pub fn action(index: i64, env: &PlanEnv) -> Result<usize, String> {
    let count = env.settings().1.plans;
    let action = usize::try_from(index).ok().filter(|&action| action < count);
    action.ok_or_else(|| format!("there is no action {index}: they run from 0 to {}", count - 1))
}

#[pyfunction]
pub fn expand_plans<'py>(
    py: Python<'py>,
    compact: PyReadonlyArray2<'py, u8>,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    static POOL: LazyLock<Pool> = LazyLock::new(Pool::default);
    let features = POOL.lend(py, [compact.shape()[0], Features::PLAN_LEN])?;
    let mut borrowed = features.readwrite();
    let outs = borrowed.as_slice_mut()?.chunks_exact_mut(Features::PLAN_LEN);
    let mut rows = compact.as_slice()?.chunks_exact(Compact::PLAN_LEN).zip(outs);
    py.detach(|| rows.try_for_each(|(row, out)| Candidate::expand_row(row, out)))
        .map_err(bad_value)?;
    Ok(features)
}

/// One for each action that the mask allows.
pub fn described(env: &PlanEnv) -> Vec<Value> {
    let describe = |Candidate { moves, end, afterstate, beyond, score, .. }: &Candidate| {
        let moves = spider_gym_eval::words::notation(moves);
        let mut plan =
            json!({ "moves": moves, "end": end, "afterstate": afterstate, "beyond": beyond });
        if env.settings().1.hints {
            plan["score"] = json!(score);
        }
        plan
    };
    match env.plans() {
        [] => vec![json!({ "moves": [], "end": "resign" })],
        plans => plans.iter().map(describe).collect(),
    }
}
