//! Scores value functions on the position suite.

use pyo3::prelude::*;
use spider_gym_env::Suits;
use spider_gym_eval::{Suite, SuiteReport};

use super::{Bot, Code};
use crate::data::{Data, Threads, raised};

/// The scores as data and as a table.
#[pyfunction]
pub fn score_on_suite(
    py: Python<'_>,
    bots: Vec<PyRef<'_, Bot>>,
    suits: Data<Vec<Suits>>,
    threads: Threads,
) -> PyResult<(Data<SuiteReport>, String)> {
    let mut report = SuiteReport::default();
    for suite in Suite::shipped(&suits.0) {
        for Bot { bot, code, .. } in bots.iter().map(|bot| &**bot) {
            let score = py.detach(|| match code {
                Code::Value(value) => suite.score_value(bot.name(), &mut value.on(threads.0)),
                _ => suite.score_bot(bot),
            });
            report.add(score.map_err(raised)?);
        }
    }
    let table = report.to_string();
    Ok((Data(report), table))
}
