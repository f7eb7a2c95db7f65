//! `spider report --csv`.

mod common;

use std::fs;

use common::*;
use serde_json::json;
use tempfile::tempdir;

fn agents_in(records: &[serde_json::Value]) -> (Vec<String>, Vec<String>) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("g"), json!(records).to_string()).unwrap();
    let table = stdout(folder.path(), "report g --csv");
    let rows = csv::Reader::from_reader(table.as_bytes()).into_records();
    let report = lines(&stdout(folder.path(), "report g --json")).remove(0);
    let names = report["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|own| own["agent"].as_str().unwrap().to_owned());
    (rows.map(|row| row.unwrap()[0].to_owned()).collect(), names.collect())
}

#[test]
fn it_has_the_report_s_own_players_and_games() {
    let (rows, names) = agents_in(&[
        json!({"deal": 1, "suits": 1, "moves": [], "agent": "bot", "seed": 1}),
        json!({"deal": 1, "suits": 1, "moves": [], "agent": "bot", "seed": 2}),
        json!({"deal": 1, "suits": 1, "moves": ["deal"], "agent": "bot", "seed": 2}),
        json!({"deal": 1, "suits": 1, "moves": [], "agent": "solver", "sees_all": true}),
    ]);
    assert_eq!(rows, ["bot (seed 1)", "bot (seed 2)", "solver (sees every card)"]);
    assert_eq!(rows, names);
}

#[test]
fn text_stays_text_whatever_the_separator() {
    let game = |agent| json!({"deal": 1, "suits": 1, "moves": [], "agent": agent});
    let (rows, _) = agents_in(
        &["=1+1", "a;=1+1", "b, @x", "c\t=1\r\n\u{1b}[2J", "neural:a,effort=1"].map(game),
    );
    assert_eq!(rows, ["'=1+1", "a;'=1+1", "b,' @x", "c\\t=1\\r\\n\\u{1b}[2J", "neural:a,effort=1"]);
}

#[test]
fn with_no_games_it_still_has_its_header() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("g"), "").unwrap();
    assert!(stdout(folder.path(), "report g --csv").starts_with("agent,suits,dealing,deal,"));
}
