//! `spider deal`.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use spider_gym_env::{Dealing, Suits};
use spider_gym_io::write_json;

use super::shared::LaidOut;

/// Show starting positions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider deal --suits 4 --deals pysol:617")]
pub struct Args {
    /// The modes to deal
    #[arg(long, value_delimiter = ',', required = true)]
    suits: Vec<Suits>,
    /// Ids and ranges, such as 7,20-30,pysol:1-200, or a file of ids, ranges and positions
    #[arg(long, value_name = "SET")]
    deals: String,
    #[command(flatten)]
    laid_out: LaidOut,
    /// Print each position, hidden cards too, as a line of JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (set, modes) = self.laid_out.deals_and_modes(&self.deals, &self.suits)?;
        let mut out = BufWriter::new(io::stdout().lock());
        for suits in modes {
            for deal in set.deals(suits) {
                if self.json {
                    write_json(&mut out, &deal.position(suits))?;
                } else {
                    let game = deal.game(suits, Dealing::Strict)?;
                    writeln!(out, "{deal}, {suits}-suit\n{}\n", game.view())?;
                }
            }
        }
        Ok(out.flush()?)
    }
}
