//! The subcommands: arguments in, one call out, printing.

mod advise;
mod analysing;
mod autopsy;
mod bench;
mod check;
mod deal;
mod eval;
mod flags;
mod grade;
mod play;
mod replay;
mod report;
mod review;
mod serve;
mod shared;
mod solve;
mod suite;
mod train;
mod tune;
mod watch;

use anyhow::Result;
use spider_gym_agents::Registry;

/// Spider Solitaire for people who write bots
#[derive(clap::Parser)]
#[command(name = "spider", version, after_help = "Example:\n  spider eval --agent heuristic")]
pub enum Command {
    Eval(eval::Args),
    Report(report::Args),
    Deal(deal::Args),
    Replay(replay::Args),
    Solve(solve::Args),
    Review(review::Args),
    Advise(advise::Args),
    Autopsy(autopsy::Args),
    Grade(grade::Args),
    Suite(suite::Args),
    Check(check::Args),
    Train(train::Args),
    Tune(tune::Args),
    Watch(watch::Args),
    Play(play::Args),
    Serve(serve::Args),
    Bench(bench::Args),
    /// Print the script that completes commands and flags in your shell
    #[command(after_help = "Example:\n  source <(spider completions bash)")]
    Completions {
        /// Your shell
        shell: clap_complete::Shell,
    },
}

#[derive(clap::Parser)]
#[command(name = "eval", version)]
pub struct EvalAlone {
    #[command(flatten)]
    pub args: eval::Args,
}

impl Command {
    pub fn run(self, registry: &Registry) -> Result<()> {
        match self {
            Self::Eval(args) => args.run(registry),
            Self::Report(args) => args.run(registry),
            Self::Deal(args) => args.run(),
            Self::Replay(args) => args.run(registry),
            Self::Solve(args) => args.run(),
            Self::Review(args) => args.run(registry),
            Self::Advise(args) => args.run(registry),
            Self::Autopsy(args) => args.run(),
            Self::Grade(args) => args.run(),
            Self::Suite(args) => args.run(registry),
            Self::Check(args) => args.run(registry),
            Self::Train(args) => args.run(),
            Self::Tune(args) => args.run(),
            Self::Watch(args) => args.run(registry),
            Self::Play(args) => args.run(registry),
            Self::Serve(args) => args.run(registry),
            Self::Bench(args) => args.run(),
            Self::Completions { shell } => spider_gym_io::command::print_completions::<Self>(shell),
        }
    }
}
