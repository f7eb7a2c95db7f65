//! Runs, their folders and their configs, with PPO.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use assert_cmd::assert::OutputAssertExt;
use spider_gym_agents::Registry;
use spider_gym_eval::Evaluation;

use crate::place::Place;

/// 256 steps an update. The short move limit makes truncation common.
const TINY: &str = r#"
algorithm = "ppo"
schedule = 5120
checkpoint_every = 3
stages = [{ share = 0.3, suits = 1, imitate = "heuristic:effort=0.05" }]
env = { suits = 2, reward = "shaped", move_limit = 50, mask = { forbid_repeats = true } }
ppo = { games = 16, horizon = 8 }
validation = { every = 4, games = 4 }
"#;

#[test]
fn a_run_leaves_an_agent_that_plays() {
    let place = Place::new(TINY);
    assert!(place.train("").contains("--agent neural:runs/tiny-1 "));
    let run = place.path().join("runs/tiny-1");
    assert!(Registry::standard().bot(&format!("neural:{}", run.display())).is_ok());
    let config = fs::read_to_string(run.join("config.toml")).unwrap();
    assert!(config.contains("gae_lambda") && !config.contains("[td]"));
    assert_eq!(fs::read_dir(run.join("tensorboard")).unwrap().count(), 1);
    assert_eq!(
        place.values("runs/tiny-1", "schedule/suits"),
        [[1.0; 6].to_vec(), [2.0; 14].to_vec()].concat()
    );
    assert_eq!(place.values("runs/tiny-1", "validation/runs").len(), 6);
}

#[test]
fn a_run_resumed_after_a_stop_equals_an_unbroken_one_on_any_threads() {
    let place = Place::new(TINY);
    place.train("--out whole --threads 2");
    place.train("--out broken --minutes 0");
    for steps in [512, 1280, 2560, 5120] {
        place.train(&format!("--out broken --resume --threads 1 --steps {steps}"));
    }
    assert_eq!(place.outcome("broken"), place.outcome("whole"));
    place.train("--out other --seed 1");
    assert_ne!(place.outcome("other"), place.outcome("whole"));
}

#[test]
fn a_run_resumed_after_a_kill_equals_an_unbroken_one() {
    let place = Place::new(TINY);
    let mut endless = place.command("--config tiny.toml --out killed --steps 100000000");
    let mut child = endless.stderr(Stdio::null()).spawn().unwrap();
    let updates = || place.values("killed", "loss/value").len();
    (0..12_000)
        .take_while(|_| updates() < 5)
        .for_each(|_| std::thread::sleep(Duration::from_millis(5)));
    let clash = place.refusal("--out killed --resume");
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(clash.contains("another run is using killed"), "{clash}");

    let steps = 256 * (updates() + 2);
    place.command(&format!("--out killed --resume --steps {steps}")).assert().success();
    place.train(&format!("--out whole --steps {steps} --set schedule=100000000"));
    assert_eq!(place.outcome("killed"), place.outcome("whole"));
}

#[test]
fn any_length_gets_every_stage_and_the_whole_fall_and_so_does_a_longer_one_later() {
    let place = Place::new(TINY);
    let has_fallen = |run: &str| {
        let rates = place.values(run, "schedule/learning_rate");
        let suits = place.values(run, "schedule/suits");
        assert!(suits.is_sorted() && suits[0] == 1.0 && suits[suits.len() - 1] == 2.0, "{suits:?}");
        assert!(rates[0] == 0.002 && rates[rates.len() - 1] < 0.0005, "{rates:?}");
        rates
    };
    place.train("--out run --steps 2560");
    assert_eq!(has_fallen("run").len(), 10);
    place.train("--out run --resume --steps 7680");
    assert!(has_fallen("run")[10] > 0.0015);
    place.command("--config run/config.toml --out again").assert().success();
    assert_eq!(place.outcome("again"), place.outcome("run"));
}

#[test]
fn a_run_by_the_clock_ends_with_its_schedule_and_its_config_repeats_it() {
    let place = Place::new(TINY);
    let printed = place.train("--out timed --minutes 0.02");
    assert!(printed.contains("train --config timed/config.toml"), "{printed}");
    let config = fs::read_to_string(place.path().join("timed/config.toml")).unwrap();
    assert!(config.contains("\nschedule = ") && !config.contains("minutes"), "{config}");
    place.command("--config timed/config.toml --out again --threads 1").assert().success();
    assert_eq!(place.outcome("again"), place.outcome("timed"));
}

#[test]
fn a_log_says_what_is_happening_and_an_untrained_or_spoilt_net_is_called_so() {
    let place = Place::new(TINY);
    let done = place.command("--config tiny.toml").assert().success();
    let log = String::from_utf8_lossy(&done.get_output().stderr);
    let parts = [
        "for 5,120 steps",
        "stage 1 of 2, imitating heuristic",
        "stage 2 of 2",
        " left, ",
        "value loss",
        "Comparing: ",
    ];
    assert!(parts.iter().all(|part| log.contains(part)), "{log}");
    assert!(
        place.train("--minutes 0").contains("those that the run started with: it made no update")
    );

    let place = Place::new(
        "env.suits = 4\ntd = { games = 16, batch = 16 }\nvalidation = { games = 1, final_games = 100, effort = 0.001 }",
    );
    let spoilt = "--steps 20000 --set td.learning_rate=0.5 --set td.weight_decay=0 --set validation.keep=last";
    let printed = place.train(spoilt);
    assert!(printed.contains("WORSE than those that the run started with"), "{printed}");
}

#[test]
fn ppo_and_imitation_each_learn_and_only_through_their_updates() {
    let place = Place::new(
        r#"
        algorithm = "ppo"
        schedule = 40_000
        env = { reward = "shaped", move_limit = 300, mask = { forbid_repeats = true } }
        ppo = { games = 32, horizon = 16, learning_rate = 0.005 }
        validation = { games = 60 }
        "#,
    );
    let gain = |args: &str| {
        place.train(&format!("--out run --overwrite {args}"));
        let runs = place.values("run", "validation/runs");
        runs[1] - runs[0]
    };
    assert!(gain("") > 2.0);
    assert!(
        gain(r#"--set stages=[{share=1,imitate="heuristic:effort=0.05"}] --set env.reward=win"#)
            > 2.0
    );
    assert_eq!(gain("--steps 4000 --set ppo.learning_rate=0 --set ppo.final_learning_rate=0"), 0.0);
}

#[test]
fn a_bad_config_is_refused_with_its_line_before_any_work() {
    let causes = [
        ("[ppo]\nlearning_rat = 0.1", "unknown key `learning_rat`: did you mean `learning_rate`?"),
        ("[ppo]\ndiscount = 1.5", "from 0 to 1"),
        ("[ppo]\ngames = 0", "too small"),
        ("[td]\neffort = 0", "above 0"),
        ("[validation]\nkeep = 'worst'", "choose from best, last"),
        ("[env]\nsuits = 3", "1, 2 or 4"),
        ("[env.potential]\nwin = nan", "finite"),
        ("[ppo.net]\ncolumn = 0", "a width from 1"),
        ("\nminutes = -1", "0 or more"),
        ("added = 1\nformat = 2", "format 2"),
        ("\npace = [[5, 0.5], [4, 0.6]]", "rising steps"),
        ("\nsteps = 1.5", "expected a whole number"),
        ("\nstages = [{ share = 0.6 }, { share = 0.6 }]", "more than 1"),
        ("\nstages = [{ share = 0.6, imitate = 'heuristc' }]", "did you mean `heuristic`"),
        ("\nstages = [{ share = 0.6, imitate = 'exec:mkdir runs' }]", "no agent \"exec\""),
    ];
    for (config, cause) in causes {
        let place = Place::new(config);
        let message = place.refusal("--config tiny.toml");
        assert!(
            ["tiny.toml", "line 2", cause].iter().all(|part| message.contains(part)),
            "{message}"
        );
        assert!(!place.path().join("runs").exists());
    }
    let place = Place::new("");
    assert!(place.refusal("--config tiny.toml").contains("tiny.toml is empty"));
    assert!(
        place
            .refusal("--config 2suit.toml --set ppo.nope=1")
            .contains("--set ppo.nope=1: unknown key")
    );
    assert!(place.refusal("--config 3suit.toml").contains("1suit.toml, 2suit.toml, 4suit.toml"));
}

#[test]
fn settings_that_the_algorithm_would_ignore_or_could_not_hold_are_refused() {
    let configs = [
        ("ppo.games = 8", "`ppo` settings"),
        ("algorithm = 'ppo'\nppo = { games = 60000, horizon = 4000 }", "the most is 4194304"),
        ("env.reward = 'shaped'", "rewards and masks"),
        ("stages = [{ share = 0.1, imitate = 'greedy' }]", "stages that imitate"),
        ("algorithm = 'ppo'\ntd.games = 8", "`td` settings need `algorithm = \"td\"`"),
    ];
    for (config, cause) in configs {
        let place = Place::new(config);
        assert!(place.refusal("--config tiny.toml").contains(cause), "{config}");
        assert!(!place.path().join("runs").exists());
    }
}

#[test]
fn a_policy_can_start_from_another_of_its_size() {
    let place = Place::new(TINY);
    place.train("--out first --minutes 0");
    place.train("--out second --minutes 0 --seed 1 --from first");
    assert_eq!(place.outcome("second").1, place.outcome("first").1);
    let wider = place.refusal("--config tiny.toml --from first --set ppo.net.column=40");
    assert!(wider.contains("other widths"), "{wider}");
}

#[test]
fn a_config_saved_by_windows_tools_reads_the_same() {
    let utf16: Vec<_> = format!("\u{feff}{}", TINY.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let [clean, windows] = [Place::new(TINY), Place::new(utf16)].map(|place| {
        place.train("--out run --minutes 0");
        fs::read_to_string(place.path().join("run/config.toml")).unwrap()
    });
    assert_eq!(windows, clean);
}

#[test]
fn no_run_is_overwritten_or_changed_unasked() {
    let place = Place::new(TINY);
    place.train("--steps 256");
    let before = place.outcome("runs/tiny-1");
    assert!(place.train("--minutes 0").contains("runs/tiny-2"));
    assert!(place.refusal("--config tiny.toml --out runs/tiny-1").contains("--overwrite"));
    assert!(place.refusal("--out runs/tiny-1 --resume --seed 5").contains("keeps the settings"));
    assert!(place.refusal("--out nowhere --resume").contains("no run to resume"));
    fs::write(place.path().join("runs/tiny-1/checkpoint.safetensors"), "half a fil").unwrap();
    assert!(place.refusal("--out runs/tiny-1 --resume").contains("damaged"));
    fs::remove_file(place.path().join("runs/tiny-1/checkpoint.safetensors")).unwrap();
    assert!(place.refusal("--out runs/tiny-1 --resume").contains("is missing"));
    assert_eq!(place.outcome("runs/tiny-1"), before);

    fs::create_dir_all(place.path().join("theirs/tensorboard")).unwrap();
    assert!(place.refusal("--config tiny.toml --out theirs").contains("--overwrite"));
}

#[test]
fn weights_that_only_a_stop_judged_outlive_a_resume() {
    let place = Place::new(TINY);
    let args = "--out run --set schedule=5120 --set validation.every=50 --set env.move_limit=1";
    place.train(&format!("{args} --steps 512"));
    let (_, stopped) = place.outcome("run");
    place.train(&format!("{args} --steps 768 --resume"));
    assert_ne!(place.outcome("run").1, stopped);
    assert_eq!(fs::read(place.path().join("run/weights-512.safetensors")).unwrap(), stopped);
}

#[test]
fn a_run_that_diverges_stops_and_keeps_its_checkpoint() {
    let place = Place::new(TINY);
    assert!(
        place
            .refusal("--config tiny.toml --out run --set env.potential.suited_link=1e36")
            .contains("no longer finite")
    );
    place.command("--out run --resume --minutes 0").assert().success();
}

#[test]
fn a_changed_byte_in_a_checkpoint_is_refused() {
    let place = Place::new(TINY);
    place.train("--out run --steps 256");
    let path = place.path().join("run/checkpoint.safetensors");
    let whole = fs::read(&path).unwrap();
    for at in [whole.len() / 4, whole.len() / 2, whole.len() - 1] {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        fs::write(&path, bytes).unwrap();
        assert!(place.refusal("--out run --resume").contains("checksum"), "{at}");
    }
}

#[cfg(unix)]
#[test]
fn an_old_run_stays_until_the_one_that_replaces_it_is_saved() {
    let place = Place::new(TINY);
    place.train("--out run --steps 256");
    let config = || fs::read(place.path().join("run/config.toml")).unwrap();
    let before = (place.outcome("run"), config());
    let script =
        "trap '' XFSZ; ulimit -f 8; exec \"$0\" --config tiny.toml --out run --overwrite --seed 1";
    let mut limited = std::process::Command::new("sh");
    limited
        .current_dir(place.path())
        .args(["-c", script, env!("CARGO_BIN_EXE_train")])
        .assert()
        .code(1);
    assert_eq!((place.outcome("run"), config()), before);
    place.command("--out run --resume").assert().success();

    place.train("--out run --overwrite --from run --steps 512");
    assert_eq!(fs::read(place.path().join("run/weights-0.safetensors")).unwrap(), before.0.1);
    let second = place.outcome("run").1;
    place.train("--out run --overwrite --from run --steps 512");
    let kept = ["0", "0-2"].map(|name| {
        fs::read(place.path().join(format!("run/weights-{name}.safetensors"))).unwrap()
    });
    assert!(kept[0] != kept[1] && kept == [before.0.1, second]);
}

#[test]
fn files_that_are_no_run_s_are_not_overwritten() {
    let place = Place::new(TINY);
    fs::write(place.path().join("config.toml"), TINY).unwrap();
    assert!(
        place.refusal("--config config.toml --out . --overwrite").contains("not part of a run")
    );
}

#[test]
fn a_policy_learns_the_moves_of_a_record_file_and_resumes_exactly() {
    let place = Place::new(TINY.replace("share = 0.3", "share = 1.0"));
    let teacher = Registry::standard().bot("heuristic:effort=0.05").unwrap();
    let (evaluation, mut lines) =
        (Evaluation::new(vec![teacher], "2000000-2000004".parse().unwrap()), String::new());
    evaluation
        .run(|record| serde_json::to_string(record).map(|line| lines += &(line + "\n")))
        .unwrap();
    let teach = |games: &str| fs::write(place.path().join("games.jsonl"), games).unwrap();
    teach(&lines);

    place.train("--out whole --imitate games.jsonl");
    let losses = place.values("whole", "loss/policy");
    assert!(losses[19] < 0.85 * losses[0], "{losses:?}");
    place.train("--out broken --imitate games.jsonl --set steps=1280");
    teach(lines.split_once('\n').unwrap().1);
    assert!(place.refusal("--out broken --resume --steps 5120").contains("has changed"));
    teach(&lines);
    place.train("--out broken --resume --steps 5120");
    assert_eq!(place.outcome("broken"), place.outcome("whole"));

    assert!(place.refusal("--config tiny.toml --imitate lost.jsonl").contains("lost.jsonl"));
    fs::write(place.path().join("seen.jsonl"), r#"{"deal":"7","suits":1,"moves":["deal"]}"#)
        .unwrap();
    let warned =
        place.command("--config tiny.toml --imitate seen.jsonl --steps 256").assert().success();
    assert!(
        String::from_utf8_lossy(&warned.get_output().stderr).contains("reported or validation")
    );
}
