//! `spider solve`.

mod cores;

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use spider_gym_env::Suits;
use spider_gym_eval::{Deal, Outcome, Record, RecordFile, map_in_order, words};
use spider_gym_io::command::{note, progress_bar, stop_on_interrupt, warn};
use spider_gym_solver::{Solver, Verdict};

use self::cores::Cores;
use super::shared::{LaidOut, Threads, dealing, print};

const MIB: usize = 1 << 20;
/// Fewer threads are started rather than leave each with less memory than this.
const THREAD_MEMORY: usize = 16 * MIB;

/// Seeing every card, find out whether deals can be won
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider solve --suits 4 --deals pysol:1-20 --record wins.jsonl")]
#[command(mut_arg("threads", |flag| flag.help("Threads, which solve a deal each, or a hard one together [default: all cores]")))]
pub struct Args {
    /// 1, 2 or 4
    #[arg(long, value_name = "N")]
    suits: Suits,
    /// Ids and ranges, such as 7,20-30,pysol:1-200, or a file of ids, ranges and positions
    #[arg(long, value_name = "SET")]
    deals: String,
    /// The most time to spend on one deal
    #[arg(long, value_name = "S", default_value = "10", value_parser = parse_seconds)]
    #[arg(allow_negative_numbers = true)]
    seconds: Duration,
    /// The most memory to search in, shared between the threads
    #[arg(long, value_name = "MIB", default_value = "1024", value_parser = parse_memory)]
    memory: usize,
    #[command(flatten)]
    laid_out: LaidOut,
    /// Allow dealing while a column is empty
    #[arg(long)]
    relaxed: bool,
    #[command(flatten)]
    threads: Threads,
    /// Add the wins to this JSON Lines file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Don't solve again the deals whose wins are in the record file
    #[arg(long, requires = "record")]
    resume: bool,
    /// Print each verdict as a line of JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (suits, (set, _)) =
            (self.suits, self.laid_out.deals_and_modes(&self.deals, &[self.suits])?);
        let (count, mut solver) = (set.count(suits), Solver::default());
        let most_threads =
            NonZeroUsize::new(self.memory / THREAD_MEMORY).unwrap_or(NonZeroUsize::MIN);
        let (threads, stop) = (self.threads.count().min(most_threads), stop_on_interrupt()?);
        (solver.time_limit, solver.memory) = (self.seconds, self.memory);
        (solver.threads, solver.stop) = (threads, stop.clone());
        let cores = Cores::new(solver, count)?;

        let open = |path| RecordFile::open(path, self.resume, false);
        let file = self.record.as_deref().map(open).transpose()?.unwrap_or_default();
        let header = set.deals(suits).next().map(|deal| self.header(&deal));
        set.warning().into_iter().chain(file.warnings(header)).for_each(warn);
        let bar = progress_bar(count, "deals")?;
        let solve = |(deal, rank): (Deal, u64)| {
            let finding = self.finding(deal, rank, &cores, &file)?;
            // An interrupted deal has not had its time.
            Ok(Some(finding).filter(|own| own.is_reused || !stop.load(Ordering::Relaxed)))
        };
        let (mut verdicts, mut times) = (HashMap::new(), Vec::new());
        let mut take = |findings: &mut dyn Iterator<Item = Result<Option<Finding>>>| {
            for (finding, done) in findings.zip(1..) {
                let Some(finding) = finding? else { return Ok(true) };
                file.reach(done, |_| false)?;
                bar.suspend(|| print(&finding, self.json, "\n"))?;
                bar.inc(1);
                times.extend((!finding.is_reused).then_some(finding.seconds));
                *verdicts.entry(finding.verdict).or_insert(0) += 1;
            }
            anyhow::Ok(false)
        };
        let jobs = set.distinct_deals(suits).zip(0..);
        let is_cut_short = map_in_order(jobs, threads.get(), solve, |findings| {
            // After a failure to write, nobody wants the searches that are under way.
            take(findings).inspect_err(|_| stop.store(true, Ordering::Relaxed))
        });
        bar.finish_and_clear();
        file.finish(|_| false)?;
        if is_cut_short? {
            note("Stopped early. These are the results so far.");
        }
        if self.resume {
            note(file.reuse(verdicts.values().sum::<u64>() - times.len() as u64));
        }
        Ok(if self.json { Ok(()) } else { summarise(&verdicts, times) }?)
    }

    /// Takes a deal's win from the file, or else solves the deal and adds any win there.
    fn finding(&self, deal: Deal, rank: u64, cores: &Cores, file: &RecordFile) -> Result<Finding> {
        let (suits, mut record) = (self.suits, self.header(&deal));
        if let Some((win, _)) = file.take(rank, || record.clone()).filter(|game| game.0.won()) {
            let (verdict, moves) = ("won".to_owned(), Some(win.moves as usize));
            return Ok(Finding { deal, suits, verdict, seconds: 0.0, moves, is_reused: true });
        }
        let (verdict, time) = cores.solve(&deal.game(suits, record.dealing)?);
        if let Verdict::Won(moves) = &verdict {
            (record.moves, record.result) = (words::notation(moves), Some(Outcome::Won));
            file.add(rank, &record)?;
        }
        let (verdict, moves) = (verdict.to_string(), record.result.map(|_| record.moves.len()));
        Ok(Finding { deal, suits, verdict, seconds: time.as_secs_f64(), moves, is_reused: false })
    }

    fn header(&self, deal: &Deal) -> Record {
        let mut record = Record::new(deal.clone(), self.suits, dealing(self.relaxed), "solver");
        record.sees_all = true;
        record
    }
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0, such as 2.5")
}

fn parse_memory(text: &str) -> Result<usize, &'static str> {
    let bytes = text.parse().ok().and_then(|mebibytes: usize| mebibytes.checked_mul(MIB));
    bytes.filter(|&bytes| bytes > 0).ok_or("expected a whole number of MiB above 0, such as 512")
}

/// What the solver made of one deal.
#[derive(Serialize)]
struct Finding {
    deal: Deal,
    suits: Suits,
    verdict: String,
    seconds: f64,
    /// The length of a win.
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<usize>,
    /// Its win was in the record file already.
    #[serde(skip)]
    is_reused: bool,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = self.moves.map(|moves| format!(" in {moves} move(s)")).unwrap_or_default();
        write!(f, "{}: {}{length}, {:.3} s", self.deal, self.verdict, self.seconds)
    }
}

fn summarise(verdicts: &HashMap<String, u64>, mut seconds: Vec<f64>) -> io::Result<()> {
    let (mut out, deals) = (io::stdout(), verdicts.values().sum::<u64>());
    let counted = |verdict| format!("{} {verdict}", verdicts.get(verdict).unwrap_or(&0));
    let [won, unwinnable, unknown] = ["won", "unwinnable", "unknown"].map(counted);
    if deals > 0 {
        let solver = "The solver, which sees every card";
        writeln!(out, "\n{solver}: {won}, {unwinnable} and {unknown}, of {deals}.")?;
    }
    seconds.sort_by(f64::total_cmp);
    let (Some(longest), count) = (seconds.last(), seconds.len()) else { return Ok(()) };
    let median = seconds[(count - 1) / 2].midpoint(seconds[count / 2]);
    let mean = seconds.iter().sum::<f64>() / count as f64;
    writeln!(out, "Seconds a deal: median {median:.3}, mean {mean:.3}, longest {longest:.3}.")
}
