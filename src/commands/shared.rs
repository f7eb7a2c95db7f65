//! Flags and steps that several commands share.

use std::fmt::Display;
use std::io::{self, Write};
use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use spider_gym_env::{Dealing, Layout, Suits};
use spider_gym_eval::{DealSet, Report};
use spider_gym_io::command::{parse_threads, warn};
use spider_gym_io::write_json;

#[derive(clap::Args)]
pub struct Threads {
    /// Threads to work on. The results don't depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
}

impl Threads {
    pub fn count(&self) -> NonZeroUsize {
        self.threads.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }
}

#[derive(clap::Args)]
pub struct Only {
    /// Only this game of the file, counting from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub game: Option<u64>,
}

#[derive(clap::Args, Default)]
pub struct LaidOut {
    /// The runs in the deck, the deals in the stock, and whether the table is face up, as in runs=6,stock=2,open [default: runs=8,stock=5]
    #[arg(long, value_name = "LAYOUT")]
    pub layout: Option<Layout>,
}

impl LaidOut {
    /// Reads `--deals`.
    pub fn deals(&self, deals: &str) -> Result<DealSet> {
        let set = DealSet::from_argument(deals).context("--deals")?;
        Ok(set.with_layout(self.layout.unwrap_or_default()))
    }

    /// The same, with the modes in `--suits` once each.
    pub fn deals_and_modes(&self, deals: &str, suits: &[Suits]) -> Result<(DealSet, Vec<Suits>)> {
        let set = self.deals(deals)?;
        let modes = set.modes_among(suits).with_context(|| deals.to_owned())?;
        set.left_out(&modes).for_each(warn);
        Ok((set, modes))
    }
}

/// Reads `--relaxed`.
pub fn dealing(is_relaxed: bool) -> Dealing {
    if is_relaxed { Dealing::Relaxed } else { Dealing::Strict }
}

/// Prints something as a line of JSON, or as its text and then `end`.
pub fn print(shown: &(impl Display + serde::Serialize), json: bool, end: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    Ok(if json { write_json(&mut out, shown) } else { write!(out, "{shown}{end}") }?)
}

/// The same for a report, with its warnings.
pub fn print_report(report: &Report, json: bool) -> Result<()> {
    report.warnings().for_each(warn);
    print(report, json, "")
}
