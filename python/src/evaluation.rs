//! The driver of an evaluation, with its rounds in shards that can be played anywhere.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use cpu_time::ProcessTime;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use spider_gym_agents::Identity;
use spider_gym_env::{DealPool, Dealing, Layout, Settings, Suits};
use spider_gym_eval::words::notation;
use spider_gym_eval::{
    self as eval, Deal, DealSet, Evaluation, Played, Record, Report, Round, Sprt,
};

use crate::analysis::{Analysing, Shown, for_each};
use crate::batch::MAX_SLOTS;
use crate::data::{Data, bad_value, decode, encode, warn, within};

/// A game that has ended: its place, its record, and its seconds.
pub type Ended = (usize, String, f64);
/// Its number, each player's games to play in it, and its resumed games whose luck is not known.
type Shard = (usize, Vec<Vec<(usize, String)>>, Vec<String>);
/// The report, its warnings, and how many games were reused, as a number and in words.
type Finished = (Shown<Report>, Vec<String>, Option<(u64, String)>);

/// A game to play: its round's place in the shard, and its record with no moves yet. That travels as
/// a line of JSON.
pub struct Header(pub usize, pub Record);

impl<'py> FromPyObject<'_, 'py> for Header {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (place, line): (usize, String) = object.extract()?;
        let header: Record = decode(&line)?;
        match header.version.as_deref() {
            Some(env!("CARGO_PKG_VERSION")) => Ok(Self(place, header)),
            _ => Err(PyRuntimeError::new_err("two machines have different versions of spider_gym")),
        }
    }
}

/// Games that share their calls have no times of their own. Each is charged the process's time since
/// the last one ended, which gives the right mean.
pub struct Laps(ProcessTime);

impl Laps {
    pub fn start() -> Self {
        Self(ProcessTime::now())
    }

    pub fn next(&mut self) -> f64 {
        std::mem::replace(self, Self::start()).0.elapsed().as_secs_f64()
    }
}

#[derive(Deserialize)]
struct Terms {
    deals: Option<Value>,
    suits: Vec<Suits>,
    #[serde(default)]
    dealing: Dealing,
    #[serde(default)]
    layout: Layout,
    move_limit: u32,
    /// A margin, or `true` for the usual one.
    sprt: Option<Value>,
}

#[pyclass(module = "spider_gym._native")]
pub struct Driver {
    terms: Evaluation,
    driver: eval::Driver,
    shard_size: usize,
    /// Each is emptied as it is scored.
    shards: Vec<Vec<Round>>,
}

#[pymethods]
impl Driver {
    #[new]
    fn new(
        terms: Data<Terms>,
        players: Data<Vec<Identity>>,
        analysing: Analysing<'_>,
        batch_size: Bound<'_, PyAny>,
        record: Option<PathBuf>,
        resume: bool,
    ) -> PyResult<Self> {
        let Terms { deals, suits, dealing, layout, move_limit, sprt } = terms.0;
        let (shard_size, benchmark) =
            (within("batch_size", &batch_size, MAX_SLOTS)?, analysing.benchmark()?);
        if benchmark.is_some() && (deals.is_some() || sprt.is_some()) {
            return Err(bad_value(
                "a benchmark has its own deals, so leave out `deals` and `sprt`",
            ));
        }
        let margin = |margin| match margin {
            Value::Bool(_) => Sprt::USUAL_MARGIN.parse(),
            Value::String(text) => text.parse(),
            number => number.to_string().parse(),
        };
        let sprt =
            sprt.map(margin).transpose().map_err(|cause| bad_value(format!("`sprt`: {cause}")))?;
        let deals = deals.unwrap_or_else(|| Evaluation::usual_deals(sprt, benchmark).into());
        let (deals, suits) = deals_and_modes(deals, &suits)?;

        let mut terms = Evaluation::new(Vec::new(), deals.with_layout(layout));
        (terms.suits, terms.dealing, terms.move_limit) = (suits, dealing, move_limit);
        (terms.sprt, terms.benchmark) = (sprt, benchmark);
        terms.threads = NonZeroUsize::new(analysing.threads).unwrap_or(terms.threads);
        terms.analyses = analysing.analyses()?;
        let driver =
            eval::Driver::new(&terms, players.0, record.as_deref(), resume).map_err(bad_value)?;
        warn(batch_size.py(), terms.deals.left_out(&terms.suits).chain(driver.warnings()))?;
        Ok(Self { terms, driver, shard_size, shards: Vec::new() })
    }

    fn next_shard(&mut self) -> PyResult<Option<Shard>> {
        let rounds = self.driver.next_rounds(self.shard_size);
        let Some(first) = rounds.first() else { return Ok(None) };
        let (mut headers, mut unjudged) = (vec![Vec::new(); first.games.len()], Vec::new());
        for (at, round) in rounds.iter().enumerate() {
            for (player, game) in round.games.iter().enumerate() {
                let header = || self.driver.header(round, player);
                let Some((_, moves)) = game else {
                    headers[player].push((at, encode(&header())?));
                    continue;
                };
                let Some(store) = &self.terms.analyses.luck else { continue };
                let start = round.deal.game(round.suits, self.terms.dealing).map_err(bad_value)?;
                if !store.knows(&start, moves) {
                    let mut record = header();
                    record.moves = notation(moves);
                    unjudged.push(encode(&record)?);
                }
            }
        }
        self.shards.push(rounds);
        Ok(Some((self.shards.len() - 1, headers, unjudged)))
    }

    /// Checks and records a game. One that has been added before is passed over.
    fn add(&mut self, number: usize, player: usize, game: Ended) -> PyResult<()> {
        let (at, record, seconds) = (game.0, decode::<Record>(&game.1)?, game.2);
        let (replay, time) =
            (record.replay().map_err(bad_value)?, Duration::from_secs_f64(seconds));
        let played = Played::new(&record, replay.end.view(), replay.outcome, Some(time));
        let Some(round) = self.shards[number].get_mut(at) else { return Ok(()) };
        Ok(self.driver.add(round, player, &record, (played, replay.moves))?)
    }

    /// Counts a shard. `luck` has any lines of `find_luck`, and the rest is found here.
    fn score(&mut self, py: Python<'_>, number: usize, luck: Vec<String>) -> PyResult<()> {
        let (analyses, mut rounds) =
            (&self.terms.analyses, std::mem::take(&mut self.shards[number]));
        if let Some(store) = &analyses.luck {
            luck.iter().try_for_each(|line| decode(line).map(|line| store.add(line)))?;
        }
        if !analyses.is_empty() {
            let analyse = |round| self.driver.analyse(round).map_err(bad_value);
            for_each(py, rounds.iter_mut().collect(), self.terms.threads.get(), analyse)?;
        }
        Ok(rounds.into_iter().try_for_each(|round| self.driver.score(round).map(drop))?)
    }

    /// Leaves the record file in order.
    fn finish(&self) -> PyResult<Finished> {
        let report = self.driver.finish()?;
        let warnings = self.terms.analyses.warning().into_iter().chain(report.warnings()).collect();
        let (text, html) = (report.to_string(), report.html_fragment());
        Ok(((Data(report), text, html), warnings, self.driver.reused()))
    }
}

#[pyfunction]
pub fn list_deals(deals: Data<Value>, suits: Data<Suits>) -> PyResult<Data<Vec<Deal>>> {
    Ok(Data(deals_and_modes(deals.0, &[suits.0])?.0.deals(suits.0).collect()))
}

/// The pool that an environment with these settings draws from.
pub fn pool_of(
    py: Python<'_>,
    deals: Option<Data<Value>>,
    weights: Option<Vec<f64>>,
    settings: &Settings,
) -> PyResult<Option<DealPool>> {
    let Some(Data(deals)) = deals else {
        return weights.map_or(Ok(None), |_| Err(bad_value("`weights` need `deals`")));
    };
    let set = deals_and_modes(deals, &[settings.suits])?.0.with_layout(settings.layout);
    warn(py, set.left_out(&[settings.suits]))?;
    let mut pool = set.pool(settings.suits, settings.dealing).map_err(bad_value)?;
    weights.map_or(Ok(()), |weights| pool.set_weights(&weights)).map_err(bad_value)?;
    Ok(Some(pool))
}

/// `deals` is what `--deals` takes, or a list.
fn deals_and_modes(deals: Value, suits: &[Suits]) -> PyResult<(DealSet, Vec<Suits>)> {
    if suits.is_empty() {
        return Err(bad_value("`suits` holds no mode to play"));
    }
    let set = match deals {
        Value::String(text) => DealSet::from_argument(&text),
        Value::Array(list) => DealSet::from_json(list),
        one => DealSet::from_json([one]),
    };
    set.and_then(|set| set.modes_among(suits).map(|modes| (set, modes))).map_err(bad_value)
}
