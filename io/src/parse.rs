//! Typed values from JSON and TOML, with the place of any fault.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::{Path, Segment};
use toml::de::{DeTable, DeValue};

use crate::text::excerpt;
use crate::value::Input;

/// Reads a typed value, naming the field at fault.
pub fn from_json<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_path_to_error::deserialize(Input(value)).map_err(|error| error.to_string())
}

/// Reads TOML whose `format`, if it has one, must be the known one.
pub fn from_toml<T: DeserializeOwned>(text: &str, format: u32) -> Result<T, TomlError> {
    from_toml_over(Value::Null, text, format)
}

/// The same, where `base` gives whatever the text leaves out.
pub fn from_toml_over<T: DeserializeOwned>(
    base: Value,
    text: &str,
    format: u32,
) -> Result<T, TomlError> {
    let error = |at: Option<usize>, cause: String| {
        let line = at.and_then(|at| text.get(..at)).map(|start| start.matches('\n').count());
        let quote = |line| excerpt(text.lines().nth(line).unwrap_or_default().trim());
        TomlError { line: line.map(|line| (line + 1, quote(line))), cause }
    };
    let syntax = |bad: toml::de::Error| error(bad.span().map(|at| at.start), bad.message().into());
    let spans = DeValue::Table(DeTable::parse(text).map_err(syntax)?.into_inner());
    let value = as_json(toml::from_str(text).map_err(syntax)?);
    // This comes first, since a later format may have other keys.
    if let Some(found) =
        spans.get("format").filter(|_| value["format"].as_f64() != Some(format.into()))
    {
        let cause = later_format("it", excerpt(&text[found.span()]), format);
        return Err(error(Some(found.span().start), cause));
    }
    let input = Input(overlay(base, value));
    // A page reads only built-in TOML, and finding a fault's place would make its download much larger.
    if cfg!(target_family = "wasm") {
        return T::deserialize(input).map_err(|fault| error(None, fault.to_string()));
    }
    serde_path_to_error::deserialize(input)
        .map_err(|fault| error(start_of(fault.path(), &spans), fault.inner().to_string()))
}

/// `base` with some of its keys changed, at any depth.
pub fn overlay(base: Value, changes: Value) -> Value {
    match (base, changes) {
        (Value::Object(mut base), Value::Object(changes)) => {
            for (key, change) in changes {
                let changed = overlay(base.remove(&key).unwrap_or_default(), change);
                base.insert(key, changed);
            }
            base.into()
        }
        (_, changes) => changes,
    }
}

/// What JSON lacks becomes text, so that it is refused where a number is due.
fn as_json(value: toml::Value) -> Value {
    match value {
        toml::Value::Table(table) => table.into_iter().map(|(key, v)| (key, as_json(v))).collect(),
        toml::Value::Array(items) => items.into_iter().map(as_json).collect(),
        toml::Value::Float(number) if !number.is_finite() => number.to_string().into(),
        other => serde_json::json!(other),
    }
}

fn start_of(path: &Path, root: &DeValue<'_>) -> Option<usize> {
    let steps = path.iter().scan(root, |value, segment| {
        let inner = match segment {
            Segment::Seq { index } => value.get(*index)?,
            key => value.get(key.to_string().as_str())?,
        };
        *value = inner.get_ref();
        Some(inner.span().start)
    });
    steps.last()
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
