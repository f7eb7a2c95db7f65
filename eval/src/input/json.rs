//! Finds where a JSON object ends, or where it was cut off and another begins.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use crate::Record;

/// A position has 14. Each takes hundreds of bytes once it is built.
const MAX_CONTAINERS: usize = 10_000;
const MAX_VALUES: usize = Record::MAX_MOVES as usize + MAX_CONTAINERS;

/// What some bytes start with.
pub enum Scan {
    /// An object of this length.
    Whole(usize),
    /// An object that goes on past their end.
    Prefix,
    /// An object with a fault at this place.
    Fault(usize, serde_json::Error),
}

pub fn scan(bytes: &[u8]) -> Scan {
    let mut values = Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => Scan::Whole(values.byte_offset()),
        Some(Err(error)) if !error.is_eof() => {
            let lines = bytes.split_inclusive(|&byte| byte == b'\n').take(error.line() - 1);
            let at = (lines.map(<[u8]>::len).sum::<usize>() + error.column()).saturating_sub(1);
            // serde_json takes half a number for a bad one.
            let is_cut = matches!(bytes[at..], [b'.' | b'-' | b'+' | b'e' | b'E']);
            if is_cut { Scan::Prefix } else { Scan::Fault(at, error) }
        }
        _ => Scan::Prefix,
    }
}

/// Where the next record starts, if a line holds one that was cut off and then another.
pub fn after_fragment(line: &[u8]) -> Option<usize> {
    #[derive(Deserialize)]
    struct Game {
        #[serde(rename = "moves")]
        _moves: IgnoredAny,
    }
    let fault = match scan(line) {
        Scan::Whole(_) => return None,
        Scan::Prefix => None,
        Scan::Fault(at, _) => Some(at),
    };
    // The fault shows at its brace, give or take a quote or a byte-order mark.
    let is_at_fault = |at: usize| {
        let slack = if line.get(at + 1) == Some(&b'"') { 2 } else { 0 };
        fault.is_some_and(|fault| at + slack >= fault && at <= fault + 3)
            && matches!(line.get(at + 1), None | Some(b'"' | b'{'))
    };
    // Or the cut came just before a value, and the record passed for that.
    let is_swallowed = |at: usize| {
        fault.is_none_or(|fault| at < fault)
            && Game::deserialize(&mut Deserializer::from_slice(&line[at..])).is_ok()
    };
    let mut braces = (1..line.len()).filter(|&at| line[at] == b'{').take(32);
    braces.find(|&at| is_at_fault(at) || is_swallowed(at))
}

/// Builds an object that has been scanned, unless that would take too much memory.
pub fn build(bytes: &[u8]) -> Result<Value, String> {
    // A stray byte keeps its number, since replacing each by one mark would merge different names.
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    if text.len() > MAX_CONTAINERS {
        let bare = text.replace(r"\\", "").replace(r#"\""#, "");
        let outside_strings = || bare.split('"').step_by(2).flat_map(str::bytes);
        let count = |signs: &[u8]| outside_strings().filter(|byte| signs.contains(byte)).count();
        let refusal =
            |limit, things| Err(format!("it has more than the limit of {limit} {things}"));
        if count(b"{[") > MAX_CONTAINERS + 1 {
            return refusal(MAX_CONTAINERS, "lists and objects");
        } else if count(b",") > MAX_VALUES {
            return refusal(MAX_VALUES, "moves and other values");
        }
    }
    serde_json::from_str(&text).map_err(|error| format!("bad JSON: {error} of the object"))
}

/// Whether a line is the end of a record whose start is missing.
pub fn is_tail(line: &str) -> bool {
    line.ends_with('}') && line.matches('}').count() > line.matches('{').count()
}
