//! The driver of an evaluation, with its rounds in shards that can be played anywhere.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use spider_gym_agents::Identity;
use spider_gym_env::{Dealing, Suits};
use spider_gym_eval::words::notation;
use spider_gym_eval::{self as eval, Deal, DealSet, Evaluation, Played, Record, Round, Sprt};

use crate::analysis::{Analysing, Reported, for_each};
use crate::batch::MAX_SLOTS;
use crate::data::{Data, Ended, Header, bad_value, decode, encode, within};

#[derive(Deserialize)]
struct Terms {
    deals: Option<Value>,
    suits: Vec<Suits>,
    #[serde(default)]
    dealing: Dealing,
    move_limit: u32,
    /// A margin, or `true` for the usual one.
    sprt: Option<Value>,
}

#[pyclass(frozen, module = "spider_gym._native")]
pub struct Driver {
    terms: Evaluation,
    driver: eval::Driver,
    shard_size: usize,
    /// Those that are being played, by their numbers.
    shards: Mutex<HashMap<usize, Vec<Round>>>,
    #[pyo3(get)]
    warnings: Vec<String>,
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
        let Terms { deals, suits, dealing, move_limit, sprt } = terms.0;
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

        let mut terms = Evaluation::new(Vec::new(), deals);
        (terms.suits, terms.dealing, terms.move_limit) = (suits, dealing, move_limit);
        (terms.sprt, terms.benchmark) = (sprt, benchmark);
        terms.threads = NonZeroUsize::new(analysing.threads).unwrap_or(terms.threads);
        terms.analyses = analysing.analyses(record.as_deref())?;
        let driver =
            eval::Driver::new(&terms, players.0, record.as_deref(), resume).map_err(bad_value)?;
        let warnings = terms.deals.left_out(&terms.suits).chain(driver.warnings()).collect();
        Ok(Self { terms, driver, shard_size, shards: Mutex::default(), warnings })
    }

    /// Starts the next shard, if there is one, and gives each player's games to play in it.
    fn begin(&self, number: usize) -> PyResult<Option<Vec<Vec<Header>>>> {
        let rounds = self.driver.next_rounds(self.shard_size);
        let Some(first) = rounds.first() else { return Ok(None) };
        let headers = |player: usize| {
            let lacking =
                rounds.iter().enumerate().filter(|(_, round)| round.games[player].is_none());
            lacking
                .map(|(at, round)| Ok((at, encode(&self.driver.header(round, player))?)))
                .collect()
        };
        let headers = (0..first.games.len()).map(headers).collect::<PyResult<_>>()?;
        self.shards().insert(number, rounds);
        Ok(Some(headers))
    }

    /// The records of a shard's resumed games whose luck is still to be found.
    fn unjudged(&self, number: usize) -> PyResult<Vec<String>> {
        let (shards, mut records) = (self.shards(), Vec::new());
        let Some((store, rounds)) = self.terms.analyses.luck.as_ref().zip(shards.get(&number))
        else {
            return Ok(records);
        };
        for round in rounds {
            let mut record = self.driver.header(round, 0);
            let start = round.deal.game(round.suits, record.dealing).map_err(bad_value)?;
            for (_, moves) in
                round.games.iter().flatten().filter(|game| !store.knows(&start, &game.1))
            {
                record.moves = notation(moves);
                records.push(encode(&record)?);
            }
        }
        Ok(records)
    }

    /// Checks and records a game. One that has been added before is passed over.
    fn add(&self, number: usize, player: usize, game: Ended) -> PyResult<()> {
        let (at, record, seconds) = (game.0, decode::<Record>(&game.1)?, game.2);
        let (replay, time) =
            (record.replay().map_err(bad_value)?, Duration::from_secs_f64(seconds));
        let played = Played::new(&record, replay.end.view(), replay.outcome, Some(time));
        match self.shards().get_mut(&number) {
            Some(rounds) => {
                Ok(self.driver.add(&mut rounds[at], player, &record, (played, replay.moves))?)
            }
            None => Ok(()),
        }
    }

    /// Counts a shard. `luck` has any lines of `find_luck`, and the rest is found here.
    fn score(&self, py: Python<'_>, number: usize, luck: Vec<String>) -> PyResult<()> {
        let (analyses, mut rounds) =
            (&self.terms.analyses, self.shards().remove(&number).unwrap_or_default());
        if let Some(store) = &analyses.luck {
            luck.iter().try_for_each(|line| decode(line).map(|line| store.add(line)))?;
        }
        if !analyses.is_empty() {
            let analyse = |round| self.driver.analyse(round).map_err(bad_value);
            for_each(py, rounds.iter_mut().collect(), self.terms.threads.get(), analyse)?;
        }
        Ok(rounds.into_iter().try_for_each(|round| self.driver.score(round).map(drop))?)
    }

    /// Leaves the record file in order. Gives the report, and how many games were reused.
    fn finish(&self) -> PyResult<(Reported, Option<(u64, String)>)> {
        let report = self.driver.finish()?;
        let warnings = self.terms.analyses.warning().into_iter().chain(report.warnings()).collect();
        let (text, html) = (report.to_string(), report.html_fragment());
        Ok(((Data(report), text, html, warnings), self.driver.reused()))
    }
}

impl Driver {
    fn shards(&self) -> MutexGuard<'_, HashMap<usize, Vec<Round>>> {
        self.shards.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pyfunction]
pub fn list_deals(deals: Data<Value>, suits: Data<Suits>) -> PyResult<Data<Vec<Deal>>> {
    Ok(Data(deals_and_modes(deals.0, &[suits.0])?.0.deals(suits.0).collect()))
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
