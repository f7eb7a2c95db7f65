//! Flags that the commands for watching and playing share.

use std::path::PathBuf;

use anyhow::{Context, Result};
use spider_gym_agents::Registry;
use spider_gym_env::{DealId, Suits};
use spider_gym_io::check_output_name;
use spider_gym_io::command::warn;
use spider_gym_play::{Controller, Deals, Saves};

use super::shared::LaidOut;

#[derive(clap::Args)]
pub struct Which {
    /// 1, 2 or 4 [default: 1]
    #[arg(long, value_name = "N")]
    pub suits: Option<Suits>,
    /// A deal, such as 17 or pysol:617
    #[arg(long, value_name = "ID", conflicts_with = "deals")]
    pub deal: Option<String>,
    /// Several in turn: ids and ranges, or a file of ids, ranges and positions
    #[arg(long, value_name = "SET")]
    pub deals: Option<String>,
    #[command(flatten)]
    pub laid_out: LaidOut,
    /// Allow dealing while a column is empty
    #[arg(long)]
    pub relaxed: bool,
}

impl Which {
    /// `usual` is for when no deal is named. With `go_on`, a single deal leads to the next number.
    pub fn deals(&self, usual: DealId, go_on: bool) -> Result<Deals> {
        let first = self.deal.as_deref().map_or(Ok(usual), str::parse)?;
        let name = match &self.deals {
            Some(set) => set.clone(),
            None if go_on => Deals::onwards_from(first),
            None => first.to_string(),
        };
        let set = self.laid_out.deals(&name)?;
        let suits = self.suits.or(set.modes_of_positions().next()).unwrap_or(Suits::One);
        set.modes_among(&[suits]).context(name)?;
        set.left_out(&[suits]).for_each(warn);
        Ok(Deals { set, suits, dealing: super::shared::dealing(self.relaxed) })
    }
}

#[derive(clap::Args)]
pub struct People {
    /// Where your own games are saved [default: games.jsonl in your data folder]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Your name in those records
    #[arg(long, default_value = "person")]
    name: String,
    /// Seeds the agents' random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl People {
    pub fn controller(&self, registry: &Registry, agents: &[String]) -> Result<Controller> {
        let path = self.record.clone().map_or_else(Saves::usual_path, Ok)?;
        check_output_name(&path).context("--record")?;
        let saves = Saves::new(path, self.record.is_none());
        Controller::new(registry, agents, &self.name, self.seed, saves)
    }
}
