//! What the project's own programs share. It is not part of the library's promise.

mod eval;

use std::fmt::Display;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::CommandFactory;
use clap_complete::Shell;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use spider_gym_env::Suits;

pub use eval::EvalArgs;

pub use crate::input::from_json;
pub use crate::ordered::map_in_order;
pub use crate::replacing::{lock_folder_of, replace};
pub use crate::scoreboard::{Played, Scoreboard};
pub use crate::seat::Seat;
pub use crate::table::{printable, write_table};
use crate::{DealSet, RecordWriter, Report};

/// The most threads that may be asked for.
pub const MAX_THREADS: usize = 1024;
/// What a shell reports for a program that Ctrl-C killed.
const KILLED: i32 = 130;

/// Prints a command's error, and gives its exit status.
pub fn exit_status(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    match error.downcast_ref::<io::Error>() {
        // The reader has all that it wants, as with `| head`.
        Some(io) if io.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        // An error about a file would have come with its name.
        Some(io) if io.kind() == io::ErrorKind::StorageFull && error.chain().len() == 1 => {
            note(format_args!("error: can't write the output: {io}"));
        }
        _ => note(format_args!("error: {error:#}")),
    }
    ExitCode::FAILURE
}

/// Writes a line to standard error, where a failure has nobody left to tell.
pub fn note(message: impl Display) {
    let lines: Vec<_> = message.to_string().lines().map(printable).collect();
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

/// Writes a warning to standard error.
pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// A bar on standard error that counts `things`, and shows only on a terminal.
pub fn progress_bar(count: impl TryInto<u64>, things: &str) -> Result<ProgressBar> {
    let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {things}, {{eta}} left");
    let style = ProgressStyle::with_template(&template)?;
    Ok(ProgressBar::new(count.try_into().unwrap_or(u64::MAX)).with_style(style))
}

/// Writes a value as one line of JSON.
pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Prints a report as tables or as JSON, and warns of its forfeits.
pub fn print_report(report: &Report, json: bool) -> Result<()> {
    report.warnings().for_each(warn);
    let mut out = io::stdout().lock();
    Ok(if json { write_json(&mut out, report) } else { write!(out, "{report}") }?)
}

/// Prints the script that completes a program's commands and flags.
pub fn print_completions<Program: CommandFactory>(shell: Shell) -> Result<()> {
    let (mut program, mut script) = (Program::command(), Vec::new());
    let name = program.get_name().to_owned();
    // Not straight to the output, since it panics if it can't write.
    clap_complete::generate(shell, &mut program, name, &mut script);
    Ok(io::stdout().write_all(&script)?)
}

/// A flag that the first Ctrl-C sets. A second one ends the program at once.
pub fn stop_on_interrupt() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&stop);
    let mut first = None;
    let handler = move || {
        if !flag.swap(true, Ordering::Relaxed) {
            let _ = thread::Builder::new().spawn(|| {
                thread::sleep(Duration::from_secs(2));
                note("Finishing the work in hand. Ctrl-C again ends it at once.");
            });
        }
        // Tools such as `timeout` deliver one interrupt twice.
        if first.get_or_insert_with(Instant::now).elapsed() > Duration::from_millis(500) {
            std::process::exit(KILLED);
        }
    };
    ctrlc::set_handler(handler).context("can't listen for Ctrl-C")?;
    Ok(stop)
}

/// Opens `--record`.
pub fn record_writer(path: Option<&Path>) -> Result<Option<RecordWriter>> {
    let writer = path.map(RecordWriter::append).transpose()?;
    writer.iter().flat_map(RecordWriter::warning).for_each(warn);
    Ok(writer)
}

/// Reads `--threads`.
pub fn parse_threads(text: &str) -> Result<NonZeroUsize, String> {
    let threads = text.parse().ok().filter(|threads: &NonZeroUsize| threads.get() <= MAX_THREADS);
    threads.ok_or_else(|| format!("expected a number from 1 to {MAX_THREADS}"))
}

/// Reads `--deals`, and gives the modes in `--suits` once each.
pub fn deals_and_modes(deals: &str, suits: &[Suits]) -> Result<(DealSet, Vec<Suits>)> {
    let set = DealSet::from_argument(deals).context("--deals")?;
    let modes = modes_for(&set, deals, suits)?;
    Ok((set, modes))
}

/// Each of `suits` once, if they cover the positions in the set, which is called `name`.
pub fn modes_for(set: &DealSet, name: &str, suits: &[Suits]) -> Result<Vec<Suits>> {
    if let Some(mode) = set.modes_of_positions().find(|mode| !suits.contains(mode)) {
        bail!("{name} holds a {mode}-suit position, but the choice of suits leaves that mode out");
    }
    let firsts = suits.iter().enumerate().filter(|(at, mode)| !suits[..*at].contains(mode));
    Ok(firsts.map(|(_, &mode)| mode).collect())
}

/// How the user starts `program`: through its alias if cargo started this one.
pub fn invocation(program: &str) -> String {
    let alias = if std::env::var_os("CARGO").is_some() { "cargo " } else { "" };
    format!("{alias}{program}")
}
