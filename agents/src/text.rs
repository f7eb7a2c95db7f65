//! Users' text files, however their editor saved them, and plain words for what is wrong in them.
//!
//! The project's other crates share this. It is not part of the library's promise.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use crate::files::read_up_to;

/// The most bytes in a config, or in a file of tuned weights.
const MAX_TOML: u64 = 1 << 20;
const EXCERPT: usize = 60;

/// Opens a file as UTF-8, going by its byte-order mark if it has one.
pub fn open(path: &Path) -> io::Result<impl Read + Send + use<>> {
    Ok(DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(File::open(path)?))
}

/// Reads a small file whole.
pub fn read(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&read_up_to(open(path)?, MAX_TOML)?).into_owned())
}

/// Reads TOML whose `format`, if it has one, must be the known one. Its strings may be in either
/// letter case, but for those of the keys in `verbatim`.
pub fn from_toml<T: DeserializeOwned>(
    text: &str,
    format: u32,
    verbatim: &[&str],
) -> Result<T, TomlError> {
    let error = |at: Option<usize>, cause: &str| {
        let start = at.and_then(|at| text.get(..at));
        let line = start.map(|start| start.matches('\n').count());
        let place = line.map(|line| (line + 1, text.lines().nth(line).unwrap_or_default().trim()));
        TomlError {
            line: place.map(|(number, text)| (number, excerpt(text))),
            cause: explain(cause),
        }
    };
    let explained =
        |fault: toml::de::Error| error(fault.span().map(|at| at.start), fault.message());
    let mut table = DeTable::parse(text).map_err(explained)?;
    // This comes first, since a later format may have other keys.
    if let Some(found) = table.get_ref().get("format")
        && text[found.span()] != format.to_string()
    {
        let cause = later_format("it", excerpt(&text[found.span()]), format);
        return Err(error(Some(found.span().start), &cause));
    }
    lower_strings(table.get_mut(), verbatim);
    T::deserialize(toml::Deserializer::from(table)).map_err(explained)
}

fn lower_strings(table: &mut DeTable<'_>, verbatim: &[&str]) {
    fn lower(value: &mut DeValue<'_>, verbatim: &[&str]) {
        match value {
            DeValue::String(word) => *word = word.trim().to_lowercase().into(),
            DeValue::Array(items) => items.iter_mut().for_each(|i| lower(i.get_mut(), verbatim)),
            DeValue::Table(table) => lower_strings(table, verbatim),
            _ => {}
        }
    }
    let words = table.iter_mut().filter(|(key, _)| !verbatim.contains(&&key.get_ref()[..]));
    words.for_each(|(_, value)| lower(value.get_mut(), verbatim));
}

/// A fault in TOML.
#[derive(Debug, thiserror::Error)]
#[error("{}{cause}", line.as_ref().map(|(n, text)| format!("line {n}, `{text}`: ")).unwrap_or_default())]
pub struct TomlError {
    line: Option<(usize, String)>,
    /// What is wrong, without where.
    pub cause: String,
}

/// The refusal of a file, or of a part of one, that has another format than the known one.
pub fn later_format(what: &str, found: impl std::fmt::Display, known: u32) -> String {
    format!("{what} has format {found}, but this version reads format {known}")
}

/// The start of some text, to quote in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(EXCERPT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Puts one of serde's messages in a user's words, and suggests the nearest name for an unknown one.
pub fn explain(message: &str) -> String {
    let Some((fault, expected)) = message.rsplit_once(", expected ") else {
        return message.to_owned();
    };
    let unknown = [("unknown field `", "key"), ("unknown variant `", "value")];
    for (start, kind) in unknown {
        if let Some((place, name)) = fault.strip_suffix('`').and_then(|f| f.split_once(start)) {
            let known: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
            return format!("{place}unknown {kind} `{}`: {}", excerpt(name), advise(name, &known));
        }
    }
    let expected = match expected {
        "i64" => "a whole number",
        "u32" | "u64" | "usize" => "a whole number, 0 or more",
        "i16" => "a whole number from -32768 to 32767",
        "a nonzero u16" => "a whole number from 1 to 65535",
        "f32" | "f64" => "a number",
        "a sequence" => "a list",
        other if other.starts_with("struct ") => "keys and values",
        other => other,
    };
    format!("{fault}, expected {expected}")
}

/// Names the nearest of the known words if one is near, and else all of them.
pub fn advise(word: &str, known: &[&str]) -> String {
    let word = excerpt(word).to_lowercase();
    let distances =
        known.iter().map(|candidate| (strsim::osa_distance(&word, candidate), candidate));
    match distances.min() {
        None => "it takes none".to_owned(),
        Some((..=2, nearest)) => format!("did you mean `{nearest}`?"),
        Some(_) => format!("choose from {}", known.join(", ")),
    }
}
