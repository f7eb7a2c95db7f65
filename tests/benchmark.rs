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
    ] {
        fs::write(folder.join("e.jsonl"), edited).unwrap();
        assert!(refusal(folder, &format!("report e.jsonl {terms}")).contains(cause), "{cause}");
    }
    for flags in
        ["v2", "v1:fast", "v1 --deals 1-5", "v1 --relaxed", "v1 --move-limit 9", "v1 --sprt"]
    {
        spider(folder, &format!("eval --agent greedy --benchmark {flags}")).code(2);
    }
}

#[test]
fn the_shipped_results_and_grades_are_those_of_today_s_bots() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let data =
        |name| fs::File::open(format!("{}/eval/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let agents = ["random", "greedy", "random_plan", "heuristic", "neural:effort=0.01", "neural"];
    stdout(
        folder,
        &format!("eval --agent {} --deals 1000 --record g.jsonl", agents.join(" --agent ")),
    );
    let results =
        std::io::read_to_string(flate2::read::GzDecoder::new(data("benchmark-v1.csv.gz")));
    let grades = std::io::read_to_string(data("grades.csv"));
    for (shipped, command, rows) in [
        (results.unwrap(), "report g.jsonl --luck --csv", [19, 18_001]),
        (grades.unwrap(), "grade --deals 1000,2000999", [7, 6001]),
    ] {
        let found = stdout(folder, command);
        assert_eq!([found.lines().count(), shipped.lines().count()], rows);
        found.lines().for_each(|row| assert!(shipped.lines().any(|own| own == row), "{row}"));
    }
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
fn the_suite_ranks_a_net_above_a_random_choice_and_can_be_made_afresh() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let scores = |flags: &str| {
        lines(&stdout(folder, &format!("suite --net shipped --agent random_plan --json {flags}")))
            [0]["results"]
            .clone()
    };
    let shipped = scores("--suits 4");
    assert!(shipped[1]["against_first"]["interval"][0].as_f64() > Some(0.0));
    assert!(shipped[0]["positions"].as_u64() > Some(1000));

    let made = stdout(folder, "suite --make 1000000-1000001 --suits 4 --rollouts 2");
    fs::write(folder.join("s.jsonl"), &made).unwrap();
    assert_eq!(scores("--from s.jsonl")[0]["positions"], made.lines().count());
    fs::write(folder.join("s.jsonl"), made.replace('>', "<")).unwrap();
    spider(folder, "suite --net shipped --from s.jsonl").code(1);
}
