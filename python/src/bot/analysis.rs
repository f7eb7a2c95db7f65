//! What a bot makes of the plans in some views, as arrays.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use spider_gym_agents::AnalysedCandidate;
use spider_gym_env::Status;
use spider_gym_eval::words::notation;

use super::Bot;
use crate::arrays::{Kind, with_kind};
use crate::plans::plan_rows;
use crate::pool::Pool;
use crate::reset::Views;

impl Bot {
    pub(super) fn analyse_views(
        &self,
        py: Python<'_>,
        views: Views,
        threads: usize,
    ) -> PyResult<Vec<Vec<AnalysedCandidate>>> {
        let mut jobs: Vec<_> =
            views.0.into_iter().map(|(view, _)| (view, Ok(Vec::new()))).collect();
        // Ctrl-C is heard between these.
        for jobs in jobs.chunks_mut(256) {
            self.for_each(py, jobs, threads, |(view, found)| {
                if view.status() == Status::Playing {
                    *found = self.bot.agent(view, self.seed).analyse(view);
                }
            })?;
            py.check_signals()?;
        }
        jobs.into_iter().map(|(_, found)| found.map_err(|cause| self.failure(&cause))).collect()
    }
}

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
        (
            "counts",
            PyArray1::from_iter(py, found.iter().map(|plans| plans.len() as i64)).into_any(),
        ),
        ("moves", all().map(texts).collect::<Vec<_>>().into_pyobject(py)?),
        ("plans", with_kind!(kind, O => plan_rows::<O, _>(py, group, hints, &Pool::default(), 1))?),
        ("scores", numbers(|plan| plan.candidate.score)),
        ("values", numbers(|plan| plan.estimate.chance())),
        ("advantages", numbers(|plan| plan.estimate.advantage)),
        ("rollouts", PyArray1::from_iter(py, all().map(|plan| plan.rollouts as i64)).into_any()),
        ("rollout_means", numbers(|plan| plan.rollout_mean.unwrap_or(f64::NAN))),
        ("chances", numbers(|plan| plan.chance)),
    ];
    fields.into_py_dict(py)
}
