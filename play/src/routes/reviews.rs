//! Record files and reviews, as the page shows them.

use anyhow::Result;
use serde_json::{Value, json};
use spider_gym_env::Move;
use spider_gym_eval::{Record, RecordReader, Replay, ReviewedChoice};

use super::wording::tidied;
use crate::core::words::{notation, with_symbols};
use crate::core::{coach, words};

const CHOICES_SHOWN: usize = 5;

type Games = Vec<(Record, Replay)>;

/// A file's games, as far as they can be read, and what `spider replay` would say of the rest.
pub fn read(name: &str, bytes: Vec<u8>) -> Result<(Games, Option<String>)> {
    let (mut reader, mut games) = (RecordReader::of_bytes(name, bytes)?, Vec::new());
    let warning = loop {
        match reader.read() {
            Ok(Some(game)) => games.push(game),
            Ok(None) => break reader.warning(),
            Err(fault) => break Some(fault.to_string()),
        }
    };
    match warning {
        Some(warning) if games.is_empty() => Err(anyhow::Error::msg(warning)),
        warning => Ok((games, warning.as_deref().map(tidied))),
    }
}

/// A page's numbers would round a large seed, and it has no use for one.
pub fn for_page(mut record: Record) -> Value {
    record.seed = None;
    json!(record)
}

pub fn records(you: &str, name: &str, bytes: Vec<u8>) -> Result<Value> {
    let (games, warning) = read(name, bytes)?;
    let listed = (1..).zip(games).map(|(number, (record, replay))| {
        let player = if record.agent == you { "you" } else { &record.agent };
        let (title, outcome) = (words::title(&record), words::outcome(replay.outcome));
        let label = format!("{number}. {player}, {title}, {outcome}");
        json!({ "label": label, "record": for_page(record) })
    });
    Ok(json!({ "games": listed.collect::<Value>(), "warning": warning }))
}

pub fn review(record: &Record) -> Result<Value> {
    let review = coach::review(record)?;
    let plan = |moves: &[Move], chance: f64, words: String| json!({ "moves": notation(moves), "chance": chance, "words": with_symbols(&words) });
    let choice = |choice: &ReviewedChoice| {
        json!({
            "at": choice.at,
            "by": record.mover(choice.at + 1),
            "error": choice.error(),
            "played": plan(&choice.played, choice.chance, choice.played_in_words()),
            "better": plan(&choice.rival, choice.rival_chance, choice.rival_in_words()),
        })
    };
    Ok(json!({
        "chances": review.chances,
        "luck": review.luck.total,
        "error": review.error(),
        "choices": review.costliest().into_iter().take(CHOICES_SHOWN).map(choice).collect::<Value>(),
    }))
}
