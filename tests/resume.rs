//! Runs that are killed, and go on.

mod common;

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use common::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;
use tempfile::tempdir;

fn text(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap_or_default()
}

/// Kills a command once `file` has changed, and a little later.
fn kill(folder: &Path, args: &str, file: &str, delay: Duration) {
    let before = text(folder, file);
    let mut child =
        command(folder, args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while text(folder, file) == before && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    std::thread::sleep(delay);
    child.kill().and_then(|()| child.wait()).unwrap();
}

fn untimed(folder: &Path, args: &str) -> Value {
    let mut report = lines(&stdout(folder, &format!("{args} --json"))).remove(0);
    for standing in report["results"].as_array_mut().unwrap() {
        standing.as_object_mut().unwrap().remove("ms_per_game");
    }
    report
}

#[test]
fn an_eval_killed_twenty_times_gives_an_unbroken_one_s_file_and_report() {
    let (folder, mut rng) = (tempdir().unwrap(), ChaCha8Rng::seed_from_u64(0));
    let (folder, eval) =
        (folder.path(), "eval --agent heuristic:effort=0.2 --agent greedy --deals 1-150,7");
    let whole = untimed(folder, &format!("{eval} --record whole"));
    let resumed = format!("{eval} --record broken --resume");
    for _ in 0..20 {
        kill(folder, &resumed, "broken", Duration::from_millis(rng.random_range(0..10)));
        // A power cut may also lose the end of the last write.
        let games = text(folder, "broken");
        fs::write(
            folder.join("broken"),
            &games[..games.len().saturating_sub(rng.random_range(0..3usize) * 50)],
        )
        .unwrap();
    }
    assert_eq!(untimed(folder, &resumed), whole);
    assert!(text(folder, "broken") == text(folder, "whole"));
}

#[test]
fn only_games_on_the_same_terms_count_and_gaps_are_filled_in_order() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let eval = |args: &str| untimed(folder, &format!("eval --suits 1 --agent greedy {args}"));
    for terms in ["--seed 1", "--move-limit 9", "--relaxed"] {
        eval(&format!("--deals 1 {terms} --record g --resume"));
    }
    let others = text(folder, "g").replace("\"format\"", "\"unknown\":1,\"format\"");
    assert_eq!(others.lines().count(), 3);
    fs::write(folder.join("g"), &others).unwrap();
    eval("--deals 5,3 --record g");
    let all = "--agent heuristic --deals 1-6 --record";
    assert_eq!(eval(&format!("{all} g --resume")), eval(&format!("{all} whole")));
    assert!(text(folder, "g") == others + &text(folder, "whole"));

    let again =
        lines(&stdout(folder, &format!("eval --suits 1 {all} g --resume --json"))).remove(0);
    assert!(again["results"][0]["games"] == 6 && again["results"][0]["ms_per_game"].is_null());
    spider(folder, "eval --agent greedy --resume").code(2);
}

#[test]
fn a_sequential_test_s_file_ignores_the_threads_and_so_does_a_stream() {
    let folder = tempdir().unwrap();
    let (folder, eval) =
        (folder.path(), "eval --agent greedy --agent heuristic --suits 1,2 --sprt 20");
    let report = untimed(folder, &format!("{eval} --threads 1 --record one"));
    stdout(folder, &format!("{eval} --threads 8 --record many"));
    assert!(text(folder, "one") == text(folder, "many"));
    let games =
        report["results"].as_array().unwrap().iter().map(|own| own["games"].as_u64().unwrap());
    assert_eq!(text(folder, "one").lines().count() as u64, games.sum::<u64>());
    if cfg!(unix) {
        let printed = stdout(folder, &format!("{eval} --threads 8 --record /dev/stdout"));
        assert!(printed.starts_with(&(text(folder, "one") + "agent ")));
    }
}

#[test]
fn a_dash_is_never_taken_for_a_file_to_write() {
    let folder = tempdir().unwrap();
    for command in [
        "eval --agent greedy --deals 1 --record -",
        "solve --suits 1 --deals 1 --record -",
        "play --record -",
        "report --html -",
        "tune --suits 1 --rounds 1 --games 1 --out -",
    ] {
        assert!(refusal(folder.path(), command).contains("/dev/stdout"), "{command}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn verdicts_name_their_mode_when_they_are_read_as_deals() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("v"), stdout(folder.path(), "solve --suits 2 --deals 1 --json"))
        .unwrap();
    let results = untimed(folder.path(), "eval --agent greedy --deals v")["results"].clone();
    assert_eq!((results.as_array().unwrap().len(), results[0]["suits"].as_u64()), (1, Some(2)));
}

#[test]
fn tuning_a_file_in_place_keeps_each_start_and_clears_what_kills_left() {
    let folder = tempdir().unwrap();
    let (folder, tune) = (folder.path(), "tune --suits 4 --rounds 1 --games 5 --out w.toml");
    stdout(folder, tune);
    fs::write(folder.join(".tmpa1B2c3.partial"), "half of a file").unwrap();
    fs::write(folder.join("mine.partial"), "somebody else's").unwrap();
    let starts = [(); 2].map(|()| {
        let start = text(folder, "w.toml");
        stdout(folder, &format!("{tune} --from w.toml --overwrite"));
        assert_ne!(text(folder, "w.toml"), start);
        start
    });
    assert_eq!(["w.start.toml", "w.start-2.toml"].map(|name| text(folder, name)), starts);
    assert_eq!(
        [".tmpa1B2c3.partial", "mine.partial"].map(|name| folder.join(name).exists()),
        [false, true]
    );
}

#[test]
fn solve_goes_on_after_the_wins_that_it_has() {
    let folder = tempdir().unwrap();
    let solve =
        |args| lines(&stdout(folder.path(), &format!("solve --suits 1 --json --record g {args}")));
    let first = solve("--deals 2").remove(0);
    let both = solve("--deals 1-2 --resume");
    assert_eq!((&both[1]["moves"], both[1]["seconds"].as_f64()), (&first["moves"], Some(0.0)));
    let deals: Vec<_> =
        lines(&text(folder.path(), "g")).iter().map(|game| game["deal"].clone()).collect();
    assert_eq!(deals, ["1", "2"]);
}

#[test]
fn a_tune_that_is_killed_and_resumed_gives_an_unbroken_one_s_weights() {
    let folder = tempdir().unwrap();
    let (folder, tune) = (folder.path(), "tune --suits 4 --rounds 6 --games 5");
    stdout(folder, &format!("{tune} --out whole"));
    let resumed = format!("{tune} --out broken --resume");
    (0..2).for_each(|_| kill(folder, &resumed, "broken.checkpoint", Duration::ZERO));
    assert!(refusal(folder, &format!("{resumed} --seed 1")).contains("another `--seed`"));
    for _ in 0..2 {
        stdout(folder, &resumed);
        assert_eq!(text(folder, "broken"), text(folder, "whole"));
    }
    let damaged = text(folder, "broken.checkpoint").replace("\"played\":6", "\"played\":5");
    fs::write(folder.join("broken.checkpoint"), damaged).unwrap();
    assert!(refusal(folder, &resumed).contains("checksum"));
}

#[test]
fn a_game_that_was_cut_off_in_the_middle_gets_its_place_back() {
    let folder = tempdir().unwrap();
    let (folder, eval) = (folder.path(), "eval --agent greedy --suits 1 --deals 1-4 --record");
    stdout(folder, &format!("{eval} whole"));
    let whole = text(folder, "whole");
    let games: Vec<_> = whole.split_inclusive('\n').collect();
    fs::write(folder.join("g"), ["\u{feff}", games[2], &games[0][..50], games[1]].concat())
        .unwrap();
    stdout(folder, &format!("{eval} g --resume"));
    assert_eq!(stdout(folder, "replay g --json"), stdout(folder, "replay whole --json"));
}
