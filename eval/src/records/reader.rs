//! Reads a file of records.

use std::path::Path;

use itertools::Itertools;

use super::{Record, Replay};
use crate::input::{Entries, Entry, InputError};

/// A warning names no more lines than this.
const NAMED: usize = 10;

/// A game's number in its file, from 1, the line that it starts on, and the game.
pub type Numbered = (u64, usize, Record, Replay);

/// Reads and checks a file's games, one at a time.
pub struct RecordReader {
    entries: Entries,
    games: u64,
    /// The lines of the first few games that were cut off.
    cut_off: Vec<usize>,
    ends_cut_off: bool,
    has_ended: bool,
}

impl RecordReader {
    /// Opens a record file. `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, InputError> {
        Entries::open(path).map(Self::new)
    }

    /// Reads the contents of a file, which messages call `name`.
    pub fn of_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, InputError> {
        Entries::of(Path::new(name), std::io::Cursor::new(bytes)).map(Self::new)
    }

    fn new(entries: Entries) -> Self {
        Self { entries, games: 0, cut_off: Vec::new(), ends_cut_off: false, has_ended: false }
    }

    /// The next whole game, or `None` at the end.
    pub fn read(&mut self) -> Result<Option<(Record, Replay)>, InputError> {
        match self.next_game()? {
            None if self.games == 0 && self.ends_cut_off => {
                Err(self.entries.error_at(self.cut_off[0], "the only game is cut off"))
            }
            game => Ok(game),
        }
    }

    /// Each game up to the first error, or `only` the one with that number.
    pub fn numbered(
        &mut self,
        only: Option<u64>,
    ) -> impl Iterator<Item = Result<Numbered, InputError>> {
        let mut next = move || {
            while let Some((record, replay)) = self.read()? {
                if only.is_none_or(|number| number == self.games) {
                    return Ok(Some((self.games, self.entries.line, record, replay)));
                }
            }
            let missing = |number| self.entries.file_error(format!("it has no game {number}"));
            only.map(missing).map_or(Ok(None), Err)
        };
        let games = std::iter::from_fn(move || next().transpose()).fuse();
        games.take_while_inclusive(move |game| game.is_ok() && only.is_none())
    }

    /// The next whole game, where a file with nothing but fragments is no error.
    pub(super) fn next_game(&mut self) -> Result<Option<(Record, Replay)>, InputError> {
        while let Some(entry) = self.entries.next()? {
            match entry {
                Entry::Object(json) => {
                    let record =
                        Record::from_json(json).map_err(|cause| self.entries.error(cause))?;
                    let replay = record.replay().map_err(|cause| self.entries.error(cause))?;
                    (self.games, self.ends_cut_off) = (self.games + 1, false);
                    return Ok(Some((record, replay)));
                }
                Entry::Text(_) => {
                    return Err(self.entries.error("expected a record, which is a JSON object"));
                }
                Entry::CutOff if self.cut_off.len() > NAMED => {}
                Entry::CutOff => self.cut_off.push(self.entries.line),
            }
            self.ends_cut_off = true;
        }
        self.has_ended = true;
        Ok(None)
    }

    /// Once all is read: a warning if the file was empty, or held games that were cut off, as a
    /// crash or a full disk leaves them.
    pub fn warning(&self) -> Option<String> {
        let warning = match self.cut_off[..] {
            _ if !self.has_ended => return None,
            [] if self.games > 0 => return None,
            [] => self.entries.file_error("it holds no games"),
            [line] => {
                let which = if self.ends_cut_off { "the last" } else { "a" };
                self.entries.error_at(line, format!("{which} game is cut off, and is left out"))
            }
            ref lines => {
                let named = lines.iter().take(NAMED).map(|line| format!("line {line}")).join(", ");
                let more = if lines.len() > NAMED { " and more" } else { "" };
                let cause = format!("games are cut off, and are left out, on {named}{more}");
                self.entries.file_error(cause)
            }
        };
        Some(warning.to_string())
    }
}
