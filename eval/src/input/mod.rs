//! Reading what a user gave, and saying where it is at fault.

mod entries;
mod json;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

pub use entries::{Entries, Entry, MAX_ENTRY, is_debris, uncommented};
pub use json::{Scan, after_fragment, is_tail, scan};
use serde_json::Value;
use spider_gym_io::later_format;

/// The version of records and positions.
pub const FORMAT: u32 = 1;
/// A message may quote a value of megabytes, and its two ends say enough.
const CAUSE_ENDS: usize = 200;

/// A fault in what a user gave, with where it is.
#[derive(Debug, thiserror::Error)]
pub struct InputError {
    path: Option<PathBuf>,
    line: Option<usize>,
    cause: String,
}

impl InputError {
    pub(crate) fn new(cause: impl Display) -> Self {
        let mut cause = cause.to_string();
        let starts = || cause.char_indices().map(|(at, _)| at);
        if let (Some(from), Some(to)) = (starts().nth(CAUSE_ENDS), starts().nth_back(CAUSE_ENDS))
            && from < to
        {
            cause.replace_range(from..to, "…");
        }
        Self { path: None, line: None, cause }
    }

    pub(crate) fn in_file(path: &Path, line: Option<usize>, cause: impl Display) -> Self {
        Self { path: Some(path.to_owned()), line, ..Self::new(cause) }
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

/// Refuses a record or a position from a later release, whose fields may mean something else.
pub fn check_format(what: &str, json: &Value) -> Result<(), String> {
    let other = json.get("format").filter(|format| format.as_f64() != Some(FORMAT.into()));
    other.map_or(Ok(()), |format| Err(later_format(what, format, FORMAT)))
}
