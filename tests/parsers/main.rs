//! Every parser, on good input that has been damaged. `tools/fuzz` goes on from here.

mod checks;
#[expect(dead_code, reason = "only its readers are tested here")]
#[path = "../../agents/src/bots/exec/protocol.rs"]
mod protocol;

use checks::PARSERS;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
// The protocol's module looks for this at the root.
use spider_gym::agents::{Choice, Note};

/// What matters to some parser.
const PIECES: &[&str] = &[
    "",
    " ",
    "\n",
    "\r",
    "\0",
    "\u{feff}",
    "♠",
    "\"",
    "\\",
    "#",
    ",",
    ":",
    "=",
    "-",
    ">",
    "{",
    "}",
    "[",
    "]",
    "0",
    "1",
    "9",
    "10",
    "32767",
    "1e999",
    "18446744073709551616",
    "null",
    "pysol:",
    "K",
];

/// Where, how many bytes to cut, and what to put there.
fn edit() -> impl Strategy<Value = (Index, usize, Vec<u8>)> {
    let piece = select(PIECES).prop_map(|piece| piece.as_bytes().to_vec());
    let bytes = prop_oneof![4 => piece, 1 => prop::collection::vec(any::<u8>(), 1..4)];
    (any::<Index>(), prop_oneof![8 => 0..3usize, 1 => 0..4000usize], bytes)
}

#[test]
fn no_damage_breaks_a_parser() {
    for parser in PARSERS {
        assert!(parser.seeds.iter().all(|seed| (parser.check)(seed)), "{}", parser.name);
        let config = Config {
            cases: 400,
            rng_seed: RngSeed::Fixed(0),
            failure_persistence: None,
            ..Config::default()
        };
        let inputs = (0..parser.seeds.len(), prop::collection::vec(edit(), 1..4));
        let outcome = TestRunner::new(config).run(&inputs, |(seed, edits)| {
            let mut bytes = parser.seeds[seed].to_vec();
            for (place, cut, piece) in edits {
                let start = place.index(bytes.len() + 1);
                bytes.splice(start..bytes.len().min(start + cut), piece);
            }
            (parser.check)(&bytes);
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{}: {failure}", parser.name));
    }
}
