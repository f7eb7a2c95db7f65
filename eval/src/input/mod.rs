//! Reading what a user gave, and saying where it is at fault.

mod entries;
mod json;

use std::fmt::Display;
use std::path::Path;

pub use entries::{Entries, Entry, MAX_ENTRY, is_debris, uncommented};
pub use json::{Scan, after_fragment, is_tail, scan};
use serde_json::Value;
use spider_gym_io::later_format;

/// The version of records and positions.
pub const FORMAT: u32 = 1;
/// A message may quote a value of megabytes, and its two ends say enough.
const CAUSE_ENDS: usize = 200;

/// Why some input is refused, until it is known where that input is.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A fault in what a user gave, with where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InputError(String);

impl InputError {
    pub(crate) fn new(cause: impl Display) -> Self {
        let mut cause = cause.to_string();
        let starts = || cause.char_indices().map(|(at, _)| at);
        if let (Some(from), Some(to)) = (starts().nth(CAUSE_ENDS), starts().nth_back(CAUSE_ENDS))
            && from < to
        {
            cause.replace_range(from..to, "…");
        }
        Self(cause)
    }

    pub(crate) fn in_file(path: &Path, line: Option<usize>, cause: impl Display) -> Self {
        let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
        Self(format!("{}{line}: {}", path.display(), Self::new(cause)))
    }
}

/// Refuses a record or a position from a later release, whose fields may mean something else.
pub fn check_format(what: &str, json: &Value) -> Result<(), String> {
    let other = json.get("format").filter(|format| format.as_f64() != Some(FORMAT.into()));
    other.map_or(Ok(()), |format| Err(later_format(what, format, FORMAT)))
}
