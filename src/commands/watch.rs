//! `spider watch`.

use std::io::{self, IsTerminal};

use anyhow::Result;
use spider_gym_agents::Registry;
use spider_gym_env::DealId;
use spider_gym_play::terminal;
use spider_gym_play::terminal::{Showing, plain};

use super::flags::{People, Which};

/// Watch a bot play
///
/// Piped, it prints plain boards and moves.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider watch --agent heuristic --suits 4 --deal 17")]
pub struct Args {
    /// The bot to watch. Repeat it to offer others for a hand-over [default: heuristic]
    #[arg(long = "agent", value_name = "AGENT")]
    agents: Vec<String>,
    #[command(flatten)]
    which: Which,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    people: People,
}

impl Args {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let (controller, on_screen) =
            (self.people.controller(registry, &self.agents)?, io::stdout().is_terminal());
        let deals = self.which.deals(DealId::Own(1), on_screen)?;
        let sessions = deals.starts().map(|start| controller.watch(&start, None));
        if on_screen {
            terminal::run(&controller, sessions, self.showing)
        } else {
            plain::watch(sessions, self.showing)
        }
    }
}
