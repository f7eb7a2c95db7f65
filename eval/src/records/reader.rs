//! Reads a file of records.

use std::path::Path;

use super::{Record, Replay};
use crate::input::{Entries, Entry, InputError};

/// A warning names no more lines than this.
const NAMED: usize = 10;

/// Reads and checks a file's games, one at a time.
pub struct RecordReader {
    entries: Entries,
    games: u64,
    /// How many games were cut off, and the lines of the first few.
    cut_off: (usize, Vec<String>),
}

impl RecordReader {
    /// Opens a record file. `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, InputError> {
        Ok(Self { entries: Entries::open(path)?, games: 0, cut_off: (0, Vec::new()) })
    }

    /// The next whole game, or `None` at the end.
    pub fn read(&mut self) -> Result<Option<(Record, Replay)>, InputError> {
        match self.next_game()? {
            None if self.games == 0 && self.cut_off.0 > 0 => Err(self
                .entries
                .file_error(format!("the only game is cut off, on {}", self.cut_off.1[0]))),
            game => Ok(game),
        }
    }

    /// The same, where a file with nothing but fragments is no error.
    pub(super) fn next_game(&mut self) -> Result<Option<(Record, Replay)>, InputError> {
        while let Some(entry) = self.entries.next()? {
            match entry {
                Entry::Object(json) => {
                    let record =
                        Record::from_json(json).map_err(|cause| self.entries.error(cause))?;
                    let replay = record.replay().map_err(|cause| self.entries.error(cause))?;
                    self.games += 1;
                    return Ok(Some((record, replay)));
                }
                Entry::Text(text) if !is_tail(&text) => {
                    return Err(self.entries.error("expected a record, which is a JSON object"));
                }
                _ if self.cut_off.0 >= NAMED => {}
                _ => self.cut_off.1.push(format!("line {}", self.entries.line)),
            }
            self.cut_off.0 += 1;
        }
        Ok(None)
    }

    /// Once all is read: a warning if the file was empty, or held games that were cut off, as a
    /// crash or a full disk leaves them.
    pub fn warning(&self) -> Option<String> {
        let (count, lines) = &self.cut_off;
        let (lines, more) = (lines.join(", "), if *count > NAMED { " and more" } else { "" });
        let cause = match count {
            0 if self.games > 0 => return None,
            0 => "it holds no games".to_owned(),
            1 => format!("the game on {lines} is cut off, and is left out"),
            _ => format!("{count} games are cut off, and are left out: {lines}{more}"),
        };
        Some(self.entries.file_error(cause).to_string())
    }
}

/// Whether a line is the end of a record whose start is missing.
pub fn is_tail(line: &str) -> bool {
    line.ends_with('}') && line.matches('}').count() > line.matches('{').count()
}
