//! Typed values from JSON and TOML, with errors in a user's words.

use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::de::{DeTable, DeValue};

use crate::text::{advise, excerpt};

/// Reads a typed value, naming the field at fault.
pub fn from_json<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| explain(&error.to_string()))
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

/// Puts one of serde's messages in a user's words, and suggests the nearest name for an unknown one.
fn explain(message: &str) -> String {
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
