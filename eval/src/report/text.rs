//! A report as plain text.

use std::fmt;

use itertools::Itertools;
use spider_gym_env::Dealing;
use spider_gym_io::{printable, table};

use super::sections::win_rate;
use super::{Mode, Report};

/// Its column's heading, and its text.
pub type Cell = (&'static str, String);

pub const INTERVAL: &str = "95% interval";
/// The columns that say whose row it is. They come first.
pub const NAMES: [&str; 5] = ["agent", "first", "second", "group", "because"];
/// The others that hold words, and are aligned left too.
const LISTS: [&str; 2] = ["members", "other endings"];

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.results.is_empty() {
            return writeln!(f, "No games.");
        }
        self.benchmark_note().iter().try_for_each(|note| writeln!(f, "{note}\n"))?;
        f.write_str(&with_modes(self.by_agent("", |own| [win_rate(own)]).1))?;
        for (_, rows) in self.main_sections().into_iter().filter(|own| !own.1.is_empty()) {
            write!(f, "\n{}", with_modes(rows))?;
        }
        self.brevity_note().iter().try_for_each(|note| writeln!(f, "{note}"))?;
        for (title, rows) in self.further_sections().into_iter().filter(|own| !own.1.is_empty()) {
            write!(f, "\n{title}\n{}", with_modes(rows))?;
        }
        self.judge.iter().try_for_each(|judge| writeln!(f, "\nThe judge is {judge}."))?;
        self.sprt_notes().iter().try_for_each(|note| writeln!(f, "{}", printable(note)))
    }
}

fn with_modes(rows: Vec<(Mode, Vec<Cell>)>) -> String {
    lay_out(rows.into_iter().map(|(mode, mut cells)| {
        let names = cells.iter().filter(|cell| NAMES.contains(&cell.0)).count();
        cells.insert(names, ("suits", mode_name(mode)));
        cells
    }))
}

/// A table of rows that all have the same columns.
pub fn lay_out(rows: impl Iterator<Item = Vec<Cell>>) -> String {
    let mut rows = rows.peekable();
    let header = rows.peek().into_iter().flatten().map(|cell| cell.0).collect_vec();
    let words = header.iter().positions(|own| NAMES.contains(own) || LISTS.contains(own));
    let rows = rows.map(|cells| cells.iter().map(|cell| printable(&cell.1)).collect_vec());
    table(&header, rows, &words.collect_vec())
}

pub fn mode_name((suits, dealing, layout): Mode) -> String {
    let dealing = (dealing != Dealing::Strict).then(|| dealing.to_string());
    let layout = (!layout.is_standard()).then(|| layout.to_string());
    [Some(suits.to_string()), dealing, layout].into_iter().flatten().join(" ")
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn range([low, high]: [f64; 2]) -> String {
    format!("{:.1} to {:.1}", 100.0 * low, 100.0 * high)
}

pub fn signed_range([low, high]: [f64; 2], scale: f64, places: usize) -> String {
    format!("{:+.places$} to {:+.places$}", scale * low, scale * high)
}
