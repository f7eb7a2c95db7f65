//! Games from elsewhere: other programs' saves, and tables as people type them.

mod kpatience;
mod typed;
mod windows;

use std::io::{Cursor, Read};
use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use spider_gym_env::{Dealing, Game, Position, Suit, Suits, View};
use spider_gym_io::{from_json, open, read_up_to};

use crate::input::{Entries, Entry, InputError};
use crate::{Deal, Record};

/// A save holds a screenshot, or every move of its game.
const MAX_SAVE: u64 = 16 << 20;
/// This much of a file tells what it is.
const SIGNATURE: u64 = 512;

/// Another program's saved game. It holds every card.
pub struct Save {
    pub position: Position,
    /// That program's rule.
    dealing: Dealing,
}

/// What a file shows of a game.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// What its player sees.
    pub view: View,
    /// What had to be guessed for that, as a sentence to show first.
    pub assumed: Option<String>,
}

impl Table {
    /// The flags say which of these the file left open.
    fn new(view: View, suits: bool, dealing: bool, run_suits: bool) -> Self {
        let runs = Suit::ALL.map(|suit| format!(" {}", suit.symbol()).repeat(view.runs_of(suit)));
        let guesses = [
            (suits, format!("{} suit(s)", view.suits())),
            (dealing && view.deals_left() > 0, format!("{} dealing", view.dealing())),
            (run_suits && view.runs() > 0, format!("runs:{}", runs.concat())),
        ];
        let guesses: Vec<_> =
            guesses.into_iter().filter_map(|(is_open, text)| is_open.then_some(text)).collect();
        let assumed = format!("Assumed, since the table doesn't say: {}.", guesses.join("; "));
        Self { view, assumed: (!guesses.is_empty()).then_some(assumed) }
    }
}

impl From<View> for Table {
    fn from(view: View) -> Self {
        Self { view, assumed: None }
    }
}

pub enum Contents {
    Save(Save),
    /// All of the file, still to be read.
    Other(Box<dyn Read + Send>),
}

impl Contents {
    pub fn of(mut source: impl Read + Send + 'static) -> Result<Self, String> {
        let mut start = Vec::new();
        source
            .by_ref()
            .take(SIGNATURE)
            .read_to_end(&mut start)
            .map_err(|cause| cause.to_string())?;
        let read = [
            (windows::is_save(&start), windows::read as fn(&[u8]) -> _),
            (kpatience::is_save(&start), kpatience::read),
        ];
        let source = Cursor::new(start).chain(source);
        match read.into_iter().find(|&(fits, _)| fits) {
            Some((_, read)) => {
                read(&read_up_to(source, MAX_SAVE).map_err(|cause| cause.to_string())?)
                    .map(Self::Save)
            }
            None => Ok(Self::Other(Box::new(source))),
        }
    }
}

/// What a player would see of each game in a file: a Windows or KPatience save, a typed table, or
/// views, positions and records as JSON. `-` is standard input.
pub fn read_tables(path: &Path) -> Result<Vec<Table>, InputError> {
    views(path, open(path).map_err(|cause| InputError::in_file(path, None, cause))?)
}

/// The same for the contents of a file, which messages call `name`.
pub fn tables_in(name: &str, bytes: Vec<u8>) -> Result<Vec<Table>, InputError> {
    views(Path::new(name), Cursor::new(bytes))
}

fn views(path: &Path, source: impl Read + Send + 'static) -> Result<Vec<Table>, InputError> {
    let in_file = |cause| InputError::in_file(path, None, cause);
    let mut entries = match Contents::of(source).map_err(in_file)? {
        Contents::Save(Save { position, dealing }) => {
            let game = Game::from_position(&position, dealing)
                .map_err(|cause| in_file(cause.to_string()))?;
            return Ok(vec![(*game.view()).into()]);
        }
        Contents::Other(source) => Entries::of(path, source)?,
    };
    if !entries.starts_with_json()? {
        return typed::read(&mut entries).map(|view| vec![view]);
    }
    let mut views = Vec::new();
    while let Some(entry) = entries.next()? {
        let view = match entry {
            Entry::Object(json) => view_of(json),
            Entry::Text(_) => {
                Err("expected a view, a position or a record, as a JSON object".into())
            }
            Entry::CutOff => Err("this JSON object is cut off".into()),
        };
        views.push(view.map_err(|cause| entries.error(cause))?);
    }
    Ok(views)
}

/// For a record, it is where its moves end.
fn view_of(mut json: Value) -> Result<Table, String> {
    // An `exec:` program is sent its view inside a message.
    if json["view"].is_object() {
        json = json["view"].take();
    }
    let is_open = |key: &str| json[key].is_null();
    let (dealing_is_open, runs_are_open) = (is_open("dealing"), is_open("run_suits"));
    if json.get("columns").is_some() {
        let dealing = json.get("dealing").cloned().map(from_json).transpose()?.unwrap_or_default();
        let deal = Deal::try_from(json).map_err(|cause| cause.to_string())?;
        let game = deal.game(Suits::One, dealing).map_err(|cause| cause.to_string())?;
        Ok(Table::new(*game.view(), false, dealing_is_open, false))
    } else if json["moves"].is_array() {
        let record = Record::from_json(json).map_err(|cause| cause.to_string())?;
        Ok((*record.replay().map_err(|cause| cause.to_string())?.end.view()).into())
    } else {
        Ok(Table::new(from_json(json)?, false, dealing_is_open, runs_are_open))
    }
}
