//! Layouts in the commands, and games from elsewhere whose cards all lie face up.

mod common;

use std::fs;
use std::process::Command;

use common::*;
use serde_json::{Value, json};
use tempfile::tempdir;

const SMALL: &str = "--layout runs=4,stock=2";

#[test]
fn records_hold_the_positions_that_deal_prints_and_reports_keep_layouts_apart() {
    let folder = tempdir().unwrap();
    let run = |args: &str| stdout(folder.path(), args);
    let eval =
        "eval --agent greedy --agent heuristic --suits 4 --deals 1-6 --record g.jsonl --json";
    let reports = [SMALL, "--layout open", ""]
        .map(|layout| lines(&run(&format!("{eval} {layout}"))).remove(0));
    assert_eq!(reports[0]["results"][0]["layout"], json!({ "runs": 4, "stock": 2, "open": false }));
    assert_eq!(reports[2]["results"][0].get("layout"), None);

    let positions = lines(&run(&format!("deal --suits 4 --deals 1-6 {SMALL} --json")));
    let records = lines(&fs::read_to_string(folder.path().join("g.jsonl")).unwrap());
    assert!(records[..12].iter().step_by(2).map(|record| &record["deal"]).eq(&positions));
    assert_eq!((&positions[0]["deal"], &records[24]["deal"]), (&json!("1"), &json!("1")));

    let rows = |report: &Value| -> Vec<Value> {
        let rows = report["results"].as_array().unwrap().iter();
        rows.map(|row| json!([row["agent"], row["layout"], row["games"], row["wins"]])).collect()
    };
    let apart = [&reports[0], &reports[2], &reports[1]].map(rows).concat();
    assert_eq!(rows(&lines(&run("report g.jsonl --json"))[0]), apart);
    let again = run("eval --agent greedy --agent heuristic --suits 4 --deals g.jsonl --json");
    assert_eq!(rows(&lines(&again)[0]), apart);
    assert!(run("report g.jsonl").contains("4 runs=8,stock=5,open"));
    assert!(run("report g.jsonl --csv").lines().nth(1).unwrap().ends_with(r#","runs=4,stock=2""#));

    let resumed = spider(folder.path(), &format!("{eval} {SMALL} --resume")).success();
    assert!(String::from_utf8_lossy(&resumed.get_output().stderr).contains("Reused 12 game(s)"));
}

#[test]
fn luck_counts_the_start_of_a_layout_and_the_solver_wins_in_it() {
    let folder = tempdir().unwrap();
    let run = |args: &str| lines(&stdout(folder.path(), args));
    // All of an open deal with no stock is seen at the start, so that is its only luck.
    let terms = "--suits 2 --layout runs=3,stock=0,open";
    let report =
        run(&format!("eval --agent heuristic {terms} --deals 1000000-1000005 --luck --json"));
    assert_ne!(report[0]["results"][0]["adjusted"]["luck"].as_f64().unwrap(), 0.0);

    let found =
        run(&format!("solve --suits 4 {SMALL} --deals 1000000,fresh:1 --record w.jsonl --json"));
    assert_eq!(found[0]["verdict"], "won");
    assert_eq!(found[1]["deal"]["stock"].as_array().unwrap().len(), 20);
    assert_eq!(run("replay w.jsonl --json")[0]["status"], "won");
    assert!(
        stdout(folder.path(), &format!("watch --deal 5 {SMALL}"))
            .contains("deal 5 (runs=4,stock=2)")
    );
}

#[test]
fn a_layout_that_can_t_be_dealt_or_that_a_benchmark_lacks_is_refused() {
    let folder = tempdir().unwrap();
    spider(folder.path(), "deal --suits 1 --deals 1 --layout runs=4").code(2);
    let cause = refusal(folder.path(), &format!("eval --agent greedy --benchmark v1 {SMALL}"));
    assert!(cause.contains("has the standard layout"), "{cause}");
    stdout(
        folder.path(),
        "eval --agent greedy --suits 1 --deals 1-100 --layout open --record g.jsonl",
    );
    assert!(
        refusal(folder.path(), "report g.jsonl --benchmark v1:quick")
            .contains("no game on the deals")
    );
}

#[test]
fn a_face_up_save_of_kpatience_is_its_deal_in_the_open_layout() {
    let folder = tempdir().unwrap();
    let mut is_table = false;
    let face_up = |line: &str| {
        is_table = line.contains("pile=\"stack") || is_table && !line.contains("<move");
        if is_table { line.replace("face-down", "face-up") } else { line.to_owned() }
    };
    let save: String = include_str!("samples/elsewhere/4suit.kpat").lines().map(face_up).collect();
    fs::write(folder.path().join("open.kpat"), save).unwrap();
    let dealt =
        |deals: &str| stdout(folder.path(), &format!("deal --suits 4 --json --deals {deals}"));
    assert_eq!(dealt("open.kpat"), dealt("kpat:830800254 --layout open"));
}

/// Each deal as its columns, and the solver's verdict on it.
fn simple_simon(deals: usize, seconds: f64) -> Vec<(Vec<Vec<String>>, String)> {
    let folder = tempdir().unwrap();
    let deal = format!(
        "deal --suits 4 --layout runs=4,stock=0,open --deals 1000000-{} --json",
        999_999 + deals
    );
    let relay = |position: Value| {
        let columns: Vec<Vec<String>> =
            serde_json::from_value(position["columns"].clone()).unwrap();
        let mut cards = columns.into_iter().flatten();
        Vec::from(
            [8, 8, 8, 7, 6, 5, 4, 3, 2, 1]
                .map(|height| Vec::from_iter(cards.by_ref().take(height))),
        )
    };
    let tables: Vec<_> = lines(&stdout(folder.path(), &deal)).into_iter().map(relay).collect();
    let line = |columns| {
        json!({ "suits": 4, "columns": columns, "face_down": vec![0; 10], "stock": [] }).to_string()
            + "\n"
    };
    fs::write(folder.path().join("simon.jsonl"), tables.iter().map(line).collect::<String>())
        .unwrap();
    let solve =
        format!("solve --suits 4 --deals simon.jsonl --seconds {seconds} --threads 1 --json");
    let verdicts = lines(&stdout(folder.path(), &solve));
    tables
        .into_iter()
        .zip(verdicts.iter().map(|line| line["verdict"].as_str().unwrap().to_owned()))
        .collect()
}

#[test]
fn simple_simon_is_a_position_that_the_solver_wins() {
    assert_eq!(simple_simon(1, 1e6)[0].1, "won");
}

#[test]
#[ignore = "it needs Freecell Solver's fc-solve"]
fn no_game_of_simple_simon_that_freecell_solver_wins_is_called_unwinnable() {
    let (folder, mut counts) = (tempdir().unwrap(), std::collections::BTreeMap::new());
    for (columns, verdict) in simple_simon(300, 0.5) {
        let board = folder.path().join("board.txt");
        fs::write(&board, columns.iter().map(|cards| cards.join(" ") + "\n").collect::<String>())
            .unwrap();
        // It tries hardest where a win would prove us wrong.
        let positions = if verdict == "unwinnable" { "1000000" } else { "20000" };
        let theirs = Command::new("fc-solve")
            .args(["-g", "simple_simon", "-mi", positions])
            .arg(board)
            .output();
        let they_win =
            String::from_utf8_lossy(&theirs.unwrap().stdout).contains("This game is solveable");
        assert!(!they_win || verdict != "unwinnable", "{columns:?}");
        *counts.entry((verdict, they_win)).or_insert(0) += 1;
    }
    println!("{counts:?}");
    assert!(
        counts[&("won".to_owned(), true)] > 100 && counts[&("unwinnable".to_owned(), false)] > 0
    );
}
