//! The running copies of a program that are between games. Starting one may take seconds.

use std::sync::Mutex;
use std::time::Duration;

use spider_gym_io::lock;

use super::program::Program;

pub struct Pool {
    words: Vec<String>,
    patience: Duration,
    idle: Mutex<Vec<Program>>,
}

impl Pool {
    /// Each answer may take so many seconds.
    pub fn new(words: Vec<String>, seconds: f64) -> Self {
        Self { words, patience: Duration::from_secs_f64(seconds), idle: Mutex::default() }
    }

    /// An idle copy, or else a new one.
    pub fn take(&self) -> Result<Program, String> {
        let idle = lock(&self.idle).pop();
        idle.filter(|program| program.process.is_ours()).map_or_else(|| self.launch(), Ok)
    }

    pub fn keep(&self, program: Program) {
        lock(&self.idle).push(program);
    }

    fn launch(&self) -> Result<Program, String> {
        let (name, arguments) = (self.words.split_first())
            .ok_or("`exec` needs a command, as in \"exec:python3 bot.py\"")?;
        Program::launch(name, arguments, self.patience)
            .map_err(|cause| format!("can't start {name:?}: {cause}"))
    }
}

/// All are told at once, so that they exit side by side.
impl Drop for Pool {
    fn drop(&mut self) {
        lock(&self.idle).iter_mut().for_each(|program| _ = program.hang_up());
    }
}
