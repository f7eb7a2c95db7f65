//! Files of records, one game a line.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::entries::{Entries, Entry, MAX_ENTRY};
use crate::{InputError, Record, Replay};

/// How every line that the writer makes begins.
const RECORD_START: &[u8] = b"{\"format\":";

/// Reads and checks a file's games, one at a time.
pub struct RecordReader {
    entries: Entries,
    games: u64,
    cut_off: Option<InputError>,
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
                self.cut_off =
                    Some(self.entries.error("the last game is cut off, and is left out"));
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
    pub fn warning(&mut self) -> Option<InputError> {
        let empty = || (self.games == 0).then(|| self.entries.file_error("it holds no games"));
        self.cut_off.take().or_else(empty)
    }
}

/// Adds games to a file, after those already in it.
#[derive(Debug)]
pub struct RecordWriter {
    path: PathBuf,
    file: File,
}

impl RecordWriter {
    /// Opens or creates a record file. A last line that a crash cut off is dropped, and a file
    /// that holds anything but records is refused.
    pub fn append(path: &Path) -> Result<Self, InputError> {
        let open = || {
            if path.metadata().is_ok_and(|metadata| metadata.is_file()) {
                mend_end(&mut OpenOptions::new().read(true).write(true).open(path)?)?;
            }
            OpenOptions::new().append(true).create(true).open(path)
        };
        let file = open().map_err(|cause| InputError::in_file(path, None, cause))?;
        Ok(Self { path: path.to_owned(), file })
    }

    /// Writes a game at once, and in one piece.
    pub fn write(&mut self, record: &Record) -> io::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        let named =
            |cause: io::Error| io::Error::other(format!("{}: {cause}", self.path.display()));
        self.file.write_all(&line).map_err(named)
    }
}

/// Leaves the file ending in a whole record and a line break.
fn mend_end(file: &mut File) -> io::Result<()> {
    let start = file.metadata()?.len().saturating_sub(MAX_ENTRY as u64);
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut tail)?;

    let mut lines = tail.rsplit(|&byte| byte == b'\n');
    let unended = lines.next().unwrap_or_default();
    let is_cut_off = !unended.is_empty()
        && unended.iter().zip(RECORD_START).all(|(a, b)| a == b)
        && serde_json::from_slice::<serde_json::Value>(unended).is_err_and(|error| error.is_eof());
    let mut whole =
        Some(unended).filter(|_| !is_cut_off).into_iter().chain(lines).map(|line| {
            String::from_utf8_lossy(line).trim_start_matches('\u{feff}').trim().to_owned()
        });
    let is_record =
        |line: &str| serde_json::from_str(line).is_ok_and(|json| Record::from_json(json).is_ok());
    if whole
        .find(|line| !line.is_empty() && !line.starts_with('#'))
        .is_some_and(|line| !is_record(&line))
    {
        let cause = "it doesn't end in a one-line UTF-8 record, so no games are added to it";
        return Err(io::Error::other(cause));
    }

    if is_cut_off {
        file.set_len(start + (tail.len() - unended.len()) as u64)
    } else if unended.is_empty() {
        Ok(())
    } else {
        file.write_all(b"\n")
    }
}
