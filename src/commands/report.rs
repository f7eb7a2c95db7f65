//! `spider report`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};
use spider_gym_agents::Registry;
use spider_gym_eval::{Group, ReportBuilder};
use spider_gym_io::command::{spinner, warn};
use spider_gym_io::{is_same_file, open_text, replace};
use spider_gym_play::Saves;

use super::analysing::Analysing;
use super::shared::{Threads, print_report};

/// Give eval's statistics for saved games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider report bots.jsonl --mine --html report.html")]
pub struct Args {
    /// Record files [default: your own saved games]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Add your own saved games to those in the files
    #[arg(long)]
    mine: bool,
    /// Also take several training seeds together, as in 'td=neural:runs/2suit-?'. Repeat it to compare methods
    #[arg(long = "group", value_name = "NAME=PATTERN")]
    groups: Vec<Group>,
    #[command(flatten)]
    analysing: Analysing,
    /// Review every game, and add each player's errors. With --judge, that agent reviews
    #[arg(long)]
    review: bool,
    #[command(flatten)]
    threads: Threads,
    /// Print a row of CSV for each game, in place of the results
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Also write the report as one page of HTML
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(mut self, registry: &Registry) -> Result<()> {
        if let Some(page) = self.html.as_ref().filter(|page| page.is_file()) {
            ensure!(
                may_be_replaced(page, &self.files),
                "--html would overwrite {}, which is not a page: put the page's own name after --html",
                page.display()
            );
        }
        if self.mine || self.files.is_empty() {
            match Saves::usual_path()? {
                mine if mine.exists() => self.files.insert(0, mine),
                _ => warn("you have no saved games yet: `spider play` starts one"),
            }
        }
        let analyses = self.analysing.analyses(registry, self.review)?;
        let is_slow = !analyses.is_empty();
        let mut builder =
            ReportBuilder::new(analyses, self.analysing.benchmark, self.threads.count().get());
        for path in &self.files {
            let bar = is_slow.then(|| spinner("games")).transpose()?;
            let warnings = builder.read_file(path, None, |_, _, _| {
                bar.iter().for_each(|bar| bar.inc(1));
                anyhow::Ok(())
            });
            drop(bar);
            warnings?.into_iter().for_each(warn);
        }
        builder.add_references().map_err(Error::msg)?;
        builder.warning().into_iter().for_each(warn);
        let grouped = builder.grouped(&self.groups).context("--group")?;
        let report = |is_whole| {
            grouped.added_to(if is_whole { builder.report() } else { builder.brief_report() })
        };
        if let Some(page) = &self.html {
            replace(page, builder.html(&report(false)).as_bytes())?;
        }
        match self.csv {
            true => Ok(builder.write_csv(&mut io::stdout())?),
            false => print_report(&report(self.json), self.json),
        }
    }
}

/// With its name left out, as in `--html *.jsonl`, the page would take a record file's.
fn may_be_replaced(page: &Path, inputs: &[PathBuf]) -> bool {
    let mut start = Vec::new();
    let is_read = open_text(page).and_then(|text| text.take(100).read_to_end(&mut start)).is_ok();
    let start = start.trim_ascii().to_ascii_lowercase();
    is_read
        && (start.is_empty() || start.starts_with(b"<!doctype html") || start.starts_with(b"<html"))
        && page.extension().is_none_or(|kind| !kind.eq_ignore_ascii_case("jsonl"))
        && !inputs.iter().any(|input| is_same_file(input, page))
}
