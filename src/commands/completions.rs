//! `spider completions`.

use anyhow::Result;
use clap_complete::Shell;
use spider_gym_cli::print_completions;

/// Print the script that completes commands and flags in your shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(spider completions bash)")]
pub struct Args {
    /// Your shell
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<()> {
        print_completions::<super::Command>(self.shell)
    }
}
