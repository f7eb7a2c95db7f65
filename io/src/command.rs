//! What the project's commands share: messages, progress, Ctrl-C and exit statuses.

use std::fmt::Display;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;
use indicatif::{ProgressBar, ProgressStyle};

use crate::text::printable;
use crate::threads::MAX_THREADS;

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
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

/// Writes a warning to standard error.
pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// A bar on standard error that counts `things`. It shows only on a terminal, and clears itself when
/// it is dropped.
pub fn progress_bar(count: impl TryInto<u64>, things: &str) -> Result<ProgressBar> {
    let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {things}, {{eta}} left");
    let style = ProgressStyle::with_template(&template)?;
    Ok(ProgressBar::new(count.try_into().unwrap_or(u64::MAX)).with_style(style))
}

/// The same where the count is not known.
pub fn spinner(things: &str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template(&format!("{{spinner}} {{human_pos}} {things}"))?;
    Ok(ProgressBar::no_length().with_style(style))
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

/// Reads `--threads`.
pub fn parse_threads(text: &str) -> Result<NonZeroUsize, String> {
    let threads = text.parse().ok().filter(|threads: &NonZeroUsize| threads.get() <= MAX_THREADS);
    threads.ok_or_else(|| format!("expected a number from 1 to {MAX_THREADS}"))
}

/// How the user starts `program`: through its alias if cargo started this one.
pub fn invocation(program: &str) -> String {
    let alias = if std::env::var_os("CARGO").is_some() { "cargo " } else { "" };
    format!("{alias}{program}")
}
