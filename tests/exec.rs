//! Programs as agents. The faulty ones are shell scripts.
#![cfg(unix)]

mod common;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use assert_cmd::assert::OutputAssertExt;
use common::{command, lines, stdout};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

const GREET: &str = r#"read line; echo '{"protocol":1}'"#;
const RESIGN: &str = r#"read line; echo '{"move":"resign"}'"#;
/// Starts a child that would go on for long, and notes both their ids.
const BREED: &str = "sleep 1000 & echo $$ $! >> pids";

fn with_bot(script: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("bot.sh"), script).unwrap();
    folder
}

fn eval(folder: &Path, agent: &str, deals: &str) -> Command {
    let mut eval = command(folder, "eval --suits 4 --threads 1 --record games.jsonl --deals");
    eval.args([deals, "--agent", agent]);
    eval
}

fn games(folder: &Path) -> Vec<Value> {
    lines(&fs::read_to_string(folder.join("games.jsonl")).unwrap())
}

fn eventually(holds: impl Fn() -> bool) -> bool {
    (0..3000).any(|_| {
        holds() || {
            sleep(Duration::from_millis(10));
            false
        }
    })
}

fn assert_all_gone(folder: &Path) {
    let pids = fs::read_to_string(folder.join("pids")).unwrap();
    for pid in pids.split_whitespace() {
        let is_gone = || {
            let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap();
            matches!(state.stdout.trim_ascii().first(), None | Some(b'Z'))
        };
        assert!(eventually(is_gone), "process {pid} is still running");
    }
}

#[test]
fn the_example_bot_plays_the_same_on_any_number_of_threads_with_python() {
    let agent = format!("exec:python3 '{}/examples/bot.py'", env!("CARGO_MANIFEST_DIR"));
    let [alone, together] = ["1", "3"].map(|threads| {
        let folder = tempdir().unwrap();
        let mut eval = command(folder.path(), "eval --suits 1 --deals 1-12 --record games.jsonl");
        eval.args(["--threads", threads, "--agent", &agent]).assert().success().stderr("");
        let ends = lines(&stdout(folder.path(), "replay games.jsonl --json"));
        assert!(ends.iter().any(|end| end["runs"] != 0));
        games(folder.path())
    });
    assert_eq!(alone, together);
    assert_eq!(alone[0]["settings"], json!({"seconds": 10.0}));
}

#[test]
fn a_program_is_told_the_view_and_nothing_else() {
    let hear = r#"read -r line; echo "$line" >> heard"#;
    let folder = with_bot(&format!("{GREET}; {RESIGN}").replace("read line", hear));
    let folder = folder.path();
    let mut position = lines(&stdout(folder, "deal --suits 4 --deals pysol:617 --json")).remove(0);
    position["stock"].as_array_mut().unwrap().reverse();
    fs::write(folder.join("deals.txt"), format!("pysol:617\n{position}")).unwrap();
    eval(folder, "exec:sh bot.sh", "deals.txt").assert().success().stderr("");

    let heard = lines(&fs::read_to_string(folder.join("heard")).unwrap());
    assert_eq!(heard[..2], heard[2..], "the two differ only in hidden cards");
    assert_eq!(heard[0], json!({"type": "start", "protocol": 1, "seed": heard[0]["seed"]}));
    let tops = position["columns"].as_array().unwrap().iter();
    let tops: Vec<_> = tops.map(|column| [column.as_array().unwrap().last()]).collect();
    let legal = &lines(&stdout(folder, "replay games.jsonl --json"))[0]["legal"];
    let turn = json!({
        "type": "turn", "suits": 4, "dealing": "strict", "face_up": tops,
        "face_down": position["face_down"], "deals_left": 5, "runs": 0, "run_suits": [],
        "moves": 0, "legal": legal,
    });
    assert_eq!(heard[1], turn);
}

#[test]
fn each_fault_forfeits_one_game_and_leaves_no_process() {
    let faults = [
        ("kill $!; exit 3", "the program ended (exit status: 3)"),
        ("exit 4", "the program ended (exit status: 4)"),
        ("kill $!; kill -9 $$", "the program ended (signal: 9"),
        (r#"echo '{"move":"1>1"}'"#, "illegal move `1>1`: cards can't move onto their own column"),
        ("echo thinking", "the program wrote `thinking`, but a line such as"),
        (r#"echo '["deal"]'"#, r#"the program wrote `["deal"]`"#),
        (r"printf '\377\033[2J\n'", "the program wrote `\u{fffd}"),
        ("cat /dev/zero", "a line of over 64 KiB"),
        ("yes ''", "no answer in 2 s"),
        ("trap '' TERM INT HUP", "no answer in 2 s"),
    ];
    std::thread::scope(|scope| {
        for (fault, cause) in faults {
            scope.spawn(move || check_fault(fault, cause));
        }
    });
}

fn check_fault(fault: &str, cause: &str) {
    let folder = with_bot(&format!(
        "{GREET}; if [ -e pids ]; then {RESIGN}; else {BREED}; read line; {fault}; sleep 1000; fi"
    ));
    let seconds = if cause.contains("no answer") { 2 } else { 86_400 };
    let agent = format!("exec:sh bot.sh,seconds={seconds}");
    let output = eval(folder.path(), &agent, "1-2").assert().success().get_output().clone();
    let warning = String::from_utf8_lossy(&output.stderr);
    assert!(warning.contains("forfeited 1 ") && warning.contains(cause), "{fault}: {warning}");
    assert!(!warning.contains('\u{1b}'));
    let games = games(folder.path());
    assert_eq!([&games[0]["result"], &games[1]["result"]], ["resigned"; 2]);
    assert!(games[0]["forfeit"].is_string() && games[1]["forfeit"].is_null(), "{fault}");
    assert_all_gone(folder.path());
}

#[test]
fn what_a_program_does_between_games_costs_it_none() {
    let windows = r#"read line; printf '\357\273\277{"protocol":1}\r\n\r\n'"#;
    for script in [
        format!("{GREET}; {RESIGN}"),
        format!("while :; do {GREET}; {RESIGN}; echo 'good game'; done"),
        format!(r#"{windows}; read line; printf '{{"move":" Resign ","why":1}}'"#),
    ] {
        let folder = with_bot(&script);
        eval(folder.path(), "exec:sh bot.sh", "1-3").assert().success().stderr("");
    }
}

#[test]
fn one_process_plays_many_games_and_may_tidy_up_at_the_end() {
    let script =
        format!("{BREED}; while {}; do {RESIGN}; done; touch tidy", GREET.replace(';', " &&"));
    let folder = with_bot(&script);
    eval(folder.path(), "exec:sh bot.sh", "1-5").assert().success().stderr("");
    assert_eq!(fs::read_to_string(folder.path().join("pids")).unwrap().lines().count(), 1);
    assert!(folder.path().join("tidy").exists());
    assert_all_gone(folder.path());
}

#[test]
fn killing_the_evaluation_outright_leaves_no_process() {
    let folder = with_bot(&format!("{BREED}; touch ready; sleep 1000"));
    let mut eval = eval(folder.path(), "exec:sh bot.sh,seconds=1000", "1");
    let mut child = eval.stdout(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| folder.path().join("ready").exists()));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_all_gone(folder.path());
}

#[test]
fn no_shell_reads_the_command() {
    let folder = with_bot(&format!(r#"printf '%s|' "$@" > words; {GREET}; {RESIGN}"#));
    let agent = "exec:sh bot.sh $HOME 'a b' * a,b ; >x";
    eval(folder.path(), agent, "1").assert().success().stderr("");
    assert_eq!(fs::read_to_string(folder.path().join("words")).unwrap(), "$HOME|a b|*|a,b|;|>x|");
}

#[test]
fn a_bad_command_or_protocol_is_named() {
    let folder = with_bot(r#"read line; echo '{"protocol":2}'"#);
    for (agent, status, cause) in [
        ("exec", 1, "needs a command"),
        ("exec:./no-such-bot", 1, "can't start \"./no-such-bot\""),
        ("exec:sh 'bot.sh", 1, "a quote is not closed"),
        ("exec:sh bot.sh #1 --fast", 1, "starts with `#`"),
        ("exec:sh bot.sh,seconds=0", 1, "must be above 0"),
        ("exec:sh bot.sh", 1, "speaks protocol 2, not 1"),
    ] {
        let output = eval(folder.path(), agent, "1").assert().code(status).get_output().clone();
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{agent}");
    }
}

#[test]
fn a_program_that_never_greets_is_an_error_with_its_last_words() {
    let folder = with_bot("seq 20 >&2; printf 'No module \\033[2J\\n' >&2; exit 1");
    let failed = eval(folder.path(), "exec:sh bot.sh", "1-3").assert().code(1).stdout("");
    let said = String::from_utf8_lossy(&failed.get_output().stderr);
    assert!(said.trim_end().ends_with(r"ends: 17 | 18 | 19 | 20 | No module \u{1b}[2J"), "{said}");
    assert!(games(folder.path()).is_empty());
    command(folder.path(), "watch --agent").arg("exec:sh bot.sh").assert().code(1);
}

#[test]
fn our_own_lack_of_files_is_never_a_forfeit() {
    let outcomes = [8, 12, 16, 20, 24, 28, 200].map(|files| {
        let folder = with_bot(&format!("while {}; do sleep 0.05; {RESIGN}; done", GREET.replace(';', " &&")));
        let script = format!("ulimit -n {files}; exec \"$0\" eval --agent 'exec:sh bot.sh' --deals 1-8 --threads 8 --record games.jsonl");
        let mut limited = Command::new("sh");
        let output = limited.current_dir(&folder).args(["-c", &script, env!("CARGO_BIN_EXE_spider")]).output();
        let recorded = fs::read_to_string(folder.path().join("games.jsonl")).unwrap_or_default();
        assert!(!recorded.contains("forfeit"), "{files}: {recorded}");
        output.unwrap().status.code().unwrap()
    });
    assert_eq!((outcomes[2], outcomes[6]), (1, 0));
}

#[test]
fn check_names_what_is_wrong_with_a_bot_with_python() {
    let bot = r#"
import json, random, sys, time
fault, rng = sys.argv[1], random.Random(0)
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        if fault != "state":
            rng.seed(None if fault == "seed" else message["seed"])
        answer = {"protocol": 1}
    else:
        time.sleep(0.11 if fault == "slow" else 0)
        if fault == "logs":
            print("thinking")
        last = 2 if fault == "slow" else 30
        answer = {"move": rng.choice(message["legal"]) if message["moves"] < last else "resign"}
    print(json.dumps(answer), flush=fault != "flush")
"#;
    let faults = [
        ("none", "All is well"),
        ("flush,seconds=3", "flush"),
        ("logs", "logs go to standard error"),
        ("slow", "slow"),
        ("state", "keeps state between games"),
        ("seed", "don't follow from the seed"),
    ];
    let folder = with_bot(bot);
    for (fault, finding) in faults {
        let mut check = command(folder.path(), "check");
        let done = check
            .env_remove("PYTHONUNBUFFERED")
            .arg(format!("exec:python3 bot.sh {fault}"))
            .assert();
        let said =
            String::from_utf8(done.code(i32::from(fault != "none")).get_output().stdout.clone())
                .unwrap();
        assert!(said.contains(finding) && said.lines().count() == 1, "{fault}: {said}");
    }
}

#[test]
fn extra_fields_are_kept_in_the_record_and_shown() {
    let talk = r#"read line; printf '%s\n' '{"move":"deal","comment":"more\ncards \u001b[31m","value":0.25}'
        read line; echo '{"move":"deal"}'
        read line; echo '{"move":"resign","why":["hopeless"]}'"#;
    let folder = with_bot(&format!("{GREET}\n{talk}"));
    for _ in 0..2 {
        eval(folder.path(), "exec:sh bot.sh", "1").arg("--resume").assert().success();
    }
    let notes = json!([
        { "move": 1, "comment": "more\ncards \u{1b}[31m", "value": 0.25 },
        { "move": 3, "why": ["hopeless"] },
    ]);
    assert_eq!(
        games(folder.path()).iter().map(|game| &game["move_notes"]).collect::<Vec<_>>(),
        [&notes]
    );

    let watched = command(folder.path(), "watch --suits 4 --agent").arg("exec:sh bot.sh").output();
    for shown in [
        String::from_utf8(watched.unwrap().stdout).unwrap(),
        stdout(folder.path(), "replay games.jsonl"),
    ] {
        assert_eq!(shown.matches("comment: more cards").count(), 1, "{shown}");
        assert!(
            shown.contains("; value: 0.25\nMove 1: deal") && shown.contains(r#"why: ["hopeless"]"#)
        );
        assert!(!shown.contains('\u{1b}'));
    }
}

#[test]
fn endless_notes_leave_a_record_that_can_be_read() {
    let lists = "[],".repeat(4000);
    let deep = "[".repeat(126) + &"]".repeat(126);
    let talk = format!(
        r#"while read line; do echo '{{"move":"deal","lists":[{lists}0],"deep":{deep}}}'; done"#
    );
    let folder = with_bot(&format!("{GREET}\n{talk}"));
    eval(folder.path(), "exec:sh bot.sh", "1").assert().success();
    stdout(folder.path(), "replay games.jsonl --json");
    let notes = &games(folder.path())[0]["move_notes"];
    assert!(notes[1]["lists"].is_array() && notes[2]["cut"].is_string() && notes[3].is_null());
}

fn signal(name: &str, child: &std::process::Child) {
    Command::new("kill").args([name, &child.id().to_string()]).assert().success();
}

#[test]
fn games_that_end_behind_a_slow_one_are_recorded_at_once() {
    // The first copy to be asked for a move waits until it is told to go on.
    let wait = "mkdir first 2>/dev/null && until [ -e go ]; do sleep 0.05; done";
    let folder = with_bot(&format!(
        r#"while {GREET}; read line; do {wait}; echo '{{"move":"resign"}}'; done"#
    ));
    let (folder, eval) = (folder.path(), "eval --suits 4 --threads 2 --deals 1-40 --record");
    let run = |args: &str| {
        let mut eval = command(folder, &format!("{eval} {args}"));
        eval.args(["--agent", "exec:sh bot.sh,seconds=100"]).stdout(Stdio::null());
        eval
    };
    let mut child = run("games.jsonl").spawn().unwrap();
    let text = |name| fs::read_to_string(folder.join(name)).unwrap_or_default();
    assert!(eventually(|| text("games.jsonl").matches('\n').count() == 39));
    child.kill().and_then(|()| child.wait()).unwrap();

    let resumed = run("games.jsonl --resume").output().unwrap();
    assert!(String::from_utf8_lossy(&resumed.stderr).contains("Reused 39 game(s)"));
    run("whole").assert().success();
    assert!(text("games.jsonl") == text("whole"));
}

#[test]
fn time_for_which_we_were_stopped_is_not_the_program_s() {
    let wait = "touch asked; until [ -e go ]; do sleep 0.02; done";
    let folder = with_bot(&format!(r#"{GREET}; read line; {wait}; echo '{{"move":"resign"}}'"#));
    let folder = folder.path();
    let mut eval = eval(folder, "exec:sh bot.sh,seconds=3", "1");
    let child = eval.arg("--json").stdout(Stdio::piped()).spawn().unwrap();
    assert!(eventually(|| folder.join("asked").exists()));
    signal("-STOP", &child);
    sleep(Duration::from_secs(4));
    signal("-CONT", &child);
    sleep(Duration::from_millis(400));
    fs::write(folder.join("go"), "").unwrap();
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(games(folder)[0].get("forfeit"), None);
    assert!(report["results"][0]["ms_per_game"].as_f64() < Some(4000.0));
}

#[test]
fn a_program_is_known_by_the_files_that_its_command_names() {
    let folder = with_bot(&format!("{GREET}; {RESIGN}"));
    let folder = folder.path();
    let resume = |agent| {
        let output = eval(folder, agent, "1-2").arg("--resume").output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    fs::write(folder.join("net"), "1").unwrap();
    let agent = "exec:sh bot.sh --weights=net";
    assert!(resume(agent).contains("Reused 0") && resume(agent).contains("Reused 2"));
    for (name, text) in [("net", "2".to_owned()), ("bot.sh", format!("{GREET}; {RESIGN} # edited"))]
    {
        fs::write(folder.join(name), text).unwrap();
        let said = resume(agent);
        assert!(said.contains("Reused 0") && said.contains("had other files"), "{said}");
    }
    assert_eq!(
        lines(&stdout(folder, "report games.jsonl --json"))[0]["results"].as_array().unwrap().len(),
        3
    );

    assert!(resume("exec:sh -c '. ./bot.sh'").contains("can't be resumed"));
    assert!(resume("exec:sh bot.sh .").contains("names the folder"));
    let versioned = "exec:sh -c '. ./bot.sh',version=1";
    assert!(resume(versioned).contains("Reused 0") && resume(versioned).contains("Reused 2"));
}

#[test]
fn check_names_a_crash_at_a_second_game_but_allows_leaving_after_one() {
    for (ending, is_well) in [("read line; echo oops >&2; exit 3", false), ("exit 0", true)] {
        let folder = with_bot(&format!("{GREET}; {RESIGN}; {ending}"));
        let output = command(folder.path(), "check").arg("exec:sh bot.sh").output().unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        assert_eq!((output.status.success(), said.contains("oops")), (is_well, !is_well), "{said}");
    }
}
