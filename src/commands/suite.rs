//! `spider suite`.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, ensure};
use spider_gym_agents::{NetValue, Registry};
use spider_gym_env::{Dealing, Suits};
use spider_gym_eval::{Deal, Judge, Suite, SuitePosition, SuiteReport, map_in_order};
use spider_gym_io::command::progress_bar;
use spider_gym_io::write_json;

use super::shared::{LaidOut, Threads, print};

/// Score value functions in seconds, on doubtful choices whose plans have been rolled out
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider suite --net shipped --net runs/4suit --suits 4")]
#[command(group = clap::ArgGroup::new("job").required(true).multiple(true))]
pub struct Args {
    /// A value net: `shipped`, a run's folder or a weights file. Repeat it to compare with the first
    #[arg(long = "net", value_name = "PATH", group = "job")]
    nets: Vec<String>,
    /// A bot whose value function is scored: heuristic, search or neural
    #[arg(long = "agent", value_name = "AGENT", group = "job")]
    agents: Vec<String>,
    /// The modes
    #[arg(long, value_delimiter = ',', default_value = "1,2,4")]
    suits: Vec<Suits>,
    /// Positions from --make, in place of those that ship
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Make positions from games on these deals, and print each as a line of JSON
    #[arg(long, value_name = "SET", group = "job", conflicts_with_all = ["nets", "agents", "from"])]
    make: Option<String>,
    /// The rollouts of each plan that --make plays
    #[arg(long, value_name = "N", default_value_t = 96, requires = "make")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    rollouts: u32,
    #[command(flatten)]
    threads: Threads,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, registry: &Registry) -> Result<()> {
        if let Some(deals) = &self.make {
            return self.make(deals);
        }
        let bots =
            self.agents.iter().map(|name| registry.bot(name)).collect::<Result<Vec<_>, _>>()?;
        let own = self.from.as_deref().map(|path| Suite::read(path, &self.suits)).transpose()?;
        let suites = own.unwrap_or_else(|| Suite::shipped(&self.suits));
        ensure!(!suites.is_empty(), "--from has no position in those modes");
        let mut report = SuiteReport::default();
        for suite in &suites {
            for name in &self.nets {
                let mut net = match &name[..] {
                    "shipped" => NetValue::shipped(suite.suits),
                    path => NetValue::read(Path::new(path))?,
                };
                report.add(suite.score_value(name, &mut net).map_err(Error::from_boxed)?);
            }
            for bot in &bots {
                report.add(suite.score_bot(bot).map_err(Error::from_boxed)?);
            }
        }
        print(&report, self.json, "")
    }

    fn make(&self, deals: &str) -> Result<()> {
        let (set, modes) = LaidOut::default().deals_and_modes(deals, &self.suits)?;
        let bar = progress_bar(modes.iter().map(|&suits| set.count(suits)).sum::<u128>(), "deals")?;
        let jobs =
            modes.into_iter().flat_map(|suits| set.deals(suits).map(move |deal| (deal, suits)));
        let positions = |(deal, suits): (Deal, Suits)| {
            let start = deal.game(suits, Dealing::Strict)?;
            anyhow::Ok(SuitePosition::from_game(&start, &Judge::default(), self.rollouts as usize))
        };
        map_in_order(jobs, self.threads.count().get(), positions, |games| {
            for positions in bar.wrap_iter(games) {
                positions?.iter().try_for_each(|own| write_json(&mut io::stdout().lock(), own))?;
            }
            Ok(())
        })
    }
}
