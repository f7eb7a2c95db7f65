//! What a bot makes of the plans in some views, as arrays.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use spider_gym_agents::AnalysedCandidate;
use spider_gym_env::Status;
use spider_gym_eval::words::notation;

use super::Bot;
use crate::arrays::Kind;
use crate::data::{Data, Threads};
use crate::plans;
use crate::pool::Pool;
use crate::reset::Views;

/// The fields of an `Analysis`.
#[pyfunction]
pub fn analyse<'py>(
    py: Python<'py>,
    bot: &Bot,
    views: Views,
    kind: Data<Kind>,
    hints: bool,
    threads: Threads,
) -> PyResult<Bound<'py, PyDict>> {
    let mut found = Vec::new();
    // Ctrl-C is heard between these.
    for views in views.0.chunks(256) {
        found.extend(bot.map(py, views, threads, |(view, _)| match view.status() {
            Status::Playing => {
                bot.bot.agent(view, bot.seed).analyse(view).map_err(|why| bot.failure(why))
            }
            _ => Ok(Vec::new()),
        })?);
        py.check_signals()?;
    }
    let all = || found.iter().flatten();
    let numbers =
        |of: fn(&AnalysedCandidate) -> f64| PyArray1::from_iter(py, all().map(of)).into_any();
    let texts = |plan: &AnalysedCandidate| notation(&plan.candidate.moves);
    let group = vec![(all().count(), all().map(|plan| plan.candidate.clone()))];
    let fields = [
        ("counts", PyArray1::from_iter(py, found.iter().map(|own| own.len() as i64)).into_any()),
        ("moves", all().map(texts).collect::<Vec<_>>().into_pyobject(py)?),
        ("plans", plans::rows(py, (kind.0, hints), group, &Pool::default(), 1)?),
        ("scores", numbers(|plan| plan.candidate.score)),
        ("values", numbers(|plan| plan.estimate.chance())),
        ("advantages", numbers(|plan| plan.estimate.advantage)),
        ("rollouts", PyArray1::from_iter(py, all().map(|plan| plan.rollouts as i64)).into_any()),
        ("rollout_means", numbers(|plan| plan.rollout_mean.unwrap_or(f64::NAN))),
        ("chances", numbers(|plan| plan.chance)),
    ];
    fields.into_py_dict(py)
}
