//! `spider serve`.

use anyhow::Result;
use spider_gym_agents::Registry;
use spider_gym_play::server;

use super::flags::People;

/// Play and watch in a browser
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider serve --agent neural:runs/2suit-1")]
pub struct Args {
    /// 0 takes any free port
    #[arg(long, value_name = "N", default_value_t = 8104)]
    port: u16,
    /// The address to listen on. Off loopback, the printed address carries a token, without which nothing is served
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// A bot to offer beside the built-in ones. The first gives the hints [default: neural]
    #[arg(long = "agent", value_name = "AGENT")]
    agents: Vec<String>,
    #[command(flatten)]
    people: People,
}

impl Args {
    pub fn run(mut self, registry: &Registry) -> Result<()> {
        if self.agents.is_empty() {
            self.agents.extend(registry.names().find(|&name| name == "neural").map(str::to_owned));
        }
        server::serve(self.people.controller(registry, &self.agents)?, &self.host, self.port)
    }
}
