//! Layouts, and pools of deals.

use std::fs;

use assert_cmd::assert::OutputAssertExt;
use spider_gym_env::{DealId, Layout, Position, Suits};

use crate::place::Place;

const COMMON: &str = "env.suits = 4\nvalidation = { games = 6, effort = 0.001, keep = 'last' }\n";
const LEARNERS: [&str; 2] = [
    "schedule = 3000\ntd = { games = 16, batch = 64, effort = 0.5, net.columns = 32 }",
    "schedule = 3000\nalgorithm = 'ppo'\nppo = { workers = 1, games = 8, horizon = 32 }",
];
const SMALL: &str = "--layout runs=2,stock=1";

/// One move wins it, and no other is legal.
fn all_but_won() -> String {
    let run = "KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S".split(' ').collect::<Vec<_>>();
    let mut columns = vec![vec![]; 10];
    (columns[0], columns[1]) = (run, vec!["AS"]);
    let position = serde_json::json!({
        "suits": 4, "columns": columns, "face_down": vec![0; 10], "stock": [],
    });
    position.to_string()
}

#[test]
fn a_layout_is_played_in_training_and_in_validation() {
    for learner in LEARNERS {
        let place = Place::new(format!("{COMMON}{learner}"));
        let summary = place.train("--out run --layout runs=1,stock=0,open");
        assert!(summary.contains("--suits 4 --layout runs=1,stock=0,open"), "{summary}");
        // The runs that a deck lacks count as having left.
        assert!(place.values("run", "games/win_rate").iter().any(|&rate| rate > 0.7));
        assert!(place.values("run", "validation/runs").iter().all(|&runs| runs >= 7.0));
    }
}

#[test]
fn every_game_comes_from_the_pool_of_its_stage() {
    let place = Place::new(format!(
        "stages = [{{ share = 0.02, deals = 'won.json' }}]\n{COMMON}{}",
        LEARNERS[0]
    ));
    fs::write(place.path().join("won.json"), all_but_won()).unwrap();
    // Restarts and rollouts would use up the steps, and add nothing to the win rate.
    place.train("--out run --deals 2000000-2000003 --set td.restarts=0 --set td.paired_rollouts=0");
    let rates = place.values("run", "games/win_rate");
    let (first, last) = (&rates[..5], rates[rates.len() - 1]);
    assert!(first.iter().all(|&rate| rate > 0.999) && last < 0.99, "{rates:?}");

    let place = Place::new(format!("{COMMON}{}", LEARNERS[1]));
    fs::write(place.path().join("won.json"), all_but_won()).unwrap();
    place.train("--out run --deals won.json --set env.move_limit=2");
    let runs = place.values("run", "games/runs");
    assert!(runs.len() > 5 && runs.iter().all(|&runs| runs >= 7.0), "{runs:?}");
}

#[test]
fn a_run_on_a_pool_resumes_unless_its_deals_have_changed() {
    let layout: Layout = "runs=2,stock=1".parse().unwrap();
    let position = Position::laid_out(DealId::Own(2_000_001), Suits::Four, layout);
    for learner in LEARNERS {
        let place = Place::new(format!("{COMMON}{learner}"));
        let file = place.path().join("pool.txt");
        fs::write(&file, format!("2000000\n{}", serde_json::to_string(&position).unwrap()))
            .unwrap();
        place.train(&format!("--out whole {SMALL} --deals pool.txt"));
        place.train(&format!("--out broken {SMALL} --deals pool.txt --minutes 0"));
        place.train("--out broken --resume --steps 1000");
        place.train("--out broken --resume --steps 3000");
        assert_eq!(place.outcome("broken"), place.outcome("whole"));
        fs::write(&file, "2000000").unwrap();
        assert!(place.refusal("--out broken --resume --steps 4000").contains("have changed"));
    }
}

#[test]
fn a_pool_that_would_mislead_is_refused_or_warned_of() {
    let place = Place::new(format!("{COMMON}{}", LEARNERS[0]));
    for (deals, cause) in [("-", "in a file"), ("fresh:5", "in a file"), ("gone.txt", "gone.txt")] {
        let refusal = place.refusal(&format!("--config tiny.toml --out run --deals {deals}"));
        assert!(refusal.contains(cause) && !place.path().join("run").exists(), "{refusal}");
    }
    for (deals, warns) in [("1999999-2000000", true), ("2000000-2000001", false)] {
        let args = format!("--config tiny.toml --minutes 0 {SMALL} --deals {deals}");
        let done = place.command(&args).assert().success();
        assert_eq!(String::from_utf8_lossy(&done.get_output().stderr).contains("too high"), warns);
    }
}
