//! The subcommands: arguments in, one call out, printing.

mod autopsy;
mod bench;
mod completions;
mod deal;
mod games;
mod play;
mod replay;
mod report;
mod serve;
mod solve;
mod table;
mod tune;
mod watch;

use std::num::NonZeroUsize;

use anyhow::Result;
use spider_gym_agents::Registry;
use spider_gym_eval::cli::EvalArgs;

/// Spider Solitaire for people who write bots
#[derive(clap::Parser)]
#[command(name = "spider", version, after_help = "Example:\n  spider eval --agent heuristic")]
pub enum Command {
    Eval(EvalArgs),
    Report(report::Args),
    Deal(deal::Args),
    Replay(replay::Args),
    Solve(solve::Args),
    Autopsy(autopsy::Args),
    Tune(tune::Args),
    Watch(watch::Args),
    Play(play::Args),
    Serve(serve::Args),
    Bench(bench::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, registry: &Registry) -> Result<()> {
        match self {
            Self::Eval(args) => args.run(registry),
            Self::Report(args) => args.run(),
            Self::Deal(args) => args.run(),
            Self::Replay(args) => args.run(registry),
            Self::Solve(args) => args.run(),
            Self::Autopsy(args) => args.run(),
            Self::Tune(args) => args.run(),
            Self::Watch(args) => args.run(registry),
            Self::Play(args) => args.run(registry),
            Self::Serve(args) => args.run(registry),
            Self::Bench(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}

/// With no number, it has a thread for each core.
fn thread_pool(threads: Option<NonZeroUsize>) -> Result<rayon::ThreadPool> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, NonZeroUsize::get)).build()?)
}
