//! `eval`, which is the same as `spider eval`.

use std::process::ExitCode;

fn main() -> ExitCode {
    spider_gym::run_eval(&spider_gym::agents::Registry::standard())
}
