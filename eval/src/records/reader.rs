//! Reads a file of records.

use std::path::Path;

use super::{Record, Replay};
use crate::input::{Entries, Entry, InputError};

/// Reads and checks a file's games, one at a time.
pub struct RecordReader {
    entries: Entries,
    games: u64,
    cut_off: Option<String>,
}

impl RecordReader {
    /// Opens a record file.
    pub fn open(path: &Path) -> Result<Self, InputError> {
        Ok(Self { entries: Entries::open(path)?, games: 0, cut_off: None })
    }

    /// The next game, or `None` at the end.
    pub fn read(&mut self) -> Result<Option<(Record, Replay)>, InputError> {
        let json = match self.entries.next()? {
            Some(Entry::Object(json)) => json,
            Some(Entry::CutOff) if self.games > 0 => {
                let warning = self.entries.error("the last game is cut off, and is left out");
                self.cut_off = Some(warning.to_string());
                return Ok(None);
            }
            Some(Entry::CutOff) => return Err(self.entries.error("the only game is cut off")),
            Some(Entry::Text(_)) => {
                return Err(self.entries.error("expected a record, which is a JSON object"));
            }
            None => return Ok(None),
        };
        let record = Record::from_json(json).map_err(|cause| self.entries.error(cause))?;
        let replay = record.replay().map_err(|cause| self.entries.error(cause))?;
        self.games += 1;
        Ok(Some((record, replay)))
    }

    /// Once all is read: a warning if the file was empty, or ended in the middle of a game, as a
    /// crash leaves it.
    pub fn warning(&self) -> Option<String> {
        let empty = || self.entries.file_error("it holds no games").to_string();
        self.cut_off.clone().or_else(|| (self.games == 0).then(empty))
    }
}
