//! Reads a deal file: a table, or lists, positions, records and verdicts in any mix.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use spider_gym_env::Suits;
use spider_gym_io::from_json;

use super::list::refuse_thousands;
use super::named::Named;
use super::range::Range;
use super::table::Header;
use super::{Deal, DealSet};
use crate::elsewhere::Contents;
use crate::input::{Cause, Entry, InputError, check_format};
use crate::records::hash;

/// What matters here of a record, or of a line from `solve --json`.
#[derive(Deserialize)]
struct Mention {
    deal: Deal,
    suits: Option<Suits>,
}

pub fn read(path: &Path) -> Result<DealSet, InputError> {
    let mut set = DealSet::default();
    let mut entries = match Contents::open(path)? {
        Contents::Save(save) => {
            let added = set.add_position(Deal::Position(save.position.into()));
            return added.map(|()| set).map_err(|cause| InputError::in_file(path, None, cause));
        }
        Contents::Text(entries) => entries,
    };
    let header = Header::find(&entries.preview()?).map_err(|cause| entries.file_error(cause))?;
    if let Some(header) = &header {
        header.skip(&mut entries)?;
        if header.is_table() {
            header.read_rows(&mut entries, |range, mode| set.add_range(range, mode))?;
            return Ok(set);
        }
    }
    let (mut recorded, mut cut_off) = (HashSet::new(), None);
    while let Some(entry) = entries.next()? {
        let is_at_start = header.is_none() && set.counts.is_empty();
        let added = match entry {
            Entry::Text(text) if is_title(&text, is_at_start) => continue,
            Entry::Text(text) if is_at_start && text.starts_with(char::is_alphabetic) => {
                let advice = "A title with a digit in it needs a `deal` header under it";
                set.add_list(&text).map_err(|cause| format!("{cause}. {advice}").into())
            }
            Entry::Text(text) => refuse_thousands(&text).and_then(|()| set.add_list(&text)),
            Entry::Object(json) => add_object(&mut set, json, &mut recorded),
            Entry::CutOff => {
                cut_off.get_or_insert(entries.line);
                continue;
            }
        };
        added.map_err(|cause| entries.error(cause))?;
    }
    // A crash cuts off what a run was writing, but positions are somebody's choice.
    if let Some(line) = cut_off {
        if recorded.is_empty() {
            return Err(entries.error_at(line, "this position or game is cut off"));
        }
        set.cut_off =
            Some(entries.error_at(line, "this game is cut off, and is left out").to_string());
    }
    Ok(set)
}

/// A title has no digit in it, and is no mistyped id or missing value. Joining files repeats the header.
fn is_title(line: &str, is_at_start: bool) -> bool {
    let line = line.to_lowercase();
    line == "deal"
        || is_at_start
            && !line.contains(char::is_numeric)
            && !["pysol:", "kpat:"].iter().any(|prefix| line.contains(prefix))
            && !matches!(Named::parse(&line), Some(Ok(_)))
            && !line.starts_with('#')
            && !["nan", "inf", "na", "n/a", "null", "none"].contains(&&line[..])
}

/// Several agents' records of one deal count once. `recorded` holds the hashes of those so far.
fn add_object(set: &mut DealSet, json: Value, recorded: &mut HashSet<u64>) -> Result<(), Cause> {
    if json.get("columns").is_some() || json.get("deal").is_none() {
        return set.add_position(json.try_into()?);
    }
    check_format("the record", &json)?;
    let is_record = json["moves"].is_array();
    let Mention { deal, suits } = from_json(json)?;
    match deal {
        _ if !recorded.insert(hash((deal.digest(), suits))) && is_record => {}
        Deal::Id(id) => set.add_range(Range { first: id, last: id }, suits),
        Deal::Position(_) => set.add_position(deal)?,
    }
    Ok(())
}
