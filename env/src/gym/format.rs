//! The version of an environment's saved state.

use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

/// Written as the current version, and refuses to read any other.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Format;

impl From<Format> for u32 {
    fn from(_: Format) -> Self {
        FORMAT
    }
}

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(found: u32) -> Result<Self, String> {
        let known = (found == FORMAT).then_some(Self);
        known.ok_or_else(|| {
            format!("the state has format {found}, but this version reads format {FORMAT}")
        })
    }
}
