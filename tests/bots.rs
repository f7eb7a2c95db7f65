//! Tuning, testing and examining bots, as users do it.

mod common;

use std::fs;

use common::*;
use serde_json::json;
use tempfile::tempdir;

#[test]
fn tuned_weights_are_played_and_never_replaced_unasked() {
    let folder = tempdir().unwrap();
    let tune = "tune --suits 4 --rounds 2 --games 5 --out w.toml";
    assert!(stdout(folder.path(), tune).contains("heuristic:weights=w.toml"));
    let weights = || fs::read_to_string(folder.path().join("w.toml")).unwrap();
    let first = weights();
    spider(folder.path(), &format!("{tune} --seed 1")).code(1);
    assert_eq!(weights(), first);
    stdout(folder.path(), &format!("{tune} --from w.toml --overwrite"));
    assert_ne!(weights(), first);

    stdout(
        folder.path(),
        "eval --agent heuristic:weights=w.toml --agent heuristic --suits 4 --deals 1 --record g.jsonl",
    );
    let games = lines(&fs::read_to_string(folder.path().join("g.jsonl")).unwrap());
    assert!(games[0]["weights"] != games[1]["weights"] && games[0]["moves"] != games[1]["moves"]);
}

#[test]
fn a_sequential_test_stops_at_the_same_validation_deal_on_any_threads() {
    let folder = tempdir().unwrap();
    let test = "eval --agent greedy --agent heuristic:effort=0.1 --suits 1 --sprt 10";
    let compare = |more: &str| {
        lines(&stdout(folder.path(), &format!("{test} --json {more}")))[0]["comparisons"][0].clone()
    };
    let settled = compare("--threads 1 --record g.jsonl");
    assert_eq!(
        (&settled["sprt"]["finding"], &compare("--threads 3")),
        (&json!("second_better"), &settled)
    );
    let games = lines(&fs::read_to_string(folder.path().join("g.jsonl")).unwrap());
    assert_eq!(
        (&games[0]["deal"], json!(games.len() / 2)),
        (&json!("1000000"), settled["games"].clone())
    );

    let one_short = format!("--deals 1000000-{}", 999_998 + games.len() / 2);
    assert_eq!(compare(&one_short)["sprt"]["finding"], "unsettled");
    assert!(stdout(folder.path(), test).contains("heuristic:effort=0.1 wins more than greedy"));
    spider(folder.path(), "eval --agent greedy --sprt").code(1);
    spider(folder.path(), "eval --agent greedy --agent random --sprt 0").code(2);
}

#[test]
fn an_autopsy_names_the_blunder_and_labels_hindsight() {
    let folder = tempdir().unwrap();
    let cards = |text: &str| json!(text.split_whitespace().collect::<Vec<_>>());
    let mut columns = ["KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S", "AS", "KS QS JS"].map(cards).to_vec();
    columns.resize(10, json!([]));
    let stock = cards("TS 9S 8S 7S 6S 5S 4S 3S 2S AS");
    let deal = json!({"suits": 1, "columns": columns, "face_down": vec![0; 10], "stock": stock});
    fs::write(folder.path().join("p.json"), deal.to_string()).unwrap();
    let lost = json!({"deal": deal, "suits": 1, "agent": "me\u{1b}[2J", "moves": ["3>4:1", "2>1"]});
    fs::write(folder.path().join("g.jsonl"), format!("{lost}\n")).unwrap();
    stdout(folder.path(), "eval --agent heuristic --deals p.json --record g.jsonl");

    let [found] = &lines(&stdout(folder.path(), "autopsy g.jsonl --samples 30 --json"))[..] else {
        panic!("only the lost game is examined")
    };
    assert_eq!((&found["game"], &found["blunders"]), (&json!(1), &json!(1)));
    assert_eq!(found["hindsight"], json!({"last_win": 1, "proved": true}));
    let text = stdout(folder.path(), "autopsy g.jsonl --samples 30 --game 1");
    assert!(text.contains("In hindsight, seeing every card") && !text.contains('\u{1b}'));
    assert!(stdout(folder.path(), "autopsy g.jsonl --samples 30 --game 2").contains("No blunder"));
    spider(folder.path(), "autopsy g.jsonl --game 3").code(1);
}

#[test]
fn search_shows_its_plans_when_watched_and_in_a_hint() {
    let folder = tempdir().unwrap();
    let watched =
        stdout(folder.path(), "watch --agent search:effort=0.01 --suits 4 --deal 1000000");
    let mut play =
        assert_cmd::Command::from(command(folder.path(), "play --suits 4 --deal 1000000"));
    let hinted = play.write_stdin("hint search\n").assert().success().get_output().stdout.clone();
    for text in [watched, String::from_utf8(hinted).unwrap()] {
        assert!(
            text.contains("\nPlan: ") && text.contains("\nRival: ") && text.contains("% to win by")
        );
    }
}

#[test]
fn a_bot_that_judges_no_chances_shows_only_its_plan() {
    let folder = tempdir().unwrap();
    let text = stdout(folder.path(), "watch --agent heuristic --suits 4");
    assert!(text.contains("\nPlan: "));
    assert!(!text.contains("Rival:") && !text.contains("% to win"));
}
