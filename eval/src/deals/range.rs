//! Ranges of ids, and numbers as spreadsheets write them.

use std::mem::discriminant;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use spider_gym_env::DealId;

use crate::input::Cause;

/// Its ends are of one numbering.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Range {
    pub first: DealId,
    pub last: DealId,
}

/// An id's number, and what gives the ids of its numbering.
fn parts(id: DealId) -> (u128, fn(u128) -> DealId) {
    match id {
        DealId::Own(number) => (number.into(), |number| DealId::Own(number as u64)),
        DealId::PySol(number) => (number, DealId::PySol),
        DealId::KPatience(number) => (number.into(), |number| DealId::KPatience(number as u32)),
        other => unreachable!("deal {other} has a numbering that ranges lack"),
    }
}

impl Range {
    pub fn count(self) -> u128 {
        parts(self.last).0 - parts(self.first).0 + 1
    }

    /// Takes `next` in if it follows on, so that a long list of ids is as small as its range.
    pub fn absorb(&mut self, next: Self) -> bool {
        let (last, id) = parts(self.last);
        let follows = self.last < next.first && id(last + 1) == next.first;
        self.last = if follows { next.last } else { self.last };
        follows
    }

    pub fn ids(self) -> impl Iterator<Item = DealId> {
        let (first, id) = parts(self.first);
        (first..first + self.count()).map(id)
    }
}

impl FromStr for Range {
    type Err = Cause;

    fn from_str(text: &str) -> Result<Self, Cause> {
        let ends =
            text.split_once(['-', '–']).filter(|ends| !ends.0.is_empty() && !ends.1.is_empty());
        let (first, last) = ends.unwrap_or((text, text));
        let prefix = first.find(':').filter(|_| !last.contains(':')).map_or("", |at| &first[..=at]);
        let first: DealId = without_fraction(first)?.parse()?;
        let last: DealId = without_fraction(&format!("{prefix}{last}"))?.parse()?;
        if discriminant(&first) != discriminant(&last) {
            Err(format!("the range {text:?} mixes two numberings").into())
        } else if last < first {
            Err(format!("the range {text:?} runs backwards").into())
        } else {
            Ok(Self { first, last })
        }
    }
}

/// Writes `17.0` and `1.7e+01` as `17`, unless they may stand for another number. Other text stays.
pub fn without_fraction(text: &str) -> Result<String, String> {
    let is_float = text.contains(['.', 'e', 'E']);
    let number = text.parse::<f64>().ok().filter(|number| is_float && *number >= 0.0);
    let Some(number) = number else { return Ok(text.to_owned()) };
    let (whole, written) =
        (format!("{number:.0}"), text.split(['e', 'E']).next().unwrap_or_default());
    let digits: String = written.chars().filter(char::is_ascii_digit).collect();
    // Spreadsheets, which write a capital E, may keep as few as three digits.
    let rounded_at = if text.contains('E') { 3 } else { 6 };
    let doubt = if number >= 2f64.powi(53) || (rounded_at..whole.len()).contains(&digits.len()) {
        "may have been rounded: write all the deal's digits"
    } else if number.fract() != 0.0 || digits.trim_matches('0') != whole.trim_matches('0') {
        "is not a whole number: write the deal's digits with no point"
    } else if text.ends_with(".000") && (1.0..1000.0).contains(&number) {
        "may be in thousands: write the deal's digits with no point"
    } else {
        return Ok(whole);
    };
    Err(format!("{text:?} {doubt}"))
}
