//! Says how a job is going: on one changing line in a terminal, and now and then in a log.

use std::time::Instant;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use spider_gym_io::command::note;
use spider_gym_io::printable;

/// A log gets a line after so many seconds, or after a tenth of the time so far if that is longer.
const QUIET: f64 = 5.0;

pub struct Status {
    line: ProgressBar,
    began: Instant,
    next_in_log: f64,
}

impl Status {
    pub fn new() -> Result<Self> {
        let line =
            ProgressBar::new_spinner().with_style(ProgressStyle::with_template("{wide_msg}")?);
        Ok(Self {
            line: line.with_finish(ProgressFinish::AndClear),
            began: Instant::now(),
            next_in_log: 0.0,
        })
    }

    pub fn show(&mut self, status: String) {
        let seconds = self.began.elapsed().as_secs_f64();
        if self.line.is_hidden() && seconds >= self.next_in_log {
            self.next_in_log = seconds + QUIET.max(seconds / 10.0);
            note(&status);
        }
        self.line.set_message(printable(&status));
    }

    /// A line that stays.
    pub fn say(&self, message: impl std::fmt::Display) {
        self.line.suspend(|| note(message));
    }
}
