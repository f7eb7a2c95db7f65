//! `spider report`.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use spider_gym_cli::warn;
use spider_gym_eval::{Group, ReportBuilder};
use spider_gym_io::{is_same_file, open_text, replace};
use spider_gym_play::Saves;

use super::shared::print_report;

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
    /// Also take several training seeds together, as in 'td=neural:runs/2suit-?'. Repeat it for more methods
    #[arg(long = "group", value_name = "NAME=PATTERN")]
    groups: Vec<Group>,
    /// Also write the report as one page of HTML
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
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
        let mut builder = ReportBuilder::default();
        for path in &self.files {
            builder.add_file(path)?.into_iter().for_each(warn);
        }
        if builder.repeats() > 0 {
            let count = builder.repeats();
            warn(format_args!(
                "left out {count} game(s) on deals that their agent had already played"
            ));
        }
        let mut groups = Vec::new();
        for group in &self.groups {
            groups.extend(builder.standings_of(group).context("--group")?);
        }
        let mut report = builder.brief_report();
        report.groups.clone_from(&groups);
        if let Some(page) = &self.html {
            replace(page, builder.html(&report).as_bytes())?;
        }
        if self.json && report.pairs_left_out > 0 {
            report = builder.report();
            report.groups = groups;
        }
        print_report(&report, self.json)
    }
}

/// With its name left out, as in `--html *.jsonl`, the page would take a record file's.
fn may_be_replaced(page: &Path, inputs: &[PathBuf]) -> bool {
    let mut start = Vec::new();
    let is_page = open_text(page).and_then(|text| text.take(100).read_to_end(&mut start)).is_ok()
        && {
            let start = start.trim_ascii().to_ascii_lowercase();
            start.is_empty() || start.starts_with(b"<!doctype html") || start.starts_with(b"<html")
        };
    is_page
        && page.extension().is_none_or(|kind| !kind.eq_ignore_ascii_case("jsonl"))
        && !inputs.iter().any(|input| is_same_file(input, page))
}
