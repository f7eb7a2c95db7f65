//! The `train` command.

use clap::Parser;

fn main() -> std::process::ExitCode {
    spider_gym_cli::exit_status(spider_gym_train::Args::parse().run())
}
