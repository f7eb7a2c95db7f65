//! A file of deals or records, one entry at a time and in bounded memory.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde_json::Value;

use super::nesting::Nesting;
use crate::InputError;

/// The most bytes in a JSON object, or in any other line.
pub const MAX_ENTRY: usize = 16 << 20;

/// What spreadsheets write for a formula that failed. They are no comments.
const FAILED_CELLS: [&[u8]; 5] = [b"#N/A", b"#REF!", b"#VALUE!", b"#NAME?", b"#DIV/0!"];

pub enum Entry {
    /// A JSON object, on one line or several, alone or in an array.
    Object(Value),
    /// Any other line, less its comment.
    Text(String),
    /// The file ends inside an object's only line, as a crash leaves it.
    CutOff,
}

pub struct Entries {
    path: PathBuf,
    source: BufReader<Box<dyn Read + Send>>,
    /// The bytes of the entry that is being read.
    bytes: Vec<u8>,
    lines: LineCount,
    /// The line on which the last entry began.
    line: usize,
}

/// Lines may end in LF, CRLF or CR.
#[derive(Default)]
struct LineCount {
    ended: usize,
    last_byte: u8,
}

impl LineCount {
    fn add(&mut self, byte: u8) {
        self.ended += usize::from(byte == b'\r' || byte == b'\n' && self.last_byte != b'\r');
        self.last_byte = byte;
    }
}

impl Entries {
    pub fn open(path: &Path) -> Result<Self, InputError> {
        let file = spider_gym_io::open_text(path)
            .map_err(|cause| InputError::in_file(path, None, cause))?;
        let (path, source) = (path.to_owned(), BufReader::new(Box::new(file) as Box<_>));
        Ok(Self { path, source, bytes: Vec::new(), lines: LineCount::default(), line: 0 })
    }

    /// An error at the last entry.
    pub fn error(&self, cause: impl Display) -> InputError {
        InputError::in_file(&self.path, Some(self.line), cause)
    }

    pub fn file_error(&self, cause: impl Display) -> InputError {
        InputError::in_file(&self.path, None, cause)
    }

    pub fn next(&mut self) -> Result<Option<Entry>, InputError> {
        loop {
            self.bytes.clear();
            self.line = self.lines.ended + 1;
            let Some(stop) = self.read_until(|byte| b"{#\r\n".contains(&byte))? else {
                return Ok(self.text().map(Entry::Text));
            };
            let text = self.text();
            if stop == b'{' && text.is_none() {
                return self.object().map(Some);
            }
            if !is_line_end(stop) {
                self.read_until(is_line_end)?;
            }
            let is_failed_cell = FAILED_CELLS.contains(&self.bytes.trim_ascii());
            let text = if stop == b'{' || is_failed_cell { self.text() } else { text };
            if text.is_some() {
                return Ok(text.map(Entry::Text));
            }
        }
    }

    /// What has been read, less its last delimiter, and less what may stand between entries: an
    /// array's punctuation, and debris.
    fn text(&self) -> Option<String> {
        let between = |c: char| is_debris(c) || "[],".contains(c);
        let text = String::from_utf8_lossy(&self.bytes);
        let text = text.strip_suffix(['{', '#']).unwrap_or(&text);
        Some(text.trim_start_matches(between).trim_end().to_owned()).filter(|text| !text.is_empty())
    }

    /// Its opening brace has been read.
    fn object(&mut self) -> Result<Entry, InputError> {
        self.bytes.splice(.., *b"{");
        let mut nesting = Nesting::default();
        let read = self.read_until(|byte| nesting.is_ended_by(byte));
        if let Some(too_much) = nesting.excess().map(|cause| self.error(cause)).or(read.err()) {
            // One that was cut off swallows those after it, and the fault is where they meet.
            let fault = serde_json::from_slice::<IgnoredAny>(&self.bytes).err();
            return Err(fault.filter(|e| !e.is_eof()).map_or(too_much, |e| self.not_json(&e)));
        }
        let text = String::from_utf8_lossy(&self.bytes);
        let text = text.trim_end_matches(is_debris);
        match serde_json::from_str(text) {
            Ok(value) => Ok(Entry::Object(value)),
            Err(error) if !error.is_eof() => Err(self.not_json(&error)),
            Err(_) if text.bytes().any(is_line_end) => {
                Err(self.error("the file ends inside this JSON object"))
            }
            Err(_) => Ok(Entry::CutOff),
        }
    }

    fn not_json(&self, error: &serde_json::Error) -> InputError {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let line = self.line + error.line().saturating_sub(1);
        let start = if line > self.line {
            format!(" in the object from line {}, which may have been cut off", self.line)
        } else {
            String::new()
        };
        InputError::in_file(&self.path, Some(line), format!("bad JSON{start}: {cause}"))
    }

    /// Adds to `bytes`, up to and with the first that `is_last`. Returns it, unless the file ends.
    fn read_until(
        &mut self,
        mut is_last: impl FnMut(u8) -> bool,
    ) -> Result<Option<u8>, InputError> {
        loop {
            let path = &self.path;
            let chunk = self.source.fill_buf().map_err(|e| InputError::in_file(path, None, e))?;
            let last = chunk.iter().position(|&byte| is_last(byte));
            let taken = &chunk[..last.map_or(chunk.len(), |at| at + 1)];
            taken.iter().for_each(|&byte| self.lines.add(byte));
            self.bytes.extend_from_slice(taken);
            let (length, last) = (taken.len(), last.map(|at| chunk[at]));
            self.source.consume(length);
            if self.bytes.len() > MAX_ENTRY {
                return Err(self.error(format!("longer than the limit of {} MiB", MAX_ENTRY >> 20)));
            } else if last.is_some() || length == 0 {
                return Ok(last);
            }
        }
    }
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\r' || byte == b'\n'
}

/// Space, and what editors, joining files and crashes leave round entries.
pub fn is_debris(c: char) -> bool {
    c.is_whitespace() || "\u{feff}\u{1a}\0\u{fffd}".contains(c)
}
