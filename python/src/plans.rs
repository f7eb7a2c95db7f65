//! Plans as NumPy arrays.

use numpy::prelude::*;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use serde_json::{Value, json};
use spider_gym_agents::{Candidate, PlanEnv, PlanObservation};
use spider_gym_env::Observation;
use spider_gym_io::for_each_on;

use crate::arrays::{Array, Kind, with_kind};
use crate::pool::Pool;

/// A row for each plan of each group. A group is a number of plans and a way to get them, so that
/// this work too is shared between the threads.
pub fn rows<'py>(
    py: Python<'py>,
    (kind, hints): (Kind, bool),
    groups: Vec<(usize, impl IntoIterator<Item = Candidate> + Send)>,
    pool: &Pool,
    threads: usize,
) -> PyResult<Array<'py>> {
    with_kind!(kind, O => {
        let array = pool.lend(py, [groups.iter().map(|group| group.0).sum(), O::PLAN_LEN])?;
        let mut borrowed = array.readwrite();
        let mut rest = borrowed.as_slice_mut()?;
        let jobs = groups.into_iter().map(|(count, plans)| {
            let rows = rest.split_off_mut(..count * O::PLAN_LEN).unwrap_or_default();
            plans.into_iter().zip(rows.chunks_exact_mut(O::PLAN_LEN))
        });
        py.detach(|| {
            for_each_on(threads, jobs, |job| {
                job.for_each(|(plan, row)| O::fill_plan(&plan, hints, row))
            })
        });
        Ok(array.into_any())
    })
}

/// A dict of `view` and `plans`, each with a first axis for the environments.
pub fn observe<'py>(
    py: Python<'py>,
    kind: Kind,
    envs: &[&PlanEnv],
    pool: &Pool,
    threads: usize,
) -> PyResult<Array<'py>> {
    let (count, most) = (envs.len(), envs.first().map_or(1, |env| env.settings().1.plans));
    let (views, plans) = with_kind!(kind, O => {
        let views = pool.lend(py, [count, O::LEN])?;
        let plans = pool.lend(py, [count, most * O::PLAN_LEN])?;
        let (mut views_out, mut plans_out) = (views.readwrite(), plans.readwrite());
        let jobs = envs.iter().zip(views_out.as_slice_mut()?.chunks_exact_mut(O::LEN));
        let jobs = jobs.zip(plans_out.as_slice_mut()?.chunks_exact_mut(most * O::PLAN_LEN));
        py.detach(|| {
            for_each_on(threads, jobs, |((env, view), plans)| env.observe_into::<O>(view, plans))
        });
        (views.into_any(), plans.reshape([count, most, O::PLAN_LEN])?.into_any())
    });
    Ok([("view", views), ("plans", plans)].into_py_dict(py)?.into_any())
}

/// The same for one environment, with no such axis.
pub fn observe_one<'py>(
    py: Python<'py>,
    kind: Kind,
    env: &PlanEnv,
    pool: &Pool,
) -> PyResult<Array<'py>> {
    let observation = observe(py, kind, &[env], pool, 1)?;
    for key in ["view", "plans"] {
        observation.set_item(key, observation.get_item(key)?.get_item(0)?)?;
    }
    Ok(observation)
}

/// Action 0 is always allowed, since a masked softmax over nothing is NaN.
pub fn mask(env: &PlanEnv) -> Vec<i8> {
    (0..env.settings().1.plans).map(|action| (action < env.plan_count().max(1)).into()).collect()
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
