//! Scores value functions on the position suite.

use pyo3::prelude::*;
use spider_gym_env::Suits;
use spider_gym_eval::{Suite, SuiteReport, SuiteScore};

use super::{Bot, Code, raised};
use crate::data::Data;

/// The scores as data and as a table.
#[pyfunction]
pub fn score_on_suite(
    py: Python<'_>,
    bots: Vec<PyRef<'_, Bot>>,
    suits: Data<Vec<Suits>>,
    threads: usize,
) -> PyResult<(Data<SuiteReport>, String)> {
    let mut report = SuiteReport::default();
    for suite in Suite::shipped(&suits.0) {
        for bot in &bots {
            report.add(bot.score(py, &suite, threads)?);
        }
    }
    let table = report.to_string();
    Ok((Data(report), table))
}

impl Bot {
    fn score(&self, py: Python<'_>, suite: &Suite, threads: usize) -> PyResult<SuiteScore> {
        let score = py.detach(|| match &self.code {
            Code::Value(value) => suite.score_value(self.bot.name(), &mut value.on(threads)),
            _ => suite.score_bot(&self.bot),
        });
        score.map_err(raised)
    }
}
