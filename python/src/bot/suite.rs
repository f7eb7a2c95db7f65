//! Scores bots and value functions on the position suite.

use pyo3::prelude::*;
use spider_gym_env::Suits;
use spider_gym_eval::{Suite, SuiteReport, SuiteScore};

use super::{Bot, Code, raised};
use crate::data::{Data, bad_value};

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
    /// A `Search` is scored by its value function alone.
    fn score(&self, py: Python<'_>, suite: &Suite, threads: usize) -> PyResult<SuiteScore> {
        let name = self.bot.name();
        if let Code::Value(value) = &self.code {
            return py.detach(|| suite.score_value(name, &mut value.on(threads))).map_err(raised);
        }
        let threads = if matches!(self.code, Code::Agent(_)) { 1 } else { threads };
        let mut picks: Vec<_> =
            suite.positions().iter().map(|position| (position, Ok(0))).collect();
        for some in picks.chunks_mut(32 * threads) {
            self.for_each(py, some, threads, |(position, pick)| {
                *pick = position.pick_of(&self.bot, self.seed)
            })?;
            py.check_signals()?;
        }
        let picks = picks.into_iter().map(|(_, pick)| pick).collect::<Result<_, _>>();
        Ok(suite.score(name, picks.map_err(|cause| bad_value(format!("{name}: {cause}")))?))
    }
}
