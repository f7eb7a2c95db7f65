//! The `eval` command.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use spider_gym_agents::{Bot, Registry};
use spider_gym_env::{Dealing, Suits};

use super::{deals_and_modes, note, parse_threads, print_report, stop_on_interrupt, warn};
use crate::{Evaluation, RecordWriter};

const MAX_MOVE_LIMIT: i64 = 1_000_000;

/// Play agents on the same deals, and compare them
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  spider eval --agent greedy --agent heuristic --suits 2 --deals 1-500"
)]
pub struct EvalArgs {
    /// random, greedy, heuristic[:effort=N] or neural:PATH. Repeat it to compare agents
    #[arg(long = "agent", value_name = "AGENT", required = true)]
    agents: Vec<String>,
    /// The modes to play
    #[arg(long, value_delimiter = ',', default_value = "1,2,4")]
    suits: Vec<Suits>,
    /// Ids and ranges, such as 7,20-30,pysol:1-200, or a file of ids, ranges and positions
    #[arg(long, value_name = "SET", default_value = "1-1000")]
    deals: String,
    /// Allow dealing while a column is empty
    #[arg(long)]
    relaxed: bool,
    /// Truncate a game after this many moves
    #[arg(long, value_name = "N", default_value_t = Evaluation::MOVE_LIMIT)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_MOVE_LIMIT))]
    move_limit: u32,
    /// Games to play at once. The results don't depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
    /// Seeds the agents' random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Add the games to this JSON Lines file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

impl EvalArgs {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let (deals, suits) = deals_and_modes(&self.deals, &self.suits)?;
        if let Some(id) = deals.repeated_id() {
            warn(format_args!("deal {id} is listed twice, which makes the intervals too narrow"));
        }
        let mut evaluation = Evaluation::new(self.bots(registry)?, deals);
        evaluation.suits = suits;
        evaluation.dealing = if self.relaxed { Dealing::Relaxed } else { Dealing::Strict };
        evaluation.seed = self.seed;
        evaluation.move_limit = self.move_limit;
        evaluation.threads = self.threads.unwrap_or(evaluation.threads);
        evaluation.stop = stop_on_interrupt()?;

        let mut writer = self.record.as_deref().map(RecordWriter::append).transpose()?;
        let style =
            ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} games, {eta} left")?;
        let bar =
            ProgressBar::new(evaluation.games().try_into().unwrap_or(u64::MAX)).with_style(style);
        let report = evaluation.run(|record| {
            bar.inc(1);
            writer.as_mut().map_or(Ok(()), |writer| writer.write(record))
        });
        bar.finish_and_clear();
        let report = report?;
        if report.interrupted {
            note("Stopped early. These are the results so far.");
        }
        print_report(&report, self.json)
    }

    fn bots(&self, registry: &Registry) -> Result<Vec<Bot>> {
        let mut bots: Vec<Bot> = Vec::new();
        for name in &self.agents {
            let bot = registry.bot(name)?;
            ensure!(
                bots.iter().all(|other| other.name() != bot.name()),
                "--agent {name} is given twice"
            );
            bots.push(bot);
        }
        Ok(bots)
    }
}
