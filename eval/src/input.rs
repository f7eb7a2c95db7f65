//! Reads users' files, however their editor saved them, one entry at a time.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The most bytes in a line, a JSON object or a config.
pub const MAX_ENTRY: usize = 16 << 20;

/// A fault in what a user gave, with where it is.
#[derive(Debug, thiserror::Error)]
pub struct InputError {
    path: Option<PathBuf>,
    line: Option<usize>,
    cause: String,
}

impl InputError {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self { path: None, line: None, cause: cause.to_string() }
    }

    pub(crate) fn in_file(path: &Path, line: Option<usize>, cause: impl Display) -> Self {
        Self { path: Some(path.to_owned()), line, cause: cause.to_string() }
    }
}

impl Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}, line {line}: ", path.display())?,
            (Some(path), None) => write!(f, "{}: ", path.display())?,
            (None, _) => {}
        }
        f.write_str(&self.cause)
    }
}

/// Opens a file as UTF-8, going by its byte-order mark if it has one.
fn open(path: &Path) -> Result<Box<dyn Read + Send>, InputError> {
    let file = File::open(path).map_err(|cause| InputError::in_file(path, None, cause))?;
    Ok(Box::new(DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(file)))
}

/// Reads a small text file whole.
pub fn read_text(path: &Path) -> Result<String, InputError> {
    let mut bytes = Vec::new();
    match open(path)?.take(MAX_ENTRY as u64 + 1).read_to_end(&mut bytes) {
        Ok(length) if length > MAX_ENTRY => Err(InputError::in_file(path, None, too_long())),
        Ok(_) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        Err(cause) => Err(InputError::in_file(path, None, cause)),
    }
}

fn too_long() -> String {
    format!("longer than the limit of {} MiB", MAX_ENTRY >> 20)
}

/// Reads a typed value, naming the field at fault.
pub fn from_json<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| error.to_string())
}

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
    last_byte: u8,
    /// Text that has been read, and how much of it is used up.
    pending: String,
    used: usize,
    lines_read: usize,
    /// The line on which the last entry began.
    line: usize,
}

impl Entries {
    pub fn open(path: &Path) -> Result<Self, InputError> {
        let source = BufReader::new(open(path)?);
        Ok(Self {
            path: path.to_owned(),
            source,
            last_byte: 0,
            pending: String::new(),
            used: 0,
            lines_read: 0,
            line: 0,
        })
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
            let between = |c: char| c.is_whitespace() || "[],\u{feff}\u{1a}".contains(c);
            let rest = self.pending[self.used..].trim_start_matches(between);
            self.used = self.pending.len() - rest.len();
            self.line = self.lines_read;
            if rest.starts_with('{') {
                return self.object().map(Some);
            }
            let text = rest.split('#').next().unwrap_or_default().trim().to_owned();
            self.pending.clear();
            self.used = 0;
            if !text.is_empty() {
                return Ok(Some(Entry::Text(text)));
            }
            if !self.read_line()? {
                return Ok(None);
            }
        }
    }

    fn object(&mut self) -> Result<Entry, InputError> {
        loop {
            let mut stream =
                serde_json::Deserializer::from_str(&self.pending[self.used..]).into_iter();
            match stream.next() {
                Some(Ok(value)) => {
                    self.used += stream.byte_offset();
                    return Ok(Entry::Object(value));
                }
                Some(Err(error)) if !error.is_eof() => return Err(self.not_json(&error)),
                _ => {}
            }
            if !self.read_to_brace()? {
                if self.pending[self.used..].trim_end().contains('\n') {
                    return Err(self.error("the file ends inside this JSON object"));
                }
                self.used = self.pending.len();
                return Ok(Entry::CutOff);
            }
        }
    }

    fn not_json(&self, error: &serde_json::Error) -> InputError {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let line = self.line + error.line().saturating_sub(1);
        let start = if line > self.line {
            format!(" in the object from line {}", self.line)
        } else {
            String::new()
        };
        InputError::in_file(&self.path, Some(line), format!("bad JSON{start}: {cause}"))
    }

    /// Reads on until an object might have ended. Returns whether there was more to read.
    fn read_to_brace(&mut self) -> Result<bool, InputError> {
        let before = self.pending.len();
        let mut checked = before;
        while self.read_line()? && !self.pending[checked..].contains('}') {
            checked = self.pending.len();
        }
        Ok(self.pending.len() > before)
    }

    /// Adds a line to `pending`, whether it ends in LF, CRLF or CR. Returns whether there was one.
    fn read_line(&mut self) -> Result<bool, InputError> {
        let room = MAX_ENTRY.saturating_sub(self.pending.len() - self.used);
        let mut line = Vec::new();
        self.lines_read += 1;
        for byte in self.source.by_ref().bytes().take(room + 2) {
            let byte = byte.map_err(|cause| InputError::in_file(&self.path, None, cause))?;
            match (std::mem::replace(&mut self.last_byte, byte), byte) {
                (b'\r', b'\n') => {}
                (_, b'\r' | b'\n') => {
                    line.push(b'\n');
                    break;
                }
                _ => line.push(byte),
            }
        }
        if line.len() > room {
            return Err(InputError::in_file(&self.path, Some(self.lines_read), too_long()));
        }
        self.pending.push_str(&String::from_utf8_lossy(&line));
        Ok(!line.is_empty())
    }
}
