//! The flags with which `eval` and `report` find out more than who won.

use anyhow::{Context, Result};
use spider_gym_agents::Registry;
use spider_gym_eval::{Analyses, Benchmark, Judge, Reviewer};

#[derive(clap::Args)]
pub struct Analysing {
    /// Add luck-adjusted figures. Each game's luck is kept beside its record file, in FILE.luck
    #[arg(long)]
    luck: bool,
    /// The same, by another value net than the shipped one, as in neural:runs/4suit
    #[arg(long, value_name = "AGENT")]
    judge: Option<String>,
    /// Split the results by how hard the deals are
    #[arg(long)]
    by_grade: bool,
    /// Go by a benchmark's terms, beside its reference bots: v1, or with a tier and a track as in v1:quick,plans
    #[arg(long, value_name = "NAME")]
    pub benchmark: Option<Benchmark>,
}

impl Analysing {
    pub fn analyses(&self, registry: &Registry, review: bool) -> Result<Analyses> {
        let is_wanted = review || self.luck || self.judge.is_some();
        let bot = is_wanted.then(|| registry.bot(self.judge.as_deref().unwrap_or("neural")));
        let (judge, reviewer) = match bot.transpose().context("--judge")? {
            Some(bot) if review => (None, Some(Reviewer::by(bot))),
            bot => (bot.as_ref().map(Judge::of).transpose().context("--judge")?, None),
        };
        Ok(Analyses::new(judge, reviewer, self.by_grade, self.benchmark))
    }
}
