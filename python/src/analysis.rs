//! Luck, reviews and reports of recorded games.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use serde_json::{Value, json};
use spider_gym_eval::{
    Analyses, Benchmark, GameReview, InputError, Played, Reading, Record, Report, ReportBuilder,
    Reviewer, map_in_order,
};

use crate::bot::Bot;
use crate::data::{Data, bad_value, decode, encode};

/// A review as data, as text and as HTML.
type Shown = (Data<Value>, String, String);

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
    pub fn analyses(&self, records: Option<&Path>) -> PyResult<Analyses> {
        let judge = self
            .judge
            .as_ref()
            .map(|own| spider_gym_eval::Judge::of(&own.get().bot))
            .transpose()
            .map_err(bad_value)?;
        let reviewer = self.reviewer.as_ref().map(|own| {
            let mut reviewer = Reviewer::by(own.get().bot.clone());
            reviewer.seed = own.get().seed;
            reviewer
        });
        Ok(Analyses::new(judge, reviewer, self.by_grade, self.benchmark()?, records))
    }

    pub fn benchmark(&self) -> PyResult<Option<Benchmark>> {
        self.benchmark.as_deref().map(str::parse).transpose().map_err(bad_value)
    }
}

/// The lines of a `.luck` file for some records, if their luck is wanted.
#[pyfunction]
pub fn find_luck(
    py: Python<'_>,
    records: Vec<String>,
    analysing: Analysing<'_>,
) -> PyResult<Vec<String>> {
    let (Some(store), threads) = (analysing.analyses(None)?.luck, analysing.threads) else {
        return Ok(Vec::new());
    };
    for_each(py, records, threads, |line| {
        let replay = decode::<Record>(&line)?.replay().map_err(bad_value)?;
        encode(&store.line(&replay.start, &replay.moves).map_err(bad_value)?)
    })
}

/// Each record's review.
#[pyfunction]
pub fn review_records(
    py: Python<'_>,
    records: Data<Vec<Value>>,
    analysing: Analysing<'_>,
) -> PyResult<Vec<Shown>> {
    let (analyses, threads) = (analysing.analyses(None)?, analysing.threads);
    let reviews =
        for_each(py, records.0.into_iter().zip(1..).collect(), threads, |(json, number)| {
            let refusal = |cause: String| bad_value(format!("game {number}: {cause}"));
            let record = Record::from_json(json).map_err(|cause| refusal(cause.to_string()))?;
            let replay = record.replay().map_err(|cause| refusal(cause.to_string()))?;
            let mut played = Played::new(&record, replay.end.view(), replay.outcome, None);
            analyses.complete(&mut played, &replay.start, &replay.moves).map_err(refusal)?;
            Ok(shown(number, &record, &played))
        })?;
    Ok(reviews.into_iter().flatten().collect())
}

/// A report as data, as text and as HTML, and its warnings.
pub type Reported = (Data<Report>, String, String, Vec<String>);

/// The report of some files, and each game's review if there is a reviewer.
#[pyfunction]
pub fn report_files(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    analysing: Analysing<'_>,
    game: Data<Option<u64>>,
) -> PyResult<(Reported, Vec<Shown>)> {
    let mut builder = analysing.benchmark()?.map(ReportBuilder::of_benchmark).unwrap_or_default();
    let (mut reading, mut warnings, mut reviews) = (Reading::default(), Vec::new(), Vec::new());
    (reading.threads, reading.game) = (analysing.threads, game.0);
    for path in &paths {
        reading.analyses =
            analysing.analyses(Some(path.as_path()).filter(|_| analysing.benchmark.is_none()))?;
        let keep = |number, record: &Record, played: &Played| {
            reviews.extend(shown(number, record, played));
            Python::attach(|py| py.check_signals()).map_err(Raised)
        };
        warnings.extend(
            py.detach(|| builder.read_file(path, &reading, keep)).map_err(|raised| raised.0)?,
        );
        warnings.extend(reading.analyses.warning());
    }
    builder.add_references().map_err(bad_value)?;
    let (report, tables) = (builder.report(), builder.brief_report());
    warnings.extend(builder.warning().into_iter().chain(report.warnings()));
    Ok(((Data(report), tables.to_string(), tables.html_fragment(), warnings), reviews))
}

struct Raised(PyErr);

impl From<InputError> for Raised {
    fn from(cause: InputError) -> Self {
        Self(bad_value(cause))
    }
}

fn shown(number: u64, record: &Record, played: &Played) -> Option<Shown> {
    let review = GameReview::new(number, record, played)?;
    Some((Data(json!(review)), review.to_string(), played.review_html()?))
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
