//! `spider solve`.

mod cores;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use spider_gym_env::{Dealing, Suits};
use spider_gym_eval::{Deal, Outcome, Record, RecordFile, map_in_order};
use spider_gym_io::command::{note, parse_threads, progress_bar, stop_on_interrupt, warn};
use spider_gym_io::write_json;
use spider_gym_solver::{Solver, Verdict};

use self::cores::Cores;
use super::shared::deals_and_modes;

const MIB: usize = 1 << 20;
/// Fewer threads are started rather than leave each with less memory than this.
const THREAD_MEMORY: usize = 16 * MIB;

/// Seeing every card, find out whether deals can be won
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider solve --suits 4 --deals pysol:1-20 --record wins.jsonl")]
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
    /// Allow dealing while a column is empty
    #[arg(long)]
    relaxed: bool,
    /// Threads, which solve a deal each, or a hard one together [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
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
        let (suits, (set, _)) = (self.suits, deals_and_modes(&self.deals, &[self.suits])?);
        let count = set.count(suits);
        let threads = self.thread_count();
        let mut solver = Solver::default();
        solver.time_limit = self.seconds;
        (solver.memory, solver.threads) = (self.memory, threads);
        solver.stop = stop_on_interrupt()?;
        let (stop, cores) = (solver.stop.clone(), Cores::new(solver, count)?);

        let open = |path| RecordFile::open(path, self.resume, false);
        let file = self.record.as_deref().map(open).transpose()?.unwrap_or_default();
        let header = set.deals(suits).next().map(|deal| self.header(&deal));
        set.warning().into_iter().chain(file.warnings(header)).for_each(warn);
        let bar = progress_bar(count, "deals")?;
        let mut summary = Summary::default();
        let solve = |(deal, rank): (Deal, u64)| {
            if let Some((win, _)) =
                file.take(rank, || self.header(&deal)).filter(|game| game.0.won())
            {
                let (verdict, moves) = (Verdict::Won(Vec::new()), Some(win.moves as usize));
                return Ok(Some(Finding { deal, suits, verdict, moves, time: None }));
            }
            let finding = self.solve(&cores, deal);
            self.record_of(&finding).map_or(Ok(()), |record| file.add(rank, &record))?;
            // An interrupted deal has not had its time.
            io::Result::Ok(Some(finding).filter(|_| !stop.load(Ordering::Relaxed)))
        };
        let mut take = |findings: &mut dyn Iterator<Item = io::Result<Option<Finding>>>| {
            for (finding, done) in findings.zip(1..) {
                let Some(finding) = finding? else { return Ok(true) };
                file.reach(done, |_| false)?;
                bar.suspend(|| finding.print(self.json))?;
                bar.inc(1);
                summary.add(&finding);
            }
            io::Result::Ok(false)
        };
        let taken =
            map_in_order(set.distinct_deals(suits).zip(0..), threads.get(), solve, |findings| {
                let taken = take(findings);
                // After a failure to write, nobody wants the searches that are under way.
                stop.store(true, Ordering::Relaxed);
                taken
            });
        bar.finish_and_clear();
        file.finish(|_| false)?;
        let is_cut_short = taken?;
        if self.resume {
            note(file.reuse((summary.deals() - summary.times.len()) as u64));
        }
        if is_cut_short {
            note("Stopped early. These are the results so far.");
        }
        Ok(if self.json { Ok(()) } else { summary.print() }?)
    }

    fn thread_count(&self) -> NonZeroUsize {
        let wanted = self.threads.or(std::thread::available_parallelism().ok());
        wanted.min(NonZeroUsize::new(self.memory / THREAD_MEMORY)).unwrap_or(NonZeroUsize::MIN)
    }

    fn dealing(&self) -> Dealing {
        if self.relaxed { Dealing::Relaxed } else { Dealing::Strict }
    }

    fn solve(&self, cores: &Cores, deal: Deal) -> Finding {
        let game = deal.game(self.suits, self.dealing());
        let (verdict, time) = cores.solve(&game.expect("a set holds only checked positions"));
        let moves = if let Verdict::Won(moves) = &verdict { Some(moves.len()) } else { None };
        Finding { deal, suits: self.suits, verdict, moves, time: Some(time) }
    }

    fn header(&self, deal: &Deal) -> Record {
        let mut record = Record::new(deal.clone(), self.suits, self.dealing(), "solver");
        record.sees_all = true;
        record
    }

    fn record_of(&self, finding: &Finding) -> Option<Record> {
        let Verdict::Won(moves) = &finding.verdict else { return None };
        let mut record = self.header(&finding.deal);
        record.moves = moves.iter().map(ToString::to_string).collect();
        record.result = Some(Outcome::Won);
        Some(record)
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
struct Finding {
    deal: Deal,
    suits: Suits,
    verdict: Verdict,
    /// The length of a win.
    moves: Option<usize>,
    /// There is none for a win that was in the record file already.
    time: Option<Duration>,
}

#[derive(Serialize)]
struct JsonLine<'a> {
    deal: &'a Deal,
    suits: Suits,
    verdict: String,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<usize>,
}

impl Finding {
    fn print(&self, json: bool) -> io::Result<()> {
        let Self { ref deal, suits, ref verdict, moves, time } = *self;
        let (mut out, seconds) = (io::stdout().lock(), time.unwrap_or_default().as_secs_f64());
        if json {
            write_json(
                &mut out,
                &JsonLine { deal, suits, verdict: verdict.to_string(), seconds, moves },
            )
        } else {
            let length = moves.map(|moves| format!(" in {moves} move(s)")).unwrap_or_default();
            writeln!(out, "{deal}: {verdict}{length}, {seconds:.3} s")
        }
    }
}

#[derive(Default)]
struct Summary {
    won: usize,
    unwinnable: usize,
    unknown: usize,
    times: Vec<Duration>,
}

impl Summary {
    fn add(&mut self, finding: &Finding) {
        match finding.verdict {
            Verdict::Won(_) => self.won += 1,
            Verdict::Unwinnable => self.unwinnable += 1,
            Verdict::Unknown => self.unknown += 1,
        }
        self.times.extend(finding.time);
    }

    fn deals(&self) -> usize {
        self.won + self.unwinnable + self.unknown
    }

    fn print(self) -> io::Result<()> {
        let (mut out, deals) = (io::stdout(), self.deals());
        let Self { won, unwinnable, unknown, mut times } = self;
        if deals > 0 {
            writeln!(
                out,
                "\nThe solver, which sees every card: {won} won, {unwinnable} unwinnable and \
                 {unknown} unknown, of {deals}."
            )?;
        }
        times.sort_unstable();
        let Some(longest) = times.last().map(Duration::as_secs_f64) else { return Ok(()) };
        let count = times.len();
        let median = (times[(count - 1) / 2] + times[count / 2]).as_secs_f64() / 2.0;
        let mean = times.iter().sum::<Duration>().as_secs_f64() / count as f64;
        writeln!(out, "Seconds a deal: median {median:.3}, mean {mean:.3}, longest {longest:.3}.")
    }
}
