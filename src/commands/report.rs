//! `spider report`.

use std::path::PathBuf;

use anyhow::Result;
use spider_gym_eval::Ledger;
use spider_gym_eval::cli::{print_report, warn};

/// Give eval's statistics for saved games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider report monday.jsonl tuesday.jsonl")]
pub struct Args {
    /// Record files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut ledger = Ledger::default();
        for path in &self.files {
            super::for_each_game(path, |record, replay| {
                ledger.add(record, replay);
                Ok(())
            })?;
        }
        if ledger.repeats() > 0 {
            let count = ledger.repeats();
            warn(format_args!(
                "left out {count} game(s) on deals that their agent had already played"
            ));
        }
        print_report(&ledger.report(), self.json)
    }
}
