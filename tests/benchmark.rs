//! The benchmark, the named sets of deals and the position suite, and the data that ships for them.

mod common;

use std::fs;

use common::*;
use serde_json::{Value, json};
use tempfile::tempdir;

#[test]
fn a_bot_ties_with_its_own_reference_and_its_file_is_verified() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let terms = "--benchmark v1:moves --json";
    let played =
        lines(&stdout(folder, &format!("eval --agent greedy {terms} --record g.jsonl"))).remove(0);
    assert_eq!(
        (played["results"].as_array().unwrap().len(), &played["benchmark"]),
        (9, &json!("v1:moves"))
    );
    let tie = &played["comparisons"][1];
    assert_eq!(tie["agents"], json!(["greedy", "greedy (reference, moves)"]));
    assert_eq!([&tie["games"], &tie["only_first"], &tie["only_second"]], [1000, 0, 0]);
    let verified = lines(&stdout(folder, &format!("report g.jsonl {terms}"))).remove(0);
    assert_eq!(verified["comparisons"], played["comparisons"]);

    let text = fs::read_to_string(folder.join("g.jsonl")).unwrap();
    for (edited, cause) in [
        (text.split_once('\n').unwrap().1.to_owned(), "999 of the 1000"),
        (text.replacen("strict", "relaxed", 1), "relaxed dealing"),
        (text.replacen("{", "{\"undos\":1,", 1), "undos"),
        (text.replace("\"move_limit\":5000", "\"move_limit\":5"), "move limit of 5"),
        (text.replace("\"greedy\"", "\"heuristic:effort=2\""), "track `plans`"),
        (text.replace("\"seed\"", "\"settings\":{\"plans\":16},\"seed\""), "track `plans`"),
    ] {
        fs::write(folder.join("e.jsonl"), edited).unwrap();
        assert!(refusal(folder, &format!("report e.jsonl {terms}")).contains(cause), "{cause}");
    }
    assert_eq!(played["results"][2]["version"], "0.1.1");
    for (agent, track) in [("heuristic", "moves"), ("neural:effort=0.01", "plans")] {
        let eval = format!("eval --agent {agent} --benchmark v1:{track}");
        assert!(refusal(folder, &eval).contains("by a player of the track"));
    }
    for flags in
        ["v2", "v1:fast", "v1 --deals 1-5", "v1 --relaxed", "v1 --move-limit 9", "v1 --sprt"]
    {
        spider(folder, &format!("eval --agent greedy --benchmark {flags}")).code(2);
    }
}

#[test]
fn fewest_blocks_plays_the_games_of_its_reference() {
    let eval = "eval --agent fewest_blocks --suits 2 --benchmark v1:plans --json";
    let report = lines(&stdout(tempdir().unwrap().path(), eval)).remove(0);
    let (tie, reference) = (&report["comparisons"][1], &report["results"][2]);
    assert_eq!(tie["agents"][1], "fewest_blocks (reference, plans)");
    assert_eq!([&tie["games"], &tie["only_first"], &tie["only_second"]], [1000, 0, 0]);
    assert_eq!(reference["version"], "0.2.0");
}

/// Published results name these, so they stay as they are whatever becomes of the bots.
#[test]
fn the_graded_sets_and_the_reference_results_never_change() {
    let folder = tempdir().unwrap();
    let digest = |bytes: &[u8]| {
        bytes.iter().fold(0u64, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
    };
    let grades = stdout(folder.path(), "grade --deals 1-1000,2000000-2000999");
    let references = include_bytes!("../eval/data/benchmark-v1.csv.gz");
    let fewest_blocks = include_bytes!("../eval/data/benchmark-v1-fewest-blocks.csv.gz");
    assert_eq!(
        [digest(grades.as_bytes()), digest(references), digest(fewest_blocks)],
        [8184917170136091062, 14303211364593653454, 9824870756723108341]
    );
    assert_eq!(
        stdout(folder.path(), "deal --suits 4 --deals grade:hard --json").lines().count(),
        219
    );
}

#[test]
fn easy_deals_are_won_more_often_and_training_sets_hold_no_reported_deal() {
    let folder = tempdir().unwrap();
    let eval = |flags: &str| -> Value {
        let eval =
            format!("eval --agent heuristic:effort=0.05 --suits 4 --by-grade --json {flags}");
        lines(&stdout(folder.path(), &eval))[0]["results"][0]["by_grade"].clone()
    };
    let [easy, _, _, expert] = &eval("--deals 1-300").as_array().unwrap().clone()[..] else {
        panic!()
    };
    assert!(easy["interval"][0].as_f64() > expert["interval"][1].as_f64());
    let [only] = &eval("--deals grade:hard").as_array().unwrap().clone()[..] else { panic!() };
    assert_eq!(only["grade"], "hard");
    let ids = lines(&stdout(folder.path(), "deal --suits 2 --deals training:easy --json"));
    assert!(ids.len() > 100 && ids.iter().all(|own| own["deal"].as_str().unwrap().len() == 7));
    spider(folder.path(), "deal --suits 2 --deals grade:tough").code(1);
}

#[test]
fn fresh_deals_are_shared_by_the_agents_and_never_come_again() {
    let folder = tempdir().unwrap();
    let eval = "eval --agent greedy --agent random --suits 2 --deals fresh:2 --record g.jsonl";
    (0..2).for_each(|_| _ = stdout(folder.path(), eval));
    let games = lines(&fs::read_to_string(folder.path().join("g.jsonl")).unwrap());
    assert!(games.len() == 8 && games.chunks(2).all(|pair| pair[0]["deal"] == pair[1]["deal"]));
    let stocks: std::collections::HashSet<_> =
        games.iter().map(|game| &game["deal"]["stock"]).collect();
    assert!(stocks.len() == 4 && games[0]["deal"].get("deal").is_none());
    spider(folder.path(), &format!("{eval} --resume")).code(1);
    spider(folder.path(), "deal --suits 1 --deals fresh:0").code(1);
}

#[test]
fn the_suite_scores_only_value_functions_and_can_be_made_afresh() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let scores = |flags: &str| {
        lines(&stdout(
            folder,
            &format!("suite --net shipped --agent heuristic --agent neural --json {flags}"),
        ))[0]["results"]
            .clone()
    };
    let shipped = scores("--suits 4");
    assert!(shipped[1]["against_first"]["interval"][0].as_f64() > Some(0.0));
    assert_eq!(shipped[2]["regret"], shipped[0]["regret"]);
    fs::write(folder.join("w.toml"), "format = 1").unwrap();
    let blind = scores("--suits 4 --agent heuristic:weights=w.toml");
    assert!(blind[3]["regret"].as_f64() > blind[1]["regret"].as_f64());
    for bot in ["greedy", "random_plan"] {
        assert!(refusal(folder, &format!("suite --agent {bot}")).contains("--sprt --luck"));
    }
    assert!(shipped[0]["positions"].as_u64() > Some(1000));

    let made = stdout(folder, "suite --make 1000000-1000001 --suits 4 --rollouts 2");
    fs::write(folder.join("s.jsonl"), &made).unwrap();
    assert_eq!(scores("--from s.jsonl")[0]["positions"], made.lines().count());
    fs::write(folder.join("s.jsonl"), made.replace('>', "<")).unwrap();
    spider(folder, "suite --net shipped --from s.jsonl").code(1);
}
