//! Checks, records and counts an evaluation's games, wherever they were played.

use std::path::PathBuf;
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use spider_gym_eval::{Played, Record, RecordWriter, Report, Scoreboard};

use crate::data::{Data, bad_value, decode};

#[pyclass(module = "spider_gym._native")]
pub struct Scores {
    /// One for each mode so far, with its first round, which later ones must be like.
    modes: Vec<(Scoreboard, Vec<Played>)>,
    writer: Option<RecordWriter>,
}

#[pymethods]
impl Scores {
    #[new]
    fn new(record: Option<PathBuf>) -> PyResult<Self> {
        let writer = record.as_deref().map(RecordWriter::append).transpose().map_err(bad_value)?;
        Ok(Self { modes: Vec::new(), writer })
    }

    /// Adds a shard: for each player, its records in deal order and the seconds that they took.
    fn add(&mut self, shard: Vec<(Vec<String>, f64)>) -> PyResult<()> {
        let deals = shard.iter().map(|(records, _)| records.len()).min().unwrap_or(0);
        (0..deals).try_for_each(|deal| {
            let game = |(records, seconds): &(Vec<String>, f64)| {
                checked(decode(&records[deal])?, seconds / deals as f64)
            };
            self.add_round(shard.iter().map(game).collect::<PyResult<_>>()?)
        })
    }

    /// The report as data and as tables, and its warnings.
    fn report(&self) -> (Data<Report>, String, Vec<String>) {
        let mut report = Report::default();
        self.modes.iter().for_each(|(scoreboard, _)| scoreboard.add_to(&mut report));
        let mending = self.writer.iter().flat_map(RecordWriter::warning);
        let (tables, warnings) = (report.to_string(), mending.chain(report.warnings()).collect());
        (Data(report), tables, warnings)
    }
}

impl Scores {
    fn add_round(&mut self, round: Vec<Played>) -> PyResult<()> {
        let Record { suits, dealing, .. } = round[0].record;
        if self.modes.last().is_none_or(|(_, first)| first[0].record.suits != suits) {
            let names = round.iter().map(|played| played.record.agent.clone()).collect();
            self.modes.push((Scoreboard::new(names, suits, dealing, None), round.clone()));
        }
        let Some((scoreboard, first)) = self.modes.last_mut() else { return Ok(()) };
        for (Played { record, .. }, Played { record: first, .. }) in round.iter().zip(&*first) {
            if (&record.weights, &record.version) != (&first.weights, &first.version) {
                return Err(PyRuntimeError::new_err(format!(
                    "{} played {} with other weights, or another version of spider_gym, than {}",
                    record.agent, record.deal, first.deal
                )));
            }
        }
        if let Some(writer) = &mut self.writer {
            round.iter().try_for_each(|played| writer.write(&played.record))?;
        }
        scoreboard.add(&round);
        Ok(())
    }
}

fn checked(record: Record, seconds: f64) -> PyResult<Played> {
    let replay = record.replay().map_err(bad_value)?;
    let time = Duration::try_from_secs_f64(seconds).map_err(bad_value)?;
    Ok(Played { record, end: *replay.end.view(), outcome: replay.outcome, time })
}
