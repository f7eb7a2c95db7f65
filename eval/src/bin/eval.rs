//! `eval`, which is the same as `spider eval`.

use std::process::ExitCode;

use clap::Parser;
use spider_gym_agents::Registry;
use spider_gym_eval::cli::{EvalArgs, exit_status};

#[derive(Parser)]
#[command(name = "eval", version)]
struct Cli {
    #[command(flatten)]
    args: EvalArgs,
}

fn main() -> ExitCode {
    exit_status(Cli::parse().args.run(&Registry::standard()))
}
