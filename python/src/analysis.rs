//! Luck, reviews and reports of recorded games.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use serde_json::{Value, json};
use spider_gym_agents::planner::{has_uncovered, view_after_moves};
use spider_gym_env::{Move, View};
use spider_gym_eval::{
    Analyses, Benchmark, GameReview, Group, Judge, Record, Report, ReportBuilder, Reviewer,
    map_in_order,
};

use crate::bot::Bot;
use crate::data::{AnyError, Data, Threads, bad_value, decode, encode, raised, warn};
use crate::records::read_games;
use crate::reset::Views;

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
    groups: Vec<(String, String)>,
) -> PyResult<Shown<Report>> {
    let groups = groups.iter().map(|(name, pattern)| Group::new(name, pattern));
    let refusal = |_| bad_value("each of `groups` needs a name and a pattern");
    let groups = groups.collect::<Result<Vec<_>, _>>().map_err(refusal)?;
    let mut builder =
        ReportBuilder::new(analysing.analyses()?, analysing.benchmark()?, analysing.threads);
    for path in &paths {
        let listen =
            |_, _: &_, _: &_| Python::attach(|py| py.check_signals()).map_err(AnyError::from);
        warn(py, py.detach(|| builder.read_file(path, None, listen)).map_err(raised)?)?;
    }
    builder.add_references().map_err(bad_value)?;
    let grouped = builder.grouped(&groups).map_err(bad_value)?;
    let [report, tables] =
        [builder.report(), builder.brief_report()].map(|own| grouped.added_to(own));
    warn(py, builder.warning().into_iter().chain(report.warnings()))?;
    Ok((Data(report), tables.to_string(), tables.html_fragment()))
}

/// The chance that the next card of a view is each card.
#[pyfunction]
pub fn odds(views: Views) -> PyResult<BTreeMap<String, f64>> {
    let [(view, _)] = views.0[..] else {
        return Err(bad_value(format!("expected one view, not {}", views.0.len())));
    };
    Ok(view.odds().map(|(card, chance)| (card.to_string(), chance)).collect())
}

/// The chance of winning after each list of moves, by a bot's net. It is 0 for resigning, and NaN
/// for an illegal list.
#[pyfunction]
pub fn judge_moves(
    py: Python<'_>,
    bot: &Bot,
    view: Data<View>,
    lists: Vec<Vec<String>>,
) -> PyResult<Vec<f64>> {
    let (judge, Data(view)) = (Judge::of(&bot.bot).map_err(bad_value)?, view);
    let lists: Vec<_> = lists.iter().map(|texts| up_to_a_card(view, texts)).collect();
    let playable = lists.iter().flatten().map(Vec::as_slice);
    let mut chances = py.detach(|| judge.chances_after(&view, playable, bot.seed)).into_iter();
    let chance =
        |list: &Result<_, f64>| list.as_ref().map_or_else(|&own| Some(own), |_| chances.next());
    Ok(lists.iter().filter_map(chance).collect())
}

/// The moves as far as the first new card, or else what the list is worth.
fn up_to_a_card(mut view: View, texts: &[String]) -> Result<Vec<Move>, f64> {
    let mut moves = Vec::new();
    for text in texts {
        if text.trim().eq_ignore_ascii_case("resign") {
            return Err(0.0);
        }
        let chosen = view.parse_move(text).map_err(|_| f64::NAN)?;
        moves.push(chosen);
        view = view_after_moves(&view, &[chosen]);
        if chosen == Move::Deal || has_uncovered(view.tableau()) {
            break;
        }
    }
    if moves.is_empty() { Err(0.0) } else { Ok(moves) }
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
