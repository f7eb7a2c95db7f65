//! `spider review`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use spider_gym_agents::Registry;
use spider_gym_eval::{Analyses, GameReview, ReportBuilder, Reviewer};
use spider_gym_io::command::warn;
use spider_gym_play::Saves;

use super::shared::{Only, Threads, print, print_report};

/// Split each game's result into luck and play, and show its costliest choices
///
/// `spider report --review` gives the closing summary alone, and with --html a page of charts.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider review games.jsonl --game 3")]
pub struct Args {
    /// A record file [default: your own saved games]
    file: Option<PathBuf>,
    #[command(flatten)]
    only: Only,
    /// Whose plans to compare with. If it has a value net, that judges both
    #[arg(long, default_value = "neural")]
    agent: String,
    /// How many choices of each game to show. JSON has them all
    #[arg(long, value_name = "N", default_value_t = 3)]
    top: usize,
    /// Seeds the agent, and the deals that plans are compared on
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    threads: Threads,
    /// Print each game's review as a line of JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let path = self.file.clone().map_or_else(Saves::usual_path, Ok)?;
        ensure!(
            self.file.is_some() || path.exists(),
            "you have no saved games yet: `spider play` starts one"
        );
        let reviewer = Reviewer { seed: self.seed, ..Reviewer::by(registry.bot(&self.agent)?) };
        let analyses = Analyses { reviewer: Some(reviewer), ..Analyses::default() };
        let mut builder = ReportBuilder::new(analyses, None, self.threads.count().get());
        let warnings = builder.read_file(&path, self.only.game, |number, record, played| {
            let Some(review) = &played.review else { return Ok(()) };
            let mut shown = GameReview::new(number, record, played.outcome, review);
            shown.top = self.top;
            print(&shown, self.json, "\n")
        })?;
        warnings.into_iter().for_each(warn);
        if self.json || self.only.game.is_some() {
            return Ok(());
        }
        builder.warning().into_iter().for_each(warn);
        print_report(&builder.brief_report(), false)
    }
}
