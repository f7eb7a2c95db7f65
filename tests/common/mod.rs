//! Runs the real binary, with a folder as both its home and its data folder.
#![allow(dead_code, reason = "each test file uses a part")]

use std::path::Path;
use std::process::Command;

use assert_cmd::assert::{Assert, OutputAssertExt};
use serde_json::Value;

pub fn command(folder: &Path, args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spider"));
    command
        .current_dir(folder)
        .env("HOME", folder)
        .env("XDG_DATA_HOME", folder)
        .args(args.split_whitespace());
    command
}

pub fn spider(folder: &Path, args: &str) -> Assert {
    command(folder, args).assert()
}

pub fn stdout(folder: &Path, args: &str) -> String {
    String::from_utf8(spider(folder, args).success().get_output().stdout.clone()).unwrap()
}

pub fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The message of a command that must fail.
pub fn refusal(folder: &Path, args: &str) -> String {
    String::from_utf8(spider(folder, args).code(1).get_output().stderr.clone()).unwrap()
}
