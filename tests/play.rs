//! `spider play` and `spider watch`, piped.

mod common;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use common::*;
use serde_json::{Value, json};
use tempfile::tempdir;

fn play(folder: &Path, args: &str, input: &str) -> String {
    let mut command =
        assert_cmd::Command::from(command(folder, &format!("play --record me.jsonl {args}")));
    String::from_utf8(command.write_stdin(input).assert().success().get_output().stdout.clone())
        .unwrap()
}

fn saved(folder: &Path) -> Vec<Value> {
    lines(&fs::read_to_string(folder.join("me.jsonl")).unwrap())
}

/// A two-suit deal that `heuristic` wins, and its moves. Its games are left in `bot.jsonl`.
fn a_win(folder: &Path) -> (String, Vec<String>) {
    stdout(folder, "eval --agent heuristic --suits 2 --deals 1-8 --record bot.jsonl");
    let games = lines(&fs::read_to_string(folder.join("bot.jsonl")).unwrap());
    let game = games.iter().find(|game| game["result"] == "won").unwrap();
    (
        game["deal"].as_str().unwrap().to_owned(),
        serde_json::from_value(game["moves"].clone()).unwrap(),
    )
}

#[test]
fn a_piped_game_is_won_saved_and_set_beside_the_bots() {
    let folder = tempdir().unwrap();
    let (deal, moves) = a_win(folder.path());
    let said = play(
        folder.path(),
        &format!("--suits 2 --deal {deal}"),
        &moves.join("\r\n").to_uppercase(),
    );
    assert!(
        said.contains(&format!("You won in {} moves", moves.len()))
            && said.contains("heuristic won: 8 runs")
    );
    assert!(said.contains(&format!("watch --agent heuristic --suits 2 --deal {deal}")));
    assert_eq!(lines(&stdout(folder.path(), "replay me.jsonl --json"))[0]["status"], "won");

    let comparison =
        &lines(&stdout(folder.path(), "report me.jsonl bot.jsonl --json"))[0]["comparisons"][0];
    assert_eq!(
        [&comparison["agents"], &comparison["games"], &comparison["wins"]],
        [&json!(["person", "heuristic"]), &json!(1), &json!([1, 1])]
    );
}

#[test]
fn a_game_in_a_layout_is_named_reviewed_replayed_and_offered_to_watch() {
    let folder = tempdir().unwrap();
    let which = "--suits 2 --deal 3 --layout runs=4,stock=1,open";
    let title = "deal 3 (runs=4,stock=1,open), 2 suits";
    let said = play(folder.path(), which, "deal\nresign\nreview");
    assert!(said.contains(&format!("watch --agent heuristic {which}")), "{said}");
    assert!(said.contains("Move 2 gave up"), "{said}");
    assert!(stdout(folder.path(), "replay me.jsonl").starts_with(&format!("person on {title}")));
    assert!(
        stdout(folder.path(), &format!("watch {which}"))
            .starts_with(&format!("heuristic on {title}"))
    );
}

#[test]
fn watch_plays_the_game_that_eval_does() {
    let folder = tempdir().unwrap();
    let (deal, moves) = a_win(folder.path());
    let said = stdout(folder.path(), &format!("watch --suits 2 --deal {deal}"));
    let shown =
        said.lines().filter_map(|line| line.strip_prefix("Move ")?.split([' ', ',', '.']).nth(1));
    assert!(shown.eq(&moves));
    let first_plan = said.lines().find_map(|line| line.strip_prefix("Plan: ")).unwrap();
    assert!(first_plan.split(' ').take(5).zip(&moves).all(|(planned, made)| planned == made));
    assert!(said.contains("heuristic won in") && !said.contains("face down in"));
    let checked =
        stdout(folder.path(), "watch --suits 4 --deal pysol:1 --agent greedy --hidden --inspect");
    assert!(checked.contains("face down in 1: 3D AS KD 7D 3S") && checked.contains("37=4>8:1"));
}

#[test]
fn each_kind_of_help_is_counted_apart_and_a_second_try_is_not_counted() {
    let folder = tempdir().unwrap();
    let helps = [
        "deal\nundo",
        "deal\nrestart",
        "hint\nhint",
        "hidden",
        "save",
        "bot greedy",
        "deal\ninspect",
    ];
    for (deal, help) in helps.iter().enumerate() {
        play(folder.path(), &format!("--deal {deal}"), help);
    }
    play(folder.path(), "--deal 0", "deal");
    let counts =
        |game: &Value| ["undos", "hints", "handovers"].map(|key| game[key].as_u64().unwrap_or(0));
    let expected =
        [[1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1], [0; 3], [0; 3]];
    assert_eq!(saved(folder.path()).iter().map(counts).collect::<Vec<_>>(), expected);

    let report = lines(&stdout(folder.path(), "report me.jsonl --json")).remove(0);
    let rows =
        report["results"].as_array().unwrap().iter().map(|row| json!([row["agent"], row["games"]]));
    assert_eq!(rows.collect::<Value>(), json!([["person (with help)", 6], ["person", 1]]));
    assert!(play(folder.path(), "--deals position-1.json", "").contains("Playing a position"));
}

#[test]
fn a_loss_is_taken_back_only_until_its_cards_are_seen_and_undone_moves_are_kept() {
    let folder = tempdir().unwrap();
    let commands = "resign\nundo\ndeal\nresign\nhidden\nrestart\nresign\nrestart\ndeal\ndeal\nundo";
    play(folder.path(), "--deal 1", commands);
    assert!(play(folder.path(), "", "redo").contains("Move 2: deal."));
    let games = saved(folder.path())
        .into_iter()
        .map(|game| json!([game["moves"], game["result"], game["undos"], game["hints"]]));
    assert_eq!(
        games.collect::<Value>(),
        json!([[["deal"], "resigned", 1, 0], [["deal", "deal"], "unfinished", 4, 0]])
    );
    let report = lines(&stdout(folder.path(), "report me.jsonl --json")).remove(0);
    assert_eq!(report["results"].as_array().unwrap().len(), 1);
    assert_eq!(
        [&report["results"][0]["agent"], &report["results"][0]["games"]],
        [&json!("person (with help)"), &json!(1)]
    );
}

#[test]
fn a_stale_window_catches_up_and_a_failed_save_is_an_error() {
    let folder = tempdir().unwrap();
    play(folder.path(), "--deal 1", "deal");
    let mut stale = command(folder.path(), "play --record me.jsonl");
    let mut stale =
        stale.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut said = BufReader::new(stale.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.next().unwrap().contains("resumed"));
    play(folder.path(), "", "hint\ndeal\ndeal");

    stale.stdin.as_mut().unwrap().write_all(b"deal\n").unwrap();
    assert!(said.any(|line| line.starts_with("Refused: this game went on in another window")));
    assert!(said.any(|line| line.contains("moves 3,")));
    let lengths =
        saved(folder.path()).into_iter().map(|game| game["moves"].as_array().unwrap().len());
    assert_eq!(lengths.collect::<Vec<_>>(), [3]);

    fs::write(folder.path().join("me.jsonl"), "something else").unwrap();
    stale.stdin.take().unwrap().write_all(b"deal\n").unwrap();
    assert_eq!(stale.wait().unwrap().code(), Some(1));
}

#[test]
fn a_kill_loses_nothing_and_the_game_goes_on() {
    let folder = tempdir().unwrap();
    let mut child = command(folder.path(), "play --suits 4 --deal pysol:1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.as_mut().unwrap().write_all(b"4>8\ndeal\n").unwrap();
    let mut said = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().starts_with("Move 2")));
    child.kill().unwrap();
    child.wait().unwrap();

    let resumed = stdout(folder.path(), "play");
    assert!(
        resumed.contains("deal pysol:1, 4 suits, resumed") && resumed.contains("moves 2,"),
        "{resumed}"
    );
    assert_eq!(
        lines(&stdout(folder.path(), "report --json"))[0]["results"][0]["endings"]["unfinished"],
        1
    );
}

#[test]
fn a_set_picks_up_where_the_person_stopped_and_keeps_other_games() {
    let folder = tempdir().unwrap();
    stdout(folder.path(), "eval --agent greedy --suits 1 --deals 1 --record me.jsonl");
    play(folder.path(), "--deals 1-3", "resign\ndeal\nquit\ndeal");
    assert!(
        play(folder.path(), "--deals 1-3", "deal\nresign\nresign")
            .starts_with("Playing deal 2, 1 suit, resumed")
    );
    assert_eq!(play(folder.path(), "--deals 1-3", "deal"), "");
    let games = saved(folder.path())
        .into_iter()
        .skip(1)
        .map(|game| json!([game["deal"], game["moves"], game["result"]]));
    assert_eq!(
        games.collect::<Value>(),
        json!([["1", [], "resigned"], ["2", ["deal", "deal"], "resigned"], ["3", [], "resigned"]])
    );
    assert_eq!(saved(folder.path())[0]["agent"], "greedy");
}

#[test]
fn refusals_and_losses_say_why_and_splitting_a_block_still_deals() {
    let folder = tempdir().unwrap();
    let cards = |text: &str| text.chars().map(|rank| format!("{rank}S")).collect::<Vec<_>>();
    let columns = ["KQJT98765432", "A", "KQJ", "", "", "", "", "", "", ""].map(cards);
    let position = json!({"suits": 1, "columns": columns, "face_down": vec![0; 10], "stock": cards("T98765432A")});
    fs::write(folder.path().join("p.json"), position.to_string()).unwrap();

    let splits: String = (4..=10).map(|to| format!("1>{to}:1\n")).collect();
    let said =
        play(folder.path(), "--deals p.json", &format!("deal\nnonsense\n2>1\nundo\n{splits}deal"));
    let expected = [
        "Refused: column 4 is empty: fill it before dealing",
        "Refused: not a move",
        "You lost: too few cards",
        "Move 8: deal.",
    ];
    assert!(expected.iter().all(|text| said.contains(text)), "{said}");
    assert_eq!(said.matches("You lost").count(), 1);
}

#[test]
fn asking_the_solver_gives_only_a_verdict_and_counts_as_a_hint() {
    let folder = tempdir().unwrap();
    let mut columns = vec![vec![]; 10];
    columns[0] = vec!["KS", "QS", "JS", "TS", "9S", "8S", "7S", "6S", "5S", "4S", "3S", "2S"];
    columns[1] = vec!["AS"];
    let position = json!({"suits": 1, "columns": columns, "face_down": vec![0; 10], "stock": []});
    fs::write(folder.path().join("p.json"), position.to_string()).unwrap();
    let said = play(folder.path(), "--deals p.json", "winnable\n2>1\nwinnable\n");
    assert!(
        said.contains("\nThe solver, which sees every card, says this can still be won.\nMove 1")
    );
    assert!(said.ends_with("Refused: the game is over\n"), "{said}");
    assert_eq!(saved(folder.path())[0]["hints"], 1);
}

#[test]
fn a_game_that_shares_its_line_is_saved_and_so_is_its_neighbour() {
    let folder = tempdir().unwrap();
    let (folder, path) = (folder.path(), folder.path().join("me.jsonl"));
    play(folder, "--deal 1", "deal\n");
    let game = fs::read_to_string(&path).unwrap();
    let other = "{\"deal\":2,\"suits\":1,\"moves\":[]}\n";
    fs::write(&path, [&game[..40], game.trim_end(), other, other].concat()).unwrap();
    play(folder, "--deal 1 --resume", "deal\n");
    let ends = lines(&stdout(folder, "replay me.jsonl --json"));
    assert_eq!(ends.iter().map(|end| end["score"].clone()).collect::<Vec<_>>(), [498, 500, 500]);
}

#[cfg(unix)]
#[test]
fn a_bot_that_cannot_start_is_no_help() {
    let folder = tempdir().unwrap();
    assert!(
        play(folder.path(), "--deal 1 --agent exec:false", "deal\rbot\r\ndeal\n")
            .contains("Refused")
    );
    let game = saved(folder.path()).remove(0);
    assert_eq!((&game["handovers"], &game["moves"]), (&Value::Null, &json!(["deal", "deal"])));
}

#[test]
fn a_wrong_card_in_advice_is_fixed_where_it_lies() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/elsewhere");
    let mut advise =
        assert_cmd::Command::from(command(&samples, "advise table.txt --follow --agent heuristic"));
    let said = advise.write_stdin("fix 1 Kd Kc\nfix 1 Kh Kd\n").output().unwrap().stdout;
    let said = String::from_utf8(said).unwrap();
    assert!(
        said.contains("Refused: column 1 shows no KD") && said.contains("5 down, KD QH TS"),
        "{said}"
    );
}
