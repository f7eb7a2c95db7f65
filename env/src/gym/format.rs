//! The version of an environment's saved state.

use serde::{Deserialize, Serialize};

pub const FORMAT: Format = Format(1);

/// It refuses to read any but the current one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct Format(u32);

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(found: u32) -> Result<Self, String> {
        let Self(known) = FORMAT;
        let refusal =
            || format!("the state has format {found}, but this version reads format {known}");
        (found == known).then_some(FORMAT).ok_or_else(refusal)
    }
}
