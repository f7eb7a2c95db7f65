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

use crate::input::{Cause, Entries, InputError};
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

impl From<&Game> for Table {
    fn from(game: &Game) -> Self {
        Self { view: *game.view(), assumed: None }
    }
}

pub enum Contents {
    Save(Save),
    Text(Entries),
}

impl Contents {
    pub fn open(path: &Path) -> Result<Self, InputError> {
        Self::of(path, open(path).map_err(|cause| InputError::in_file(path, None, cause))?)
    }

    fn of(path: &Path, mut source: impl Read + Send + 'static) -> Result<Self, InputError> {
        let (mut start, in_file) = (Vec::new(), |cause| InputError::in_file(path, None, cause));
        source.by_ref().take(SIGNATURE).read_to_end(&mut start).map_err(in_file)?;
        let source = Cursor::new(start.clone()).chain(source);
        let read = match &start {
            start if start.starts_with(b"RGMH") => windows::read,
            start if String::from_utf8_lossy(start).contains("<kpat-game") => kpatience::read,
            _ => return Entries::of(path, source).map(Self::Text),
        };
        let save = read(&read_up_to(source, MAX_SAVE).map_err(in_file)?);
        save.map(Self::Save).map_err(|cause| InputError::in_file(path, None, cause))
    }
}

/// What a player would see of each game in a file: a Windows or KPatience save, a typed table, or
/// views, positions and records as JSON. `-` is standard input.
pub fn read_tables(path: &Path) -> Result<Vec<Table>, InputError> {
    views(path, Contents::open(path)?)
}

/// The same for the contents of a file, which messages call `name`.
pub fn tables_in(name: &str, bytes: Vec<u8>) -> Result<Vec<Table>, InputError> {
    views(Path::new(name), Contents::of(Path::new(name), Cursor::new(bytes))?)
}

fn views(path: &Path, contents: Contents) -> Result<Vec<Table>, InputError> {
    let mut entries = match contents {
        Contents::Save(Save { position, dealing }) => {
            let table = Game::from_position(&position, dealing).map(|game| Table::from(&game));
            return Ok(vec![table.map_err(|cause| InputError::in_file(path, None, cause))?]);
        }
        Contents::Text(entries) => entries,
    };
    if !entries.starts_with_json()? {
        return typed::read(&mut entries).map(|view| vec![view]);
    }
    entries.objects("a view, a position or a record", view_of)
}

/// For a record, it is where its moves end.
fn view_of(mut json: Value) -> Result<Table, Cause> {
    // An `exec:` program is sent its view inside a message.
    if json["view"].is_object() {
        json = json["view"].take();
    }
    let is_open = |key: &str| json[key].is_null();
    let (dealing_is_open, runs_are_open) = (is_open("dealing"), is_open("run_suits"));
    if json.get("columns").is_some() {
        let dealing = json.get("dealing").cloned().map(from_json).transpose()?.unwrap_or_default();
        let game = Deal::try_from(json)?.game(Suits::One, dealing)?;
        Ok(Table::new(*game.view(), false, dealing_is_open, false))
    } else if json["moves"].is_array() {
        Ok(Table::from(&Record::from_json(json)?.replay()?.end))
    } else {
        Ok(Table::new(from_json(json)?, false, dealing_is_open, runs_are_open))
    }
}
