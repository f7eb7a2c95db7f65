//! `spider review`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use spider_gym_agents::Registry;
use spider_gym_eval::{GameReview, Reading, ReportBuilder, Reviewer};
use spider_gym_io::command::{parse_threads, warn};
use spider_gym_io::write_json;
use spider_gym_play::Saves;

use super::shared::{print_report, thread_count};

/// Split each game's result into luck and play, and show its costliest choices
///
/// `spider report --review` gives the closing summary alone, and with --html a page of charts.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider review games.jsonl --game 3")]
pub struct Args {
    /// A record file [default: your own saved games]
    file: Option<PathBuf>,
    /// Only this game of the file, counting from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    game: Option<u64>,
    /// Whose plans to compare with. If it has a value net, that judges both
    #[arg(long, default_value = "neural")]
    agent: String,
    /// How many choices of each game to show. JSON has them all
    #[arg(long, value_name = "N", default_value_t = 3)]
    top: usize,
    /// Seeds the agent, and the deals that plans are compared on
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Games to review at once. The results don't depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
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
        let (mut reading, mut reviewer) =
            (Reading::default(), Reviewer::by(registry.bot(&self.agent)?));
        reviewer.seed = self.seed;
        reading.analyses.reviewer = Some(reviewer);
        (reading.threads, reading.game) = (thread_count(self.threads), self.game);

        let mut builder = ReportBuilder::default();
        let warning = builder.read_file(&path, &reading, |number, record, played| {
            let Some(mut review) = GameReview::new(number, record, played) else { return Ok(()) };
            review.top = self.top;
            let mut out = io::stdout().lock();
            anyhow::Ok(if self.json {
                write_json(&mut out, &review)
            } else {
                writeln!(out, "{review}")
            }?)
        })?;
        warning.into_iter().for_each(warn);
        if self.json || self.game.is_some() {
            Ok(())
        } else {
            builder.warning().into_iter().for_each(warn);
            print_report(&builder.brief_report(), false)
        }
    }
}
