//! Luck-adjusted figures and reviews, as users get them.

mod common;

use std::fs;
use std::path::Path;

use common::*;
use serde_json::{Value, json};
use tempfile::tempdir;

fn object(folder: &Path, command: &str) -> Value {
    lines(&stdout(folder, &format!("{command} --json"))).remove(0)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn luck_is_found_once_and_is_the_same_however_it_is_asked_for() {
    let folder = tempdir().unwrap();
    let (folder, kept) = (folder.path(), folder.path().join("g.jsonl.luck"));
    let eval =
        "eval --agent heuristic --agent greedy --suits 4 --deals 1000000-1000002 --record g.jsonl";
    assert!(object(folder, eval)["results"][0].get("adjusted").is_none());
    let resumed = object(folder, &format!("{eval} --resume --luck --threads 1"));
    let (first, pair) = (&resumed["results"][0], &resumed["comparisons"][0]["adjusted"]);
    let [ours, theirs] = [0, 1].map(|at| number(&resumed["results"][at]["adjusted"]["win_rate"]));
    assert!((ours + number(&first["adjusted"]["luck"]) - number(&first["win_rate"])).abs() < 1e-12);
    assert!((number(&pair["difference"]) - (ours - theirs)).abs() < 1e-12);
    assert!(number(&pair["interval"][0]) < ours - theirs && number(&pair["p_value"]) > 0.0);

    let adjusted = |more: &str| {
        object(folder, &format!("report g.jsonl --luck {more}"))["results"][0]["adjusted"].clone()
    };
    let stored = fs::read_to_string(&kept).unwrap();
    assert_eq!((stored.lines().count(), &adjusted("")), (6, &first["adjusted"]));

    // What is stored is believed, but not if it is cut off or from another judge.
    let mut forged = lines(&stored);
    forged.iter_mut().for_each(|line| line["luck"] = json!(0.0));
    fs::write(&kept, forged.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    assert_eq!(adjusted("")["luck"], 0.0);
    let net = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/td/weights.safetensors");
    fs::copy(net, folder.join("net")).unwrap();
    assert_ne!(adjusted("--judge neural:net")["luck"], 0.0);
    fs::write(&kept, [b"\xff\n", &stored.as_bytes()[..stored.len() - 9]].concat()).unwrap();
    assert_eq!(adjusted("--threads 3"), first["adjusted"]);
    let mended = String::from_utf8_lossy(&fs::read(&kept).unwrap()).into_owned();
    assert_eq!((mended.lines().count(), mended.lines().last()), (8, stored.lines().last()));
    assert_eq!(adjusted("g.jsonl.luck"), first["adjusted"]);
    spider(folder, "report g.jsonl --judge heuristic").code(1);
}

#[test]
fn a_few_games_that_are_all_won_leave_room_for_one_thrown_away() {
    let folder = tempdir().unwrap();
    let report = object(folder.path(), "eval --agent heuristic --suits 1 --deals 1-20 --luck");
    let interval = &report["results"][0]["adjusted"]["interval"];
    assert!(number(&interval[0]) < 0.9 && interval[1] == 1.0, "{interval}");
}

#[test]
fn a_player_that_knows_the_cards_is_too_lucky() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    stdout(folder, "solve --suits 4 --deals 1000000-1000011 --seconds 60 --record s.jsonl");
    let mut wins = lines(&fs::read_to_string(folder.join("s.jsonl")).unwrap());
    wins.iter_mut().for_each(|win| _ = win.as_object_mut().unwrap().remove("sees_all").unwrap());
    fs::write(
        folder.join("g.jsonl"),
        wins.iter().map(|win| format!("{win}\n")).collect::<String>(),
    )
    .unwrap();
    stdout(folder, "eval --agent heuristic --suits 4 --deals 1000000-1000011 --record g.jsonl");
    let report = object(folder, "report g.jsonl --luck");
    assert_eq!([0, 1].map(|at| &report["results"][at]["adjusted"]["too_lucky"]), [true, false]);
    let warned = spider(folder, "report g.jsonl --luck").success().get_output().stderr.clone();
    assert!(String::from_utf8(warned).unwrap().contains("is too lucky"));
}

#[test]
fn no_rate_is_adjusted_where_the_method_does_not_hold() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let reason = |report: &Value| {
        let adjusted = &report["results"][0]["adjusted"];
        assert!(adjusted["win_rate"].is_null() && adjusted["interval"].is_null(), "{adjusted}");
        adjusted["reason"].as_str().unwrap().to_owned()
    };
    let eval = "eval --agent greedy --agent random --move-limit 20 --suits 2 --deals grade:expert";
    let graded = object(folder, &format!("{eval} --luck --record g"));
    assert!(reason(&graded).contains("grade"));
    assert_eq!(graded["comparisons"][0]["adjusted"]["difference"], Value::Null);
    assert!(stdout(folder, "report g --luck").contains("picked by their grade"));

    let edited = |text: String| {
        fs::write(folder.join("e"), text).unwrap();
        object(folder, "report e --luck")
    };
    let text = fs::read_to_string(folder.join("g")).unwrap();
    let first = text.lines().next().unwrap();
    assert!(reason(&edited(first.to_owned())).contains("grade"));
    // A list of the same deals says nothing of how it was made.
    assert!(reason(&edited(text.replace("\"picked\":true,", ""))).contains("grade"));
    assert!(reason(&edited(first.replace("\"picked\":true", "\"undos\":1"))).contains("undo"));
    assert!(edited(first.replace("\"picked\":true", "\"hints\":1"))["results"][0]["adjusted"]["win_rate"].is_f64());

    stdout(
        folder,
        "eval --agent neural:effort=0.01 --suits 2 --deals 1000000-1000059 --record all",
    );
    let all = fs::read_to_string(folder.join("all")).unwrap();
    let losses =
        edited(all.split_inclusive('\n').filter(|game| !game.contains("\"won\"")).collect());
    assert!(
        reason(&losses).contains("unlucky")
            && losses["results"][0]["adjusted"]["too_unlucky"] == true
    );
}

#[test]
fn a_few_deals_give_no_finding_however_often_they_are_listed() {
    let folder = tempdir().unwrap();
    for (deals, count) in [("7", 1), ("7,7,7,7,7,7,7,7", 1), ("1-5", 5)] {
        let eval =
            format!("eval --agent heuristic --agent random --suits 1 --luck --deals {deals}");
        let pair = object(folder.path(), &eval)["comparisons"][0].clone();
        assert_eq!(pair["games"], count);
        for measure in ["runs", "cards_turned", "adjusted"].map(|key| &pair[key]) {
            assert!(number(&measure["p_value"]) > 0.05, "{measure}");
            assert!(number(&measure["interval"][0]) < 0.0 && number(&measure["difference"]) > 0.0);
        }
    }
}

#[test]
fn a_sequential_test_on_adjusted_results_needs_fewer_deals() {
    let folder = tempdir().unwrap();
    let test = "eval --agent greedy --agent heuristic --suits 4 --sprt 30";
    let [plain, adjusted] = ["", "--luck"]
        .map(|flag| object(folder.path(), &format!("{test} {flag}"))["comparisons"][0].clone());
    assert_eq!(adjusted["sprt"]["finding"], "second_better");
    assert!(number(&adjusted["games"]) < number(&plain["games"]));
}

#[test]
fn a_review_shows_the_costliest_choice_and_replay_opens_there() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    stdout(
        folder,
        "eval --agent greedy --agent heuristic --suits 4 --deals 1000000 --record g.jsonl",
    );
    let text = fs::read_to_string(folder.join("g.jsonl")).unwrap();
    fs::write(folder.join("g.jsonl"), text.replace("greedy", "=<b>\\u001b")).unwrap();
    let review = "review g.jsonl --agent neural:effort=0.01";
    let games = lines(&stdout(folder, &format!("{review} --json")));
    for game in &games {
        let choices = game["choices"].as_array().unwrap();
        let error: f64 = choices.iter().map(|choice| number(&choice["error"])).sum();
        let won = f64::from(game["won"] == true);
        assert!((number(&game["adjusted"]) - (won - number(&game["luck"]))).abs() < 1e-12);
        assert!((error - number(&game["error"])).abs() < 1e-12 && error > 0.0);
    }
    // A game's whole error says less, since a poor player soon has no chance left to give up.
    let per_choice =
        |game: &Value| number(&game["error"]) / game["choices"].as_array().unwrap().len() as f64;
    assert!(games.len() == 2 && per_choice(&games[0]) > per_choice(&games[1]));

    let choices = games[0]["choices"].as_array().unwrap().iter();
    let worst = choices.max_by(|a, b| number(&a["error"]).total_cmp(&number(&b["error"]))).unwrap();
    let shown = stdout(folder, &format!("{review} --game 1 --top 1"));
    let (_, table) = shown.split_once(&format!("Move {} gave up", worst["move"])).unwrap();
    let table = &table[table.find('\n').unwrap()..table.find("\nPlayed").unwrap()];
    let opened = stdout(folder, &format!("replay g.jsonl --game 1 --move {}", worst["move"]));
    assert!(opened.split("\n\n").next().unwrap().ends_with(table), "{table}{opened}");
    assert!(
        shown.contains(worst["better"]["words"].as_str().unwrap()) && !shown.contains('\u{1b}')
    );
    spider(folder, "replay g.jsonl --move 9999").code(1);
    spider(folder, "review g.jsonl --game 3").code(1);

    let summary =
        object(folder, "report g.jsonl --review --judge neural:effort=0.01 --html r.html");
    assert_eq!(summary["results"][0]["errors"]["per_game"], games[0]["error"]);
    let page = fs::read_to_string(folder.join("r.html")).unwrap();
    assert!(page.contains("<svg") && page.contains("=&lt;b&gt;") && page.contains("opening"));
    assert!(stdout(folder, "report g.jsonl --csv").contains("\n'=<b>"));
}

#[test]
fn bots_that_never_win_are_told_apart_by_their_progress() {
    let folder = tempdir().unwrap();
    let eval = "eval --agent greedy --agent random --suits 4 --deals 1-40";
    let pair = object(folder.path(), eval)["comparisons"][0].clone();
    assert_eq!((&pair["wins"], &pair["p_value"]), (&json!([0, 0]), &json!(1.0)));
    assert!(number(&pair["cards_turned"]["interval"][0]) > 0.0);
    assert!(stdout(folder.path(), eval).contains("cards turned"));
}
