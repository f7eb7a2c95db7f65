//! `spider grade`.

use std::io::{self, Write};

use anyhow::{Result, bail};
use serde_json::json;
use spider_gym_env::Suits;
use spider_gym_eval::{Deal, Grade, Grader, map_in_order};
use spider_gym_io::command::warn;

use super::shared::{LaidOut, Threads, dealing};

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
    #[command(flatten)]
    laid_out: LaidOut,
    /// Allow dealing while a column is empty
    #[arg(long)]
    relaxed: bool,
    #[command(flatten)]
    threads: Threads,
    /// Print a line of JSON for each deal, in place of CSV
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (set, modes) = self.laid_out.deals_and_modes(&self.deals, &self.suits)?;
        set.warning().into_iter().for_each(warn);
        let (grader, mut out) = (Grader::default(), io::stdout().lock());
        let jobs = |suits| set.distinct_deals(suits).map(move |deal| (deal, suits));
        let play = |(deal, suits): (Deal, Suits)| {
            let wins = grader.wins(deal.id(), &deal.game(suits, dealing(self.relaxed))?);
            let grade = Grade::of(wins);
            Ok(match deal.number() {
                _ if self.json => {
                    json!({ "deal": deal, "suits": suits, "grade": grade, "wins": wins })
                        .to_string()
                }
                Some(id) => format!("{id},{suits},{grade},{wins}"),
                None => bail!("a position has no id to put in CSV, so add --json"),
            })
        };
        if !self.json {
            writeln!(out, "deal,suits,grade,wins")?;
        }
        map_in_order(
            modes.into_iter().flat_map(jobs),
            self.threads.count().get(),
            play,
            |mut lines| (&mut lines).try_for_each(|line| Ok(writeln!(out, "{}", line?)?)),
        )
    }
}
