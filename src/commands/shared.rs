//! Steps that several commands take.

use std::io::{self, Write};
use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use spider_gym_env::Suits;
use spider_gym_eval::{DealSet, Report};
use spider_gym_io::command::warn;
use spider_gym_io::write_json;

/// Reads `--deals`, and gives the modes in `--suits` once each.
pub fn deals_and_modes(deals: &str, suits: &[Suits]) -> Result<(DealSet, Vec<Suits>)> {
    let set = DealSet::from_argument(deals).context("--deals")?;
    let modes = set.modes_among(suits).with_context(|| deals.to_owned())?;
    set.left_out(&modes).for_each(warn);
    Ok((set, modes))
}

/// Prints a report as tables or as JSON, and warns of its forfeits.
pub fn print_report(report: &Report, json: bool) -> Result<()> {
    report.warnings().for_each(warn);
    let mut out = io::stdout().lock();
    Ok(if json { write_json(&mut out, report) } else { write!(out, "{report}") }?)
}

/// Reads `--threads`, which is all cores by default.
pub fn thread_count(threads: Option<NonZeroUsize>) -> usize {
    threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
}

/// Unwraps the cause, so that a closed pipe is known for one.
pub fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}
