//! Luck, reviews and reports of recorded games.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde_json::{Value, json};
use spider_gym_eval::{
    Analyses, Benchmark, GameReview, Judge, Record, Report, ReportBuilder, Reviewer, map_in_order,
};

use crate::bot::Bot;
use crate::data::{AnyError, Data, Threads, bad_value, decode, encode, raised, warn};
use crate::records::read_games;

/// A report or a review as data, as text and as HTML.
pub type Shown<T> = (Data<T>, String, String);

/// What `evaluate` and `report` are asked to find out.
#[derive(FromPyObject)]
pub struct Analysing<'py> {
    /// The bot whose net finds the luck.
    judge: Option<Bound<'py, Bot>>,
    reviewer: Option<Bound<'py, Bot>>,
    by_grade: bool,
    benchmark: Option<String>,
    pub threads: usize,
}

impl Analysing<'_> {
    pub fn analyses(&self) -> PyResult<Analyses> {
        let judge = self.judge.as_ref().map(|own| Judge::of(&own.get().bot));
        let judge = judge.transpose().map_err(bad_value)?;
        let reviewer = self.reviewer.as_ref().map(|own| own.get().reviewer());
        Ok(Analyses::new(judge, reviewer, self.by_grade, self.benchmark()?))
    }

    pub fn benchmark(&self) -> PyResult<Option<Benchmark>> {
        self.benchmark.as_deref().map(str::parse).transpose().map_err(bad_value)
    }
}

impl Bot {
    fn reviewer(&self) -> Reviewer {
        Reviewer { seed: self.seed, ..Reviewer::by(self.bot.clone()) }
    }
}

/// The lines of a `.luck` file for some records, if their luck is wanted.
#[pyfunction]
pub fn find_luck(
    py: Python<'_>,
    records: Vec<String>,
    analysing: Analysing<'_>,
) -> PyResult<Vec<String>> {
    let (Some(store), threads) = (analysing.analyses()?.luck, analysing.threads) else {
        return Ok(Vec::new());
    };
    for_each(py, records, threads, |line| {
        let replay = decode::<Record>(&line)?.replay().map_err(bad_value)?;
        encode(&store.line(&replay.start, &replay.moves).map_err(bad_value)?)
    })
}

/// The review of each game, or of one.
#[pyfunction]
pub fn review(
    records: Bound<'_, PyAny>,
    game: Option<Bound<'_, PyAny>>,
    bot: &Bot,
    threads: Threads,
) -> PyResult<Vec<Shown<Value>>> {
    let (reviewer, mut games) = (bot.reviewer(), Vec::new());
    read_games(&records, game.as_ref(), |number, record, replay| {
        games.push((number as u64, record, replay));
        Ok(())
    })?;
    for_each(records.py(), games, threads.0, |(number, record, replay)| {
        let refusal = |cause| bad_value(format!("game {number}: {cause}"));
        let review = reviewer.review_game(&replay).map_err(refusal)?;
        let shown = GameReview::new(number, &record, replay.outcome, &review);
        Ok((Data(json!(shown)), shown.to_string(), shown.html()))
    })
}

#[pyfunction]
pub fn report_files(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    analysing: Analysing<'_>,
) -> PyResult<Shown<Report>> {
    let mut builder =
        ReportBuilder::new(analysing.analyses()?, analysing.benchmark()?, analysing.threads);
    for path in &paths {
        let listen =
            |_, _: &_, _: &_| Python::attach(|py| py.check_signals()).map_err(AnyError::from);
        warn(py, py.detach(|| builder.read_file(path, None, listen)).map_err(raised)?)?;
    }
    builder.add_references().map_err(bad_value)?;
    let (report, tables) = (builder.report(), builder.brief_report());
    warn(py, builder.warning().into_iter().chain(report.warnings()))?;
    Ok((Data(report), tables.to_string(), tables.html_fragment()))
}

/// Ctrl-C ends it between two jobs.
pub fn for_each<J: Send, R: Send>(
    py: Python<'_>,
    jobs: Vec<J>,
    threads: usize,
    work: impl Fn(J) -> PyResult<R> + Send + Sync,
) -> PyResult<Vec<R>> {
    let checked = |result| Python::attach(|py| py.check_signals()).and(result);
    py.detach(|| {
        map_in_order(jobs.into_iter(), threads, work, |results| results.map(checked).collect())
    })
}
