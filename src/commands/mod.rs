//! The subcommands: arguments in, one call out, printing.

mod bench;
mod deal;
mod replay;
mod report;

use std::path::Path;

use anyhow::Result;
use spider_gym_agents::Registry;
use spider_gym_eval::cli::{EvalArgs, warn};
use spider_gym_eval::{Record, RecordReader, Replay};

/// Spider Solitaire for people who write bots
#[derive(clap::Parser)]
#[command(name = "spider", version)]
pub enum Command {
    Eval(EvalArgs),
    Report(report::Args),
    Deal(deal::Args),
    Replay(replay::Args),
    Bench(bench::Args),
}

impl Command {
    pub fn run(self, registry: &Registry) -> Result<()> {
        match self {
            Self::Eval(args) => args.run(registry),
            Self::Report(args) => args.run(),
            Self::Deal(args) => args.run(),
            Self::Replay(args) => args.run(),
            Self::Bench(args) => args.run(),
        }
    }
}

fn for_each_game(path: &Path, mut each: impl FnMut(&Record, &Replay) -> Result<()>) -> Result<()> {
    let (mut reader, mut any) = (RecordReader::open(path)?, false);
    while let Some((record, replay)) = reader.read()? {
        each(&record, &replay)?;
        any = true;
    }
    if let Some(cut_off) = reader.cut_off() {
        warn(cut_off);
    } else if !any {
        warn(format_args!("{} holds no games", path.display()));
    }
    Ok(())
}
