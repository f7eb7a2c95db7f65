//! The `train` command.

use clap::Parser;

fn main() -> std::process::ExitCode {
    spider_gym_io::command::exit_status(spider_gym_train::Args::parse().run())
}
