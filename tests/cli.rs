//! The `spider` binary, as users run it.
#![cfg_attr(not(unix), allow(unused_imports, reason = "some tests are for Unix alone"))]

mod common;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use assert_cmd::assert::OutputAssertExt;
use common::*;
use serde_json::{Value, json};
use spider_gym::agents::hand_made::Weights;
use spider_gym::env::Suits;
use tempfile::tempdir;

#[test]
fn eval_records_games_that_replay_and_report_bear_out() {
    let folder = tempdir().unwrap();
    let json = |args| lines(&stdout(folder.path(), args));
    let mut summary = json(
        "eval --agent greedy --agent heuristic --suits 1,2 --deals 1-6 --record g.jsonl --json",
    )
    .remove(0);
    let records = lines(&fs::read_to_string(folder.path().join("g.jsonl")).unwrap());
    let ends = json("replay g.jsonl --json");
    assert_eq!((records.len(), ends.len()), (24, 24));
    for (record, end) in records.iter().zip(&ends) {
        assert_eq!(record["result"] == "won", end["status"] == "won");
        assert_eq!((&record["seed"], &record["move_limit"]), (&json!(0), &json!(5000)));
    }
    assert_eq!(records[1]["settings"], json!({"effort": 1.0}));
    assert_eq!(records[1]["weights"].as_str().unwrap().len(), 64);

    for standing in summary["results"].as_array_mut().unwrap() {
        assert!(standing.as_object_mut().unwrap().remove("ms_per_game").is_some());
    }
    assert_eq!(json("report g.jsonl --json"), [summary]);
}

#[test]
fn positions_from_deal_are_played_in_their_own_mode() {
    let folder = tempdir().unwrap();
    fs::write(
        folder.path().join("p.jsonl"),
        stdout(folder.path(), "deal --suits 4 --deals 3-5 --json"),
    )
    .unwrap();
    let summary =
        lines(&stdout(folder.path(), "eval --agent greedy --deals p.jsonl --relaxed --json"))
            .remove(0);
    let [standing] = &summary["results"].as_array().unwrap()[..] else { panic!("{summary}") };
    assert_eq!(
        [&standing["suits"], &standing["games"], &standing["dealing"]],
        [&json!(4), &json!(3), &json!("relaxed")]
    );
    spider(folder.path(), "eval --agent greedy --deals p.jsonl --suits 2").code(1);
}

#[test]
fn a_deal_is_shown_without_its_hidden_cards() {
    let expected = "\
deal pysol:1, 4-suit
   1   2   3   4   5   6   7   8   9  10
  ##  ##  ##  ##  ##  ##  ##  ##  ##  ##
  ##  ##  ##  ##  ##  ##  ##  ##  ##  ##
  ##  ##  ##  ##  ##  ##  ##  ##  ##  ##
  ##  ##  ##  ##  ##  ##  ##  ##  ##  ##
  ##  TH  AH  ##  4H  7H  ##  QC  7C  ##
  8H          JC          QS          3S
deals left 5, runs 0, moves 0

";
    assert_eq!(stdout(Path::new("."), "deal --suits 4 --deals pysol:1"), expected);
}

#[test]
fn names_from_files_stay_text() {
    let folder = tempdir().unwrap();
    let record = json!({"deal": "1", "suits": 1, "agent": "a\u{1b}[2Jb\nforged", "moves": [], "result": "resigned", "forfeit": "\u{1b}c"});
    fs::write(folder.path().join("g.jsonl"), record.to_string()).unwrap();
    for args in ["report g.jsonl", "replay g.jsonl"] {
        let output = command(folder.path(), args).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("[2Jb") && !text.contains('\u{1b}'), "{text}");
        assert!(!text.contains("\nforged"), "{text}");
    }
}

#[test]
fn a_report_takes_the_seeds_of_a_method_together() {
    let folder = tempdir().unwrap();
    for (file, weights) in [("a", Weights::untuned()), ("b", Weights::shipped(Suits::Two))] {
        fs::write(folder.path().join(file), weights.to_string()).unwrap();
    }
    let eval = |args: &str| stdout(folder.path(), &format!("eval --suits 2 {args}"));
    let seeds = "--agent heuristic:weights=a --agent heuristic:weights=b";
    eval(&format!("{seeds} --agent greedy --deals 1-12 --record g.jsonl"));
    eval("--agent heuristic:weights=a --deals 13 --record more.jsonl");
    eval("--agent heuristic:weights=a,effort=0.1 --deals 1-2 --record twin.jsonl");
    let report = |args: &str| format!("report g.jsonl {args}");
    let json = |args| lines(&stdout(folder.path(), &report(args))).remove(0);

    let grouped = json("--group <b>=heuristic:* --json --html r.html");
    let (group, results) = (&grouped["groups"][0], &grouped["results"]);
    let wins = results[0]["wins"].as_f64().unwrap() + results[1]["wins"].as_f64().unwrap();
    assert!((group["win_rate"].as_f64().unwrap() - wins / 24.0).abs() < 1e-9);
    assert!(group["interval"][0].as_f64() < group["win_rate"].as_f64());
    assert_eq!(json("more.jsonl --group <b>=heuristic:* --json")["groups"][0], *group);
    assert!(fs::read_to_string(folder.path().join("r.html")).unwrap().contains("&lt;b&gt;"));
    assert!(stdout(folder.path(), &report("--group all=*")).contains("weights=b, greedy"));

    // Groups that share a member are not two methods.
    assert_eq!(
        json("--group all=* --group some=heuristic:* --json").get("group_comparisons"),
        None
    );

    let refusals = [
        ("a=gredy", "no agent fits"),
        ("a=greedy", "one seed"),
        ("a=heuristic:* twin.jsonl", "the same weights"),
    ];
    for (args, cause) in refusals {
        let failed = spider(folder.path(), &report(&format!("--group {args}"))).code(1);
        assert!(String::from_utf8_lossy(&failed.get_output().stderr).contains(cause));
    }
    spider(folder.path(), &report("--group nameless")).code(2);
}

#[test]
fn the_html_report_escapes_names_and_gives_commands_that_work() {
    let folder = tempdir().unwrap();
    stdout(
        folder.path(),
        "eval --agent heuristic --agent greedy --suits 2 --deals 1-4 --record g.jsonl",
    );
    let games =
        fs::read_to_string(folder.path().join("g.jsonl")).unwrap().replace("greedy", "<script>");
    fs::write(folder.path().join("it's.jsonl"), &games).unwrap();
    stdout(folder.path(), "report it's.jsonl --html r.html");
    let page = fs::read_to_string(folder.path().join("r.html")).unwrap();
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("http"));

    let won = lines(&games).iter().position(|game| game["result"] == "won").unwrap() + 1;
    assert!(
        page.contains(&format!("spider replay &quot;it's.jsonl&quot; --game {won}<")),
        "{page}"
    );
    assert!(
        stdout(folder.path(), &format!("replay it's.jsonl --game {won}"))
            .contains("heuristic won in")
    );
    spider(folder.path(), "replay it's.jsonl --game 9").code(1);
    spider(folder.path(), "report g.jsonl --html ./g.jsonl").code(1);
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    let folder = tempdir().unwrap();
    let cases = [
        ("eval --agent nobody", 1, "there is no agent \"nobody\""),
        ("eval --agent greedy --agent greedy", 1, "given twice"),
        ("eval --agent greedy --deals 5-1", 1, "runs backwards"),
        ("eval --agent greedy --record no/such/g.jsonl", 1, "no/such/g.jsonl"),
        ("replay missing.jsonl", 1, "missing.jsonl"),
        ("eval --agent greedy --suits 3", 2, "1, 2 or 4"),
        ("eval --agent greedy --threads 0", 2, "from 1 to"),
        ("eval", 2, "--agent"),
    ];
    for (args, code, cause) in cases {
        let failed = spider(folder.path(), args).code(code).stdout("");
        let message = String::from_utf8_lossy(&failed.get_output().stderr);
        assert!(message.contains(cause), "{args}: {message}");
    }
}

#[test]
fn bench_measures_each_mode_and_observation() {
    let command = "bench --games 4 --passes 1 --rounds 1 --json";
    let speeds = lines(&stdout(Path::new("."), command)).remove(0);
    let rows = speeds["env"].as_array().unwrap().iter().filter(|row| row["threads"] == 2);
    let rows: Vec<_> = rows
        .map(|row| format!("{} {}", row["suits"], row["observation"].as_str().unwrap()))
        .collect();
    assert_eq!(
        rows,
        ["1 compact", "1 features", "2 compact", "2 features", "4 compact", "4 features"]
    );
    let firsts = ["forbid_repeats", "large_batches", "pool", "plans", "wide_plans"];
    let firsts = firsts.map(|list| &speeds[list][0]);
    assert_eq!(firsts.map(|row| row["games"].as_u64().unwrap()), [4, 40, 4, 32, 32]);
    assert!(firsts.iter().all(|row| row["steps_per_second"].as_f64().unwrap() > 0.0));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut endless =
        command(Path::new("."), "deal --suits 1 --deals 1-18446744073709551615 --json");
    let mut child = endless.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    child.wait_with_output().unwrap().assert().success().stderr("");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named_wherever_a_command_writes() {
    let folder = tempdir().unwrap();
    let eval = "eval --agent greedy --suits 1 --deals 1-2";
    stdout(folder.path(), &format!("{eval} --record g.jsonl"));
    let tune = "tune --suits 1 --rounds 1 --games 1 --overwrite --out full";
    std::os::unix::fs::symlink("/dev/full", folder.path().join("full")).unwrap();
    let to_files = [&format!("{eval} --record full"), "report g.jsonl --html full", tune];
    let solve = "solve --suits 1 --deals 1";
    let to_output = [eval, solve, "report g.jsonl", "replay g.jsonl", "watch", "completions zsh"];
    for args in to_files.into_iter().chain(to_output) {
        let mut command = command(folder.path(), args);
        if to_output.contains(&args) {
            command.stdout(fs::File::options().write(true).open("/dev/full").unwrap());
        }
        let message = String::from_utf8(command.assert().code(1).get_output().stderr.clone());
        assert!(message.unwrap().contains("No space left"), "{args}");
    }
}

#[test]
fn each_command_has_an_example_and_is_completed() {
    let folder = Path::new(".");
    let (help, script) = (stdout(folder, "--help"), stdout(folder, "completions bash"));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(names.len() > 10, "{help}");
    for name in names.into_iter().filter(|name| *name != "help") {
        let help = stdout(folder, &format!("{name} --help"));
        let example = help.split_once("Example:").unwrap_or_default().1;
        assert!(example.contains(&format!("spider {name} ")), "{help}");
        assert!(script.contains(&format!("spider,{name})")), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_the_results_so_far_and_leaves_a_valid_file() {
    let folder = tempdir().unwrap();
    let args = "eval --agent greedy --deals 1-18446744073709551615 --record g.jsonl --json";
    let child =
        command(folder.path(), args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let has_games = || fs::metadata(folder.path().join("g.jsonl")).is_ok_and(|file| file.len() > 0);
    (0..6000)
        .take_while(|_| !has_games())
        .for_each(|_| std::thread::sleep(Duration::from_millis(10)));
    Command::new("sh")
        .arg("-c")
        .arg(format!("kill -INT {0}; kill -INT {0} || true", child.id()))
        .assert()
        .success();

    let output = child.wait_with_output().unwrap().assert().success();
    let summary: Value = serde_json::from_slice(&output.get_output().stdout).unwrap();
    assert_eq!(summary["interrupted"], true);
    // The file may also have games that ended after one that was cut off.
    let recorded = stdout(folder.path(), "replay g.jsonl --json").lines().count() as u64;
    assert!((1..=recorded).contains(&summary["results"][0]["games"].as_u64().unwrap()));
}

#[test]
fn two_groups_are_compared_over_seeds_and_deals() {
    let folder = tempdir().unwrap();
    for seed in 0..3 {
        let agents = "--agent random_plan --agent random --move-limit 300";
        stdout(
            folder.path(),
            &format!("eval {agents} --suits 1 --deals 1-20 --seed {seed} --record g.jsonl"),
        );
    }
    let report = "report g.jsonl --group plans=random_plan --group moves=random";
    let json = lines(&stdout(folder.path(), &format!("{report} --json"))).remove(0);
    let (pair, rate) = (&json["group_comparisons"][0], |at: usize| {
        json["groups"][at]["win_rate"].as_f64().unwrap()
    });
    let difference = pair["difference"].as_f64().unwrap();
    assert_eq!((&pair["groups"], &pair["deals"]), (&json!(["plans", "moves"]), &json!(20)));
    assert!(
        (difference - (rate(0) - rate(1))).abs() < 1e-9
            && pair["interval"][0].as_f64() < Some(difference)
    );
    assert_eq!(pair["probability_of_improvement"], 1.0);
    assert!(stdout(folder.path(), report).contains("probability of improvement"));
}
