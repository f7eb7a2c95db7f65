//! `spider report`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use spider_gym_cli::warn;
use spider_gym_eval::{Group, ReportBuilder};
use spider_gym_io::replace;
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
        let mut report = builder.report();
        for group in &self.groups {
            report.groups.extend(builder.standings_of(group).context("--group")?);
        }
        if let Some(page) = &self.html {
            let is_page = |file: &PathBuf| {
                file.canonicalize()
                    .is_ok_and(|file| page.canonicalize().is_ok_and(|page| page == file))
            };
            ensure!(
                !self.files.iter().any(is_page),
                "--html would overwrite the games in {}",
                page.display()
            );
            replace(page, builder.html(&report).as_bytes())?;
        }
        print_report(&report, self.json)
    }
}
