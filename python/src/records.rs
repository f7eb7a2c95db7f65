//! The games in record files, and in records that Python holds as dicts.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use serde_json::Value;
use spider_gym_env::View;
use spider_gym_eval::{Record, RecordReader, Replay};

use crate::data::{Data, bad_value, warn, within};

/// Checks the games of a file or a record, or of several of those. `take` gets each with its number,
/// counting from 1, or `only` one of them.
pub fn read_games(
    records: &Bound<'_, PyAny>,
    only: Option<&Bound<'_, PyAny>>,
    mut take: impl FnMut(usize, Record, Replay) -> PyResult<()>,
) -> PyResult<()> {
    let only = only.map(|game| within("game", game, u32::MAX as usize)).transpose()?;
    let (py, path) = (records.py(), records.extract::<PathBuf>().ok());
    let is_one = path.is_some() || records.is_instance_of::<PyDict>();
    let sources = if is_one { &PyList::new(py, [records])?.into_any() } else { records };
    let mut count = 0;
    for source in sources.try_iter()? {
        let source = source?;
        let Ok(path) = source.extract::<PathBuf>() else {
            count += 1;
            let refusal = |cause: String| bad_value(format!("game {count}: {cause}"));
            let record = Record::from_json(source.extract::<Data<Value>>()?.0);
            let record = record.map_err(|cause| refusal(cause.to_string()))?;
            let replay = record.replay().map_err(|cause| refusal(cause.to_string()))?;
            if only.is_none_or(|only| only == count) {
                take(count, record, replay)?;
            }
            continue;
        };
        let mut reader = RecordReader::open(&path).map_err(bad_value)?;
        while let Some((record, replay)) = reader.read().map_err(bad_value)? {
            count += 1;
            py.check_signals()?;
            match only {
                Some(only) if only == count => return take(count, record, replay),
                Some(_) => {}
                None => take(count, record, replay)?,
            }
        }
        warn(py, reader.warning())?;
    }
    let name = path.map_or("the input".to_owned(), |path| path.display().to_string());
    let missing = |game| Err(bad_value(format!("{name} has no game {game}, only {count}")));
    only.filter(|&game| game > count).map_or(Ok(()), missing)
}

/// A title for a game, and its view before each move and at its end.
#[pyfunction]
pub fn views_of_game(
    records: Bound<'_, PyAny>,
    game: Bound<'_, PyAny>,
) -> PyResult<Data<(String, Vec<View>)>> {
    let (mut title, mut views) = (String::new(), Vec::new());
    read_games(&records, Some(&game), |_, record, Replay { mut start, moves, outcome, .. }| {
        title = format!("{} on {}: {outcome}", record.agent, record.deal);
        views.push(*start.view());
        for played in moves {
            start.play(played).map_err(bad_value)?;
            views.push(*start.view());
        }
        Ok(())
    })?;
    Ok(Data((title, views)))
}
