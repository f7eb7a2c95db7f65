//! Feeds the parser that `PARSER` names. `tools/fuzz` runs it.
#![cfg_attr(fuzzing, no_main)]

#[path = "../parsers/checks.rs"]
mod checks;
#[expect(dead_code, reason = "only its readers are tested here")]
#[path = "../../agents/src/bots/exec/protocol.rs"]
mod protocol;

use std::sync::LazyLock;
use std::{env, fs};

use checks::{PARSERS, Parser};
// The protocol's module looks for this at the root.
use spider_gym::agents::{Choice, Note};

static PARSER: LazyLock<Parser> = LazyLock::new(|| {
    let name = env::var("PARSER").unwrap_or_default();
    PARSERS.into_iter().find(|parser| parser.name == name).expect("PARSER names a parser")
});

#[cfg(not(fuzzing))]
fn main() {
    eprintln!("Run tools/fuzz, which builds this with libFuzzer.");
}

libfuzzer_sys::fuzz_target!(
    init: {
        for (number, seed) in PARSER.seeds.iter().enumerate() {
            fs::write(format!("seed-{number}"), seed).expect("the corpus can be written");
        }
    },
    |bytes: &[u8]| {
        (PARSER.check)(bytes);
    }
);
