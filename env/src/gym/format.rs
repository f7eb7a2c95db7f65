//! The version of an environment's saved state.

use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

/// It is `LATEST` by default, and refuses to read one that is later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, SmartDefault)]
#[serde(try_from = "u32")]
pub struct Format<const LATEST: u32>(#[default(LATEST)] u32);

impl<const LATEST: u32> TryFrom<u32> for Format<LATEST> {
    type Error = String;

    fn try_from(found: u32) -> Result<Self, String> {
        let refusal =
            || format!("the state has format {found}, but this version reads format {LATEST}");
        (1..=LATEST).contains(&found).then_some(Self(found)).ok_or_else(refusal)
    }
}
