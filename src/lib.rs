//! A fast Spider Solitaire environment, honest bots, and tools to compare them.
//!
//! This crate gathers the others, and lets a program offer the whole `spider` command line with
//! agents of its own: see [`run`].

mod commands;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
pub use spider_gym_agents as agents;
pub use spider_gym_env as env;
pub use spider_gym_eval as eval;
use spider_gym_io::command::exit_status;
pub use spider_gym_solver as solver;

/// Runs the `spider` command line on this process's arguments, with the agents in `registry`.
///
/// ```no_run
#[doc = include_str!("../examples/my_agent.rs")]
/// ```
pub fn run(registry: &agents::Registry) -> ExitCode {
    run_from(std::env::args_os(), registry)
}

/// The same on other arguments, of which the first is the program's name.
pub fn run_from(args: impl IntoIterator<Item = OsString>, registry: &agents::Registry) -> ExitCode {
    exit_status(commands::Command::parse_from(args).run(registry))
}

/// The same for `eval` alone, which takes the arguments of `spider eval`.
pub fn run_eval(registry: &agents::Registry) -> ExitCode {
    exit_status(commands::EvalAlone::parse().args.run(registry))
}

/// The examples run as tests, and so does the manual's code.
#[cfg(doctest)]
#[doc = concat!("```\n", include_str!("../examples/one_game.rs"), "```")]
#[doc = concat!("```\n", include_str!("../examples/batch.rs"), "```")]
#[doc = concat!("```\n", include_str!("../examples/value_function.rs"), "```")]
#[doc = concat!("```\n", include_str!("../examples/evaluate.rs"), "```")]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/environment.md")]
#[doc = include_str!("../docs/agents.md")]
#[doc = include_str!("../docs/analysis.md")]
struct Manual;
