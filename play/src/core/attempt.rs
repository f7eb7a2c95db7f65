//! What a person did on a deal. It is stored as a record with one more field, which others ignore.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spider_gym_eval::{Grade, Outcome, Record};

use crate::core::store::new_id;

const FORMAT: u32 = 1;

/// One game of a person's.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    /// The moves that stand, who made each, and the result.
    pub record: Record,
    pub(crate) details: Details,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Details {
    format: u32,
    pub origin: Origin,
    pub began: Began,
    /// In milliseconds since 1970.
    pub begun_at: u64,
    pub ended_at: Option<u64>,
    /// Its result can no longer be taken back, so any other line of play is another attempt.
    #[serde(rename = "final")]
    pub is_final: bool,
    /// The moves that were taken back, from the next one to redo.
    pub undone: Vec<Undone>,
    pub edits: Edits,
}

/// How a deal was come by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Nobody noted it.
    Unknown,
    /// By chance.
    Random,
    /// By its number, or from a list.
    Number,
    /// As the deal of the day with this date.
    Day(String),
    /// By its difficulty.
    Grade(Grade),
}

/// A number is that of the first move that was the person's to make.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Began {
    Fresh,
    /// From the start of a deal that the person had played before.
    Again,
    Retry(usize),
    TakeOver(usize),
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Undone {
    #[serde(rename = "move")]
    pub text: String,
    /// Who made it, if that was a bot.
    pub agent: Option<String>,
}

/// A version vector: each copy that an attempt has been through, and when it last changed there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edits(Vec<(String, u64)>);

impl Edits {
    pub fn new(id: &str, time: u64) -> Self {
        Self(vec![(id.to_owned(), time)])
    }

    /// Whether this is the other version, or has come from it.
    pub fn follow(&self, other: &Self) -> bool {
        let has_seen = |(copy, time): &(String, u64)| {
            *time == 0 || self.0.iter().any(|own| own.0 == *copy && own.1 >= *time)
        };
        other.0.iter().all(has_seen)
    }

    /// It moves on even if the clock does not.
    pub fn note_change(&mut self, now: u64) {
        if let Some((_, time)) = self.0.last_mut() {
            *time = now.max(time.saturating_add(1));
        }
    }

    /// From here on, it may change apart from the copy that it was made from.
    pub fn note_copy(&mut self) {
        self.0.retain(|&(_, time)| time > 0);
        self.0.push((new_id(), 0));
    }
}

impl Details {
    pub fn new(origin: Origin, began: Began) -> Self {
        let (undone, edits) = Default::default();
        let (begun_at, ended_at, is_final) = (0, None, false);
        Self { format: FORMAT, origin, began, begun_at, ended_at, is_final, undone, edits }
    }
}

impl Attempt {
    /// Reads one as it is stored. A plain record, as earlier releases saved, is converted here, and
    /// so is one whose further field is damaged.
    pub(crate) fn read(text: &str) -> Result<Self> {
        let mut json: Value = serde_json::from_slice(text.as_bytes())?;
        let details = json.get_mut("attempt").map(Value::take).unwrap_or_default();
        let is_later = details["format"].as_u64().is_some_and(|format| format > FORMAT.into());
        ensure!(!is_later, "it was saved by a later release");
        let mut record = Record::from_json(json)?;
        let id = record.game_id.clone().context("it is not a person's game")?;
        if record.result.is_none() {
            record.result = Some(record.replay()?.outcome);
        }
        let details = serde_json::from_value::<Details>(details).ok();
        let details = details.filter(|own| own.edits.0.iter().any(|edit| edit.1 > 0));
        let details = details.unwrap_or_else(|| {
            let time = record.played_at.unwrap_or(0).max(1);
            let is_final = record.result != Some(Outcome::Unfinished);
            let (ended_at, edits) = (is_final.then_some(time), Edits::new(&id, time));
            Details {
                begun_at: time,
                ended_at,
                is_final,
                edits,
                ..Details::new(Origin::Unknown, Began::Fresh)
            }
        });
        Ok(Self { record, details })
    }

    /// The record keeps the order of its fields, by which a file's last line is known for one.
    pub(crate) fn text(&self) -> Result<String> {
        let mut record = serde_json::to_string(&self.record)?;
        record.pop();
        Ok(format!(r#"{record},"attempt":{}}}"#, json!(self.details)))
    }

    pub(crate) fn id(&self) -> &str {
        self.record.game_id.as_deref().unwrap_or_default()
    }

    pub(crate) fn outcome(&self) -> Outcome {
        self.record.result.unwrap_or(Outcome::Unfinished)
    }

    pub(crate) fn is_unfinished(&self) -> bool {
        self.outcome() == Outcome::Unfinished
    }

    /// The bot that ended it, if one did.
    pub(crate) fn finished_by(&self) -> Option<&str> {
        let finisher = self.record.finisher(self.record.moves.len(), self.outcome());
        (!self.is_unfinished() && finisher != self.record.agent).then_some(finisher)
    }

    /// Whether it began in the middle of another game, and has never gone anywhere from there.
    pub(crate) fn is_untouched(&self) -> bool {
        let (Began::Retry(first) | Began::TakeOver(first)) = self.details.began else {
            return false;
        };
        self.record.moves.len() + 1 == first && self.record.undos == Some(0) && self.is_unfinished()
    }

    /// Whether it has the same cards as this game, whatever the dealing rule.
    pub(crate) fn is_on(&self, game: &Record) -> bool {
        (&self.record.deal, self.record.suits) == (&game.deal, game.suits)
    }

    pub(crate) fn starts_as(&self, game: &Record) -> bool {
        self.is_on(game) && self.record.dealing == game.dealing
    }
}
