//! A file of deals or records, one entry at a time and in bounded memory.

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;
use smart_default::SmartDefault;
use spider_gym_io::{as_text, is_line_end, open};

use super::json::{Scan, after_fragment, build, is_tail, scan};
use super::{Cause, InputError};

/// The most bytes in a JSON object, or in any other line.
pub const MAX_ENTRY: usize = 16 << 20;
const CHUNK: usize = 64 << 10;
/// Each may cost a scan of a whole entry, and no crash leaves so many.
const MAX_FRAGMENTS_IN_A_ROW: usize = 30;

/// What spreadsheets write for a formula that failed. They are no comments.
const FAILED_CELLS: [&str; 5] = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!"];

pub enum Entry {
    /// A JSON object, on one line or several, alone or in an array.
    Object(Value),
    /// Any other line, less its comment.
    Text(String),
    /// The start or the end of an object on one line, as a crash or a full disk leaves it.
    CutOff,
}

#[derive(SmartDefault)]
pub struct Entries {
    path: PathBuf,
    #[default(Box::new(std::io::empty()))]
    source: Box<dyn Read + Send>,
    has_ended: bool,
    /// Bytes from the source, of which the first `used` have been dealt with.
    window: Vec<u8>,
    used: usize,
    /// The last byte used, and the line of the next. Lines may end in LF, CRLF or CR.
    #[default((0, 1))]
    place: (u8, usize),
    /// How many objects have been cut off since the last whole one.
    fragments: usize,
    /// The line on which the last entry began.
    pub line: usize,
}

impl Entries {
    pub fn open(path: &Path) -> Result<Self, InputError> {
        Self::of(path, open(path).map_err(|cause| InputError::in_file(path, None, cause))?)
    }

    /// `path` only names the source in messages.
    pub fn of(path: &Path, source: impl Read + Send + 'static) -> Result<Self, InputError> {
        let text = as_text(source).map_err(|cause| InputError::in_file(path, None, cause))?;
        Ok(Self { path: path.to_owned(), source: Box::new(text), line: 1, ..Self::default() })
    }

    /// An error at the last entry.
    pub fn error(&self, cause: impl Display) -> InputError {
        self.error_at(self.line, cause)
    }

    pub fn error_at(&self, line: usize, cause: impl Display) -> InputError {
        InputError::in_file(&self.path, Some(line), cause)
    }

    pub fn file_error(&self, cause: impl Display) -> InputError {
        InputError::in_file(&self.path, None, cause)
    }

    /// The whole lines among the first few kilobytes, which are still to be read.
    pub fn preview(&mut self) -> Result<String, InputError> {
        self.find(|bytes| (bytes.len() >= CHUNK).then_some(()))?;
        let rest = self.rest();
        let end = rest.iter().rposition(is_line_end).filter(|_| !self.has_ended);
        Ok(String::from_utf8_lossy(&rest[..end.unwrap_or(rest.len())]).into_owned())
    }

    /// Whether the first entry is a JSON object.
    pub fn starts_with_json(&mut self) -> Result<bool, InputError> {
        self.find(|bytes| (bytes.len() >= CHUNK).then_some(()))?;
        let start = String::from_utf8_lossy(self.rest());
        let mut lines =
            start.split(['\r', '\n']).map(|line| uncommented(line).trim_start_matches(is_between));
        Ok(lines.find(|line| !line.is_empty()).is_some_and(|line| line.starts_with('{')))
    }

    pub fn next(&mut self) -> Result<Option<Entry>, InputError> {
        loop {
            self.line = self.place.1;
            let stop = self.find(|bytes| bytes.iter().position(|byte| b"{\r\n".contains(byte)))?;
            if let Some(at) = stop.filter(|&at| self.rest()[at] == b'{')
                && String::from_utf8_lossy(&self.rest()[..at]).chars().all(is_between)
            {
                self.advance(at);
                return self.object().map(Some);
            }
            let Some(line) = self.next_line()? else { return Ok(None) };
            let text = uncommented(&line);
            if is_tail(text) {
                return Ok(Some(Entry::CutOff));
            } else if !text.chars().all(is_between) {
                return Ok(Some(Entry::Text(text.to_owned())));
            }
        }
    }

    /// Reads a file that must hold only whole objects, each of which is `what`.
    pub fn objects<T>(
        mut self,
        what: &str,
        read: impl Fn(Value) -> Result<T, Cause>,
    ) -> Result<Vec<T>, InputError> {
        let mut objects = Vec::new();
        while let Some(entry) = self.next()? {
            objects.push(match entry {
                Entry::Object(json) => read(json).map_err(|cause| self.error(cause))?,
                Entry::Text(_) => {
                    return Err(self.error(format!("expected {what}, as a JSON object")));
                }
                Entry::CutOff => return Err(self.error("this JSON object is cut off")),
            });
        }
        Ok(objects)
    }

    /// The next line as it is. A CRLF also gives an empty one.
    pub fn next_line(&mut self) -> Result<Option<String>, InputError> {
        self.line = self.place.1;
        let end = self.find(|bytes| bytes.iter().position(is_line_end))?;
        let line =
            String::from_utf8_lossy(&self.rest()[..end.unwrap_or(self.rest().len())]).into_owned();
        self.advance(end.map_or(self.rest().len(), |end| end + 1));
        Ok((end.is_some() || !line.is_empty()).then_some(line))
    }

    fn object(&mut self) -> Result<Entry, InputError> {
        let found = self.find(|bytes| Some(scan(bytes)).filter(|s| !matches!(s, Scan::Prefix)))?;
        let (reach, cause) = match found {
            Some(Scan::Whole(length)) => {
                let value = build(&self.rest()[..length]).map_err(|cause| self.error(cause))?;
                self.advance(length);
                self.fragments = 0;
                return Ok(Entry::Object(value));
            }
            Some(Scan::Fault(at, error)) => (self.rest().len().min(at + 8), self.not_json(&error)),
            _ => (self.rest().len(), self.error("the file ends inside this JSON object")),
        };
        let length = self.fragment(reach)?.filter(|_| self.fragments < MAX_FRAGMENTS_IN_A_ROW);
        self.advance(length.ok_or(cause)?);
        self.fragments += 1;
        Ok(Entry::CutOff)
    }

    /// The length of an object that fails within `reach`, if that is because it was cut off.
    fn fragment(&mut self, reach: usize) -> Result<Option<usize>, InputError> {
        let mut lines = self.rest()[..reach].split(|byte| is_line_end(byte) || *byte == 0);
        let line = lines.next().unwrap_or_default();
        if let Some(length) = after_fragment(line) {
            return Ok(Some(length));
        }
        let (length, text) = (line.len(), String::from_utf8_lossy(line));
        let is_prefix = matches!(scan(text.trim_end_matches(is_debris).as_bytes()), Scan::Prefix);
        let next = self.find(|bytes| bytes[length..].iter().copied().find(u8::is_ascii_graphic))?;
        Ok((is_prefix && matches!(next, None | Some(b'{' | b'#'))).then_some(length))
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
        self.error_at(line, format!("bad JSON{start}: {cause}"))
    }

    fn rest(&self) -> &[u8] {
        &self.window[self.used..]
    }

    fn advance(&mut self, length: usize) {
        for &byte in &self.window[self.used..][..length] {
            let ends_line = byte == b'\r' || byte == b'\n' && self.place.0 != b'\r';
            self.place = (byte, self.place.1 + usize::from(ends_line));
        }
        self.used += length;
    }

    /// Shows `search` more and more of what is to come, until it finds something or the file ends.
    fn find<T>(&mut self, search: impl Fn(&[u8]) -> Option<T>) -> Result<Option<T>, InputError> {
        loop {
            let (found, seen) = (search(self.rest()), self.rest().len());
            if found.is_none() && seen > MAX_ENTRY {
                return Err(self.error(format!("longer than the limit of {} MiB", MAX_ENTRY >> 20)));
            } else if found.is_some() || self.has_ended {
                return Ok(found);
            }
            self.window.drain(..std::mem::take(&mut self.used));
            let more = seen.max(CHUNK).min(MAX_ENTRY + 1 - seen);
            let read = self.source.by_ref().take(more as u64).read_to_end(&mut self.window);
            self.has_ended = read.map_err(|cause| self.file_error(cause))? < more;
        }
    }
}

/// An array's punctuation may stand between entries.
fn is_between(c: char) -> bool {
    is_debris(c) || "[],".contains(c)
}

/// Space, and what editors, joining files and crashes leave round entries.
pub fn is_debris(c: char) -> bool {
    c.is_whitespace() || "\u{feff}\u{1a}\0\u{fffd}".contains(c)
}

/// Text less its comment and its debris.
pub fn uncommented(text: &str) -> &str {
    match text.trim_matches(is_debris) {
        // A fence comes with text that was copied from Markdown.
        text if text.starts_with("```") => "",
        text if FAILED_CELLS.contains(&text) => text,
        text => text.split('#').next().unwrap_or_default().trim_end(),
    }
}
