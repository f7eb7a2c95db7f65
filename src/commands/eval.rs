//! `spider eval`.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use indicatif::ProgressStyle;
use spider_gym_agents::{Bot, Registry};
use spider_gym_cli::{note, parse_threads, progress_bar, stop_on_interrupt, warn};
use spider_gym_env::{DealId, Dealing, Suits};
use spider_gym_eval::{DealSet, Evaluation, Record, Sprt};

use super::analysing::Analysing;
use super::shared::{deals_and_modes, print_report, record_writer, recorded_games};

const USUAL_DEALS: Range<u64> = 1..1001;

/// Play agents on the same deals, and compare them
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  spider eval --agent greedy --agent heuristic --suits 2 --deals 1-500"
)]
pub struct Args {
    /// random, greedy, random_plan, heuristic, search, neural, neural:PATH or exec:COMMAND, with settings as in search:effort=4. Repeat it to compare agents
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
    #[arg(long, value_name = "POINTS", num_args = 0..=1, default_missing_value = "2")]
    #[arg(conflicts_with = "benchmark")]
    sprt: Option<Sprt>,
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
    /// Games to play at once. The results don't depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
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
        ensure!(
            self.sprt.is_none() || self.agents.len() == 2,
            "--sprt compares exactly two agents"
        );
        let (deals, suits) = deals_and_modes(&self.deals(), &self.suits)?;
        deals.warning().into_iter().for_each(warn);
        ensure!(!(self.resume && deals.has_fresh_deals()), "{}", DealSet::NO_RESUMING);
        let bots = self.bots(registry)?;
        let mut evaluation = match self.analysing.benchmark {
            Some(benchmark) => Evaluation::of_benchmark(bots, benchmark),
            None => Evaluation::new(bots, deals),
        };
        evaluation.suits = suits;
        evaluation.dealing = if self.relaxed { Dealing::Relaxed } else { Dealing::Strict };
        evaluation.sprt = self.sprt;
        evaluation.seed = self.seed;
        evaluation.move_limit = self.move_limit;
        evaluation.threads = self.threads.unwrap_or(evaluation.threads);
        evaluation.stop = stop_on_interrupt()?;

        evaluation.analyses = self.analysing.analyses(registry, self.record.as_deref(), false)?;
        evaluation
            .analyses
            .luck
            .as_ref()
            .and(evaluation.deals.luck_warning())
            .into_iter()
            .for_each(warn);
        let mut writer = record_writer(self.record.as_deref())?;
        let mut recorded =
            recorded_games(self.record.as_deref(), self.resume, &evaluation.analyses)?;
        let bar = progress_bar(evaluation.games(), "games")?;
        if self.sprt.is_some() {
            let template = "{spinner} {human_pos} games, not settled yet";
            bar.set_style(ProgressStyle::with_template(template)?);
        }
        let report = evaluation.resume(&mut recorded, |record| {
            bar.inc(1);
            match (record, &mut writer) {
                (Some(record), Some(writer)) => return writer.write(record),
                (None, _) => bar.reset_eta(),
                _ => {}
            }
            Ok(())
        });
        bar.finish_and_clear();
        let report = report?;
        if let Some(cause) = &report.failure {
            let is_kept = self.record.is_some() && !report.results.is_empty();
            bail!(
                "{cause}{}",
                if is_kept { ". The games so far are recorded, and --resume goes on" } else { "" }
            );
        }
        recorded.finish()?.into_iter().chain(evaluation.analyses.warning()).for_each(warn);
        if report.interrupted {
            note("Stopped early. These are the results so far.");
        }
        print_report(&report, self.json)
    }

    /// A sequential test serves to choose between agents, which the reported deals must not.
    fn deals(&self) -> String {
        let Range { start, end } =
            if self.sprt.is_some() { DealId::VALIDATION } else { USUAL_DEALS };
        self.deals.clone().unwrap_or_else(|| format!("{start}-{}", end - 1))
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
