//! What a bot makes of the plans in some views, as arrays.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use spider_gym_agents::AnalysedCandidate;
use spider_gym_eval::words::notation;

use crate::arrays::Kind;
use crate::plans;
use crate::pool::Pool;

pub fn arrays(
    py: Python<'_>,
    found: Vec<Vec<AnalysedCandidate>>,
    kind: Kind,
    hints: bool,
) -> PyResult<Bound<'_, PyDict>> {
    let all = || found.iter().flatten();
    let numbers =
        |of: fn(&AnalysedCandidate) -> f64| PyArray1::from_iter(py, all().map(of)).into_any();
    let texts = |plan: &AnalysedCandidate| notation(&plan.candidate.moves);
    let group = vec![(all().count(), all().map(|plan| plan.candidate.clone()))];
    let fields = [
        ("counts", PyArray1::from_iter(py, found.iter().map(|own| own.len() as i64)).into_any()),
        ("moves", all().map(texts).collect::<Vec<_>>().into_pyobject(py)?),
        ("plans", plans::rows(py, (kind, hints), group, &Pool::default(), 1)?),
        ("scores", numbers(|plan| plan.candidate.score)),
        ("values", numbers(|plan| plan.estimate.chance())),
        ("advantages", numbers(|plan| plan.estimate.advantage)),
        ("rollouts", PyArray1::from_iter(py, all().map(|plan| plan.rollouts as i64)).into_any()),
        ("rollout_means", numbers(|plan| plan.rollout_mean.unwrap_or(f64::NAN))),
        ("chances", numbers(|plan| plan.chance)),
    ];
    fields.into_py_dict(py)
}
