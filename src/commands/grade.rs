//! `spider grade`.

use std::io::{self, Write};
use std::num::NonZeroUsize;

use anyhow::{Result, bail};
use spider_gym_env::{Dealing, Suits};
use spider_gym_eval::{Deal, GradedDeal, Grader, map_in_order};
use spider_gym_io::command::{parse_threads, warn};
use spider_gym_io::write_json;

use super::shared::{deals_and_modes, thread_count};

/// Find how hard deals are, by how often a fast bot wins each in 16 varied plays
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider grade --suits 4 --deals pysol:1-20")]
pub struct Args {
    /// The modes
    #[arg(long, value_delimiter = ',', default_value = "1,2,4")]
    suits: Vec<Suits>,
    /// Ids and ranges, or a file of ids, ranges and positions
    #[arg(long, value_name = "SET")]
    deals: String,
    /// Allow dealing while a column is empty
    #[arg(long)]
    relaxed: bool,
    /// Deals to play at once. The grades don't depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
    /// Print a line of JSON for each deal, in place of CSV
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (set, modes) = deals_and_modes(&self.deals, &self.suits)?;
        set.warning().into_iter().for_each(warn);
        let dealing = if self.relaxed { Dealing::Relaxed } else { Dealing::Strict };
        let (grader, mut out) = (Grader::default(), io::stdout().lock());
        let jobs = modes
            .into_iter()
            .flat_map(|suits| set.distinct_deals(suits).map(move |deal| (deal, suits)));
        let play = |(deal, suits)| grader.graded(deal, suits, dealing);
        if !self.json {
            writeln!(out, "deal,suits,grade,wins")?;
        }
        map_in_order(jobs, thread_count(self.threads), play, |deals| {
            for graded in deals {
                match &graded {
                    _ if self.json => write_json(&mut out, &graded)?,
                    GradedDeal { deal: Deal::Id(id), suits, grade, wins, .. } => {
                        writeln!(out, "{id},{suits},{grade},{wins}")?;
                    }
                    _ => bail!("a position has no id to put in CSV, so add --json"),
                }
            }
            Ok(())
        })
    }
}
