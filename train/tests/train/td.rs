//! Learning a value net.

use std::fs;

use assert_cmd::assert::OutputAssertExt;
use spider_gym_agents::value::net::ValueNet;
use spider_gym_agents::{Choice, Registry};
use spider_gym_env::{DealId, Dealing, Game, Status, Suits};

use crate::place::Place;

const TINY: &str = r#"
schedule = 20_000
checkpoint_every = 2
stages = [{ share = 0.2, suits = 2 }]
env = { suits = 4 }
validation = { every = 3, games = 3, effort = 0.001, keep = "last" }

[td]
games = 16
batch = 64
effort = 0.5
replay = 150
restarts = 0.5
net = { columns = 32, ranks = 32, suits = 32, chains = true, hidden = [32, 32], heads = 3 }
"#;

#[test]
fn a_run_reports_its_gain_and_leaves_a_curve_and_an_agent_that_searches() {
    let place = Place::new(TINY);
    let done = place.command("--config tiny.toml --out run").assert().success();
    assert!(String::from_utf8_lossy(&done.get_output().stderr).contains("hand-made"));
    let summary = String::from_utf8_lossy(&done.get_output().stdout);
    for part in [
        "before: ",
        "after:  ",
        "gain: ",
        "heuristic: ",
        "against it: ",
        "watch --agent neural:run --suits 4",
    ] {
        assert!(summary.contains(part), "{summary}");
    }
    let run = place.path().join("run");
    let bot = Registry::standard().bot(&format!("neural:{},effort=3", run.display())).unwrap();
    assert_eq!(bot.identity().settings["effort"], 3.0);
    let curve = fs::read_to_string(run.join("curve.svg")).unwrap();
    assert_eq!(curve.matches("<circle").count(), place.values("run", "validation/low").len());
}

#[test]
fn a_resumed_run_equals_an_unbroken_one_on_any_threads() {
    let [by_adam, by_soap] = [0, 7].map(|every| {
        let place =
            Place::new(TINY.replace("[td]", &format!("[td]\nprecondition_every = {every}")));
        place.train("--out whole --threads 2");
        place.train("--out broken --minutes 0");
        for steps in [1, 9000, 20_000] {
            place.train(&format!("--out broken --resume --threads 1 --steps {steps}"));
        }
        assert_eq!(place.outcome("broken"), place.outcome("whole"));
        place.train("--out other --seed 1");
        assert_ne!(place.outcome("other").1, place.outcome("whole").1);
        place.outcome("whole").1
    });
    assert_ne!(by_adam, by_soap);
}

#[test]
fn each_sample_is_written_once_and_a_damaged_file_of_them_is_refused() {
    let place = Place::new(TINY.replace("replay = 150", "replay = 100_000"));
    let files = || {
        let files = fs::read_dir(place.path().join("run/replay")).unwrap();
        let mut files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        files.sort();
        files
            .into_iter()
            .map(|path| (path.metadata().unwrap().modified().unwrap(), path))
            .collect::<Vec<_>>()
    };
    place.train("--out run --set steps=9000");
    let first = files();
    place.train("--out run --resume --steps 9000");
    assert_eq!(files(), first);
    place.train("--out run --resume --steps 20000");
    assert!(files().len() > first.len() && first.iter().all(|file| files().contains(file)));

    fs::write(&first[0].1, "half a fil").unwrap();
    assert!(place.refusal("--out run --resume").contains(".samples is damaged"));
    place.train("--out run --overwrite --set td.replay=1");
    assert_eq!(files().len(), 1);
}

#[test]
fn the_saved_net_learns_and_only_through_its_updates() {
    let place = Place::new(
        r#"
        schedule = 600_000
        env = { suits = 4 }
        td = { games = 40, paired_rollouts = 0.3, batch = 64, effort = 0.5, averaging = 0.05 }
        validation = { games = 1, effort = 0.001, keep = "last" }
        "#,
    );
    let net = |args: &str| {
        place.train(&format!("--out run --overwrite {args}"));
        ValueNet::from_bytes(&place.outcome("run").1).unwrap()
    };
    let untrained = net("--minutes 0");
    let frozen = net("--steps 1 --set td.learning_rate=0 --set td.final_learning_rate=0");
    assert_eq!(frozen.parameters(), untrained.parameters());
    let learned = net("");

    let (before, after) = (brier_score(untrained), brier_score(learned));
    assert!(after < 0.9 * before, "{before}, {after}");

    let foreseen = place.values("run", "rivals/foreseen_by_merit");
    assert!(foreseen.iter().rev().take(4).sum::<f64>() / 4.0 > 0.05, "{foreseen:?}");
}

/// The mean squared error of a net's chances of winning, against how `heuristic`'s games really end.
fn brier_score(net: ValueNet) -> f64 {
    let (judge, player) =
        (net.bot(1e-6), Registry::standard().bot("heuristic:effort=0.2").unwrap());
    let mut errors = Vec::new();
    for number in DealId::VALIDATION.take(300) {
        let mut game = Game::new(DealId::Own(number), Suits::Four, Dealing::Strict);
        let (mut agent, mut chances) = (player.agent(game.view(), 0), Vec::new());
        while let Choice::Play(chosen) = agent.choose(game.view()) {
            if game.view().moves().is_multiple_of(10) {
                let mut judge = judge.agent(game.view(), 0);
                judge.choose(game.view());
                chances.extend(judge.prospects().first().map(|best| best.chance));
            }
            game.play(chosen).unwrap();
        }
        let result = f64::from(game.view().status() == Status::Won);
        errors.extend(chances.iter().map(|chance| (chance - result).powi(2)));
    }
    errors.iter().sum::<f64>() / errors.len() as f64
}

#[test]
fn a_run_can_start_from_another_mode_s_net_or_the_shipped_one() {
    let place = Place::new(TINY);
    let parameters = |run: &str| ValueNet::from_bytes(&place.outcome(run).1).unwrap().parameters();
    place.train("--out two --steps 1 --set env.suits=2");
    place.train("--out four --minutes 0 --from two");
    assert_eq!(parameters("four"), parameters("two"));
    assert_ne!(place.outcome("four").1, place.outcome("two").1, "each has its mode's guide");
    place.train("--out again --minutes 0 --from shipped");
    assert_eq!(place.outcome("again").1, ValueNet::shipped().to_bytes());

    // Once it has a checkpoint, a run no longer needs what it started from.
    fs::remove_dir_all(place.path().join("two")).unwrap();
    place.train("--out four --resume --steps 1");
    assert!(place.refusal("--config tiny.toml --from two").contains("can't start from"));
    let mismatch = place.refusal("--config 2suit-ppo.toml --from four");
    assert!(mismatch.contains("architecture \"column-sums-1\""), "{mismatch}");
    assert!(!place.path().join("runs").exists());
}

#[test]
fn a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_checkpoint() {
    let place = Place::new(TINY);
    let message = place.refusal("--config tiny.toml --out run --set td.rival_weight=1e38");
    assert!(message.contains("no longer finite"), "{message}");
    place.command("--out run --resume --minutes 0").assert().success();
    assert!(ValueNet::from_bytes(&place.outcome("run").1).is_ok());
}

#[test]
fn fine_tuning_fits_its_schedule_to_the_run_and_ends_with_a_paired_gain() {
    let place = Place::new(TINY);
    let printed = place.train("--out run --from shipped --steps 3000");
    assert!(printed.contains(" points on the same deals ("), "{printed}");
    let config = std::fs::read_to_string(place.path().join("run/config.toml")).unwrap();
    assert!(config.contains("schedule = 3000\n") && config.contains("\nlearning_rate = 0.0001\n"));
    place.train("--out own --from shipped --minutes 0 --set td.learning_rate=0.5");
    let config = std::fs::read_to_string(place.path().join("own/config.toml")).unwrap();
    assert!(config.contains("\nlearning_rate = 0.5\n"));
    assert!(
        place.refusal("--config 2suit-ppo.toml --from shipped").contains("--config 2suit.toml")
    );
}

#[test]
fn a_net_s_shape_is_checked_and_one_that_goes_on_keeps_or_grows_it() {
    let place = Place::new(TINY);
    for (setting, cause) in
        [("columns=48", "multiple of 32"), ("hidden=[]", "1 to 4 layers"), ("heads=12", "1 to 11")]
    {
        assert!(
            place.refusal(&format!("--config tiny.toml --set td.net.{setting}")).contains(cause),
            "{setting}"
        );
    }
    let shape = |args: &str| {
        place.train(&format!("--out run --overwrite --minutes 0 {args}"));
        ValueNet::from_bytes(&place.outcome("run").1).unwrap().shape().clone()
    };
    assert_eq!(shape("").hidden, [32, 32]);
    assert_eq!(shape("--from run --set td.net.columns=96").ranks, 32);
    assert!(
        place
            .refusal("--config tiny.toml --from run --set td.net.columns=64")
            .contains("smaller than")
    );
    assert_eq!(shape("--from shipped"), *ValueNet::shipped().shape());
}

#[test]
fn the_closing_comparison_has_its_own_number_of_games() {
    let summary = Place::new(TINY).train("--steps 1 --set validation.final_games=7");
    assert_eq!(summary.matches("% of 7 won").count(), 3, "{summary}");
}

#[test]
fn without_its_python_a_run_on_ray_is_refused_before_any_work() {
    let place = Place::new(TINY);
    let failed = place
        .command("--config tiny.toml --ray local")
        .env("PYTHON", "no-such-python")
        .assert()
        .code(1);
    assert!(
        String::from_utf8_lossy(&failed.get_output().stderr)
            .contains("--ray needs `spider_gym` and `ray`")
    );
    assert!(!place.path().join("runs").exists());
}
