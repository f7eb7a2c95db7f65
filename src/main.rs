//! The `spider` command, with the built-in agents.

use std::process::ExitCode;

fn main() -> ExitCode {
    spider_gym::run(&spider_gym::agents::Registry::standard())
}
