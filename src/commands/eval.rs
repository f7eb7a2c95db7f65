//! `spider eval`.

use std::convert::Infallible;
use std::path::PathBuf;

use anyhow::{Result, bail};
use spider_gym_agents::Registry;
use spider_gym_env::Suits;
use spider_gym_eval::{Driver, Evaluation, Record, Sprt};
use spider_gym_io::command::{note, progress_bar, spinner, stop_on_interrupt, warn};

use super::analysing::Analysing;
use super::shared::{LaidOut, Threads, dealing, print_report};

/// Play agents on the same deals, and compare them
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  spider eval --agent greedy --agent heuristic --suits 2 --deals 1-500"
)]
pub struct Args {
    /// random, greedy, random_plan, fewest_blocks, heuristic, search, neural, neural:PATH, python:FILE.py:NAME or exec:COMMAND, with settings as in search:effort=4. Repeat it to compare agents
    #[arg(long = "agent", value_name = "AGENT", required = true)]
    agents: Vec<String>,
    /// The modes to play
    #[arg(long, value_delimiter = ',', default_value = "1,2,4")]
    suits: Vec<Suits>,
    /// Ids and ranges, such as 7,20-30,pysol:1-200, or fresh:1000, grade:hard, or a file of ids, ranges and positions
    /// [default: 1-1000, or with --sprt the validation deals]
    #[arg(long, value_name = "SET", conflicts_with = "benchmark")]
    deals: Option<String>,
    /// Compare two agents until it is settled whether they differ by this many percentage points
    #[arg(long, value_name = "POINTS", num_args = 0..=1, default_missing_value = Sprt::USUAL_MARGIN)]
    #[arg(conflicts_with = "benchmark")]
    sprt: Option<Sprt>,
    #[command(flatten)]
    laid_out: LaidOut,
    /// Allow dealing while a column is empty
    #[arg(long, conflicts_with = "benchmark")]
    relaxed: bool,
    /// Truncate a game after this many moves
    #[arg(long, value_name = "N", default_value_t = Evaluation::MOVE_LIMIT)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Record::MAX_MOVES)))]
    #[arg(conflicts_with = "benchmark")]
    move_limit: u32,
    #[command(flatten)]
    analysing: Analysing,
    #[command(flatten)]
    threads: Threads,
    /// Seeds the agents' random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Add the games to this JSON Lines file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play only the games that the record file lacks, and report them all
    #[arg(long, requires = "record")]
    resume: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    /// Plays the games, and prints the report.
    pub fn run(self, registry: &Registry) -> Result<()> {
        let (benchmark, record) = (self.analysing.benchmark, self.record.as_deref());
        let deals = self.deals.unwrap_or_else(|| Evaluation::usual_deals(self.sprt, benchmark));
        let (deals, suits) = self.laid_out.deals_and_modes(&deals, &self.suits)?;
        let bots = self.agents.iter().map(|name| registry.bot(name)).collect::<Result<_, _>>()?;
        let mut evaluation = Evaluation::new(bots, deals);
        evaluation.suits = suits;
        evaluation.dealing = dealing(self.relaxed);
        evaluation.sprt = self.sprt;
        evaluation.benchmark = benchmark;
        evaluation.seed = self.seed;
        evaluation.move_limit = self.move_limit;
        evaluation.threads = self.threads.count();
        evaluation.stop = stop_on_interrupt()?;
        evaluation.analyses = self.analysing.analyses(registry, false)?;

        let driver = Driver::new(&evaluation, evaluation.identities(), record, self.resume)?;
        driver.warnings().into_iter().for_each(warn);
        let bar = match self.sprt {
            Some(_) => spinner("games, not settled yet")?,
            None => progress_bar(evaluation.games(), "games")?,
        };
        let Ok(report) = driver.run(|played| {
            bar.inc(self.agents.len() as u64);
            if played.len() < self.agents.len() {
                bar.reset_eta();
            }
            Ok::<_, Infallible>(())
        });
        bar.finish_and_clear();
        if let Some(cause) = &report.failure {
            let is_kept = record.is_some() && !report.results.is_empty();
            let advice = ". The games so far are recorded, and --resume goes on";
            bail!("{cause}{}", if is_kept { advice } else { "" });
        }
        evaluation.analyses.warning().into_iter().for_each(warn);
        driver.reused().into_iter().for_each(|(_, words)| note(words));
        if report.interrupted {
            note("Stopped early. These are the results so far.");
        }
        print_report(&report, self.json)
    }
}
