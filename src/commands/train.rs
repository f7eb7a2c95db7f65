//! `spider train`. The trainer is a program of its own, since it links libtorch.

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result};

/// Train an agent, as `train` does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider train --config 2suit.toml")]
pub struct Args {
    /// Those that `train --help` lists
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    flags: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut train = Command::new(std::env::current_exe()?.with_file_name("train"));
        train.args(self.flags);
        // In this process's place, so that Ctrl-C and the exit status are the trainer's own.
        #[cfg(unix)]
        let ended = Err(std::os::unix::process::CommandExt::exec(&mut train));
        #[cfg(not(unix))]
        let ended = train.status().map(|status| std::process::exit(status.code().unwrap_or(1)));
        ended.context(
            "can't start the trainer. Install it with `pip install 'spider-gym[train]'`, or in a \
             checkout use `cargo train`",
        )
    }
}
