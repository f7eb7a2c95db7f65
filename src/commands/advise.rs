//! `spider advise`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde_json::json;
use spider_gym_agents::{Prospect, Registry};
use spider_gym_eval::{Table, chances_of, read_tables, words};
use spider_gym_io::write_json;
use spider_gym_play::terminal::advise::advise;

/// The best plans in a game from anywhere, from its face-up cards alone
///
/// In a terminal it then asks what you played and which cards turned, and goes on.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider advise table.txt")]
pub struct Args {
    /// A typed table, a Windows 7 or KPatience save, or views, positions or records
    file: PathBuf,
    /// Whose advice it is
    #[arg(long, default_value = "neural")]
    agent: String,
    /// The most plans to give
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    top: u8,
    /// Seeds the agent
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Read what was played and which cards turned, even from a pipe
    #[arg(long, conflicts_with = "json")]
    follow: bool,
    /// Print each table's plans as a line of JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let (bot, views) = (registry.bot(&self.agent)?, read_tables(&self.file)?);
        let can_follow = views.len() == 1 && self.file != Path::new("-");
        ensure!(can_follow || !self.follow, "--follow needs a file that holds one table");
        let follow =
            self.follow || can_follow && io::stdin().is_terminal() && io::stdout().is_terminal();
        for Table { view, assumed, .. } in views {
            if !self.json {
                assumed.iter().try_for_each(|words| writeln!(io::stdout(), "{words}"))?;
                advise(view, &bot, self.seed, self.top.into(), follow)?;
                continue;
            }
            let plans = spider_gym_eval::advise(&bot, &view, self.seed, self.top.into())
                .map_err(|cause| anyhow!("{} failed: {cause}", bot.name()))?;
            let plan = |prospect: &Prospect| {
                let moves = words::notation(&prospect.plan);
                json!({ "moves": moves, "chance": prospect.chance, "words": words::in_words(&view, &prospect.plan) })
            };
            write_json(
                &mut io::stdout(),
                &json!({ "assumed": assumed, "view": view, "chances_of": chances_of(&bot), "plans": plans.iter().map(plan).collect::<Vec<_>>() }),
            )?;
        }
        Ok(())
    }
}
