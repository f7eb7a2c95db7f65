//! Files that an earlier release saved, which must always open whole. Add to them, and never change
//! them. `train`'s tests resume the two runs among them.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use spider_gym::agents::hand_made::Weights;
use spider_gym::agents::policy::Policy;
use spider_gym::agents::value::net::ValueNet;
use spider_gym::agents::{PlanBatch, Registry};
use spider_gym::env::{Action, Batch, Buffers, Compact, Env, Suits};
use spider_gym::eval::{DealSet, Record, RecordReader};
use spider_gym_play::{Controller, Routes, Saves};

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(sample(name)).unwrap()
}

#[test]
fn records_keep_every_field_and_end_as_they_did() {
    let (mut reader, mut ends) = (RecordReader::open(&sample("games.jsonl")).unwrap(), Vec::new());
    for line in text("games.jsonl").lines() {
        let (record, replay) = reader.read().unwrap().unwrap();
        assert_eq!(json!(record), line.parse::<Value>().unwrap());
        ends.push(format!("{} {}", replay.outcome, replay.score));
    }
    assert_eq!(ends, ["won 1164", "truncated 488", "resigned 500", "unfinished 496", "won 1190"]);
}

/// `played.jsonl` is what the page of 0.1.1 stored. Each file is opened as the saved games, and imported.
#[test]
fn a_person_s_games_open_whole() {
    let old = [
        "deal 3, 1 suit: unfinished",
        "deal pysol:1, 4 suits: unfinished",
        "deal pysol:1, 4 suits: resigned",
        "deal 2, 2 suits, relaxed: resigned, finished by greedy",
        "deal 1, 1 suit: resigned",
        "deal 1, 1 suit: won",
    ];
    let new = [
        "advice on a game from elsewhere, 4 suits: 4 deals left",
        "deal 17, 1 suit, retry from move 2: unfinished",
        "deal 17, 1 suit: resigned",
    ];
    for (name, rows) in [("played.jsonl", &old[..]), ("attempts.jsonl", &new[..])] {
        let folder = tempfile::tempdir().unwrap();
        for name in [name.to_owned(), format!("{name}.advice")] {
            _ = fs::copy(sample(&name), folder.path().join(name));
        }
        let [opened, imported] = [name, "other.jsonl"].map(|name| {
            let saves = Saves::new(folder.path().join(name), false);
            Routes::new(Controller::new(&Registry::standard(), &[], "person", 0, saves).unwrap())
        });
        imported.handle("files/import/games", text(name).into()).unwrap();
        let listed = opened.handle("mine", "{}".into()).unwrap()["games"].take();
        let listed = listed.as_array().unwrap();
        let row = |game: &Value| format!("{}: {}", game["title"], game["result"]).replace('"', "");
        assert_eq!(listed.iter().map(row).collect::<Vec<_>>(), rows);
        for game in listed {
            opened
                .handle("games", json!({"mode": "saved", "game": game["id"]}).to_string().into())
                .unwrap();
        }
        for routes in [opened, imported] {
            let export = routes.handle("export", Vec::new()).unwrap();
            let games = |text: &str| -> Vec<Value> {
                let games = text.lines().map(|line| line.parse::<Value>().unwrap());
                let whole = |mut game: Value| {
                    json!([
                        game["attempt"]["undone"].take().get(0),
                        Record::from_json(game).unwrap()
                    ])
                };
                games.map(whole).collect()
            };
            assert_eq!(games(export.as_str().unwrap()), games(&text(name)));
        }
    }
}

#[test]
fn a_position_and_a_list_of_deals() {
    let deals =
        |name| json!(DealSet::read(&sample(name)).unwrap().deals(Suits::Two).collect::<Vec<_>>());
    assert_eq!(deals("position.json"), json!([text("position.json").parse::<Value>().unwrap()]));
    assert_eq!(deals("deals.txt"), json!(["7", "20", "21", "pysol:617", "3"]));
}

#[test]
fn weights_of_each_kind() {
    assert_eq!(Weights::read(&sample("tuned.toml")).unwrap().to_string(), text("tuned.toml"));
    let [td, ppo] = ["td", "ppo"].map(|run| {
        Registry::standard().bot(&format!("neural:{}", sample(run).display())).unwrap();
        fs::read(sample(run).join("weights.safetensors")).unwrap()
    });
    assert!(ValueNet::from_bytes(&td).unwrap().to_bytes() == td);
    assert!(Policy::from_bytes(&ppo).unwrap().to_bytes() == ppo);
}

/// Python's pickles hold these too.
#[test]
fn an_environment_and_a_batch_go_on() {
    let mut env: Env<Compact> = serde_json::from_str(&text("env.json")).unwrap();
    assert_eq!((env.deal().unwrap().to_string(), env.moves_left()), ("pysol:617".to_owned(), 499));
    assert_eq!(env.step(Action::DEAL).unwrap().info.moves, 2);

    let mut batch: Batch<Compact> = serde_json::from_str(&text("batch.json")).unwrap();
    batch.step(&[Action::DEAL; 2], &mut Buffers::new(2)).unwrap();
    assert_eq!(batch.view(1).deals_left(), 3);
}

#[test]
fn a_field_that_was_unknown_is_still_ignored_if_it_holds_something_else() {
    let game = json!({ "deal": "1", "suits": 1, "moves": [], "move_notes": "a fine game" });
    assert!(Record::from_json(game).unwrap().move_notes.is_empty());
}

#[test]
fn a_plan_batch_goes_on() {
    let mut batch: PlanBatch = serde_json::from_str(&text("plan_batch.json")).unwrap();
    let moves = batch.step(&[0, 1]).unwrap().into_iter().flat_map(|step| step.moves);
    assert_eq!(
        moves.map(|played| played.to_string()).collect::<Vec<_>>(),
        ["5>2:1", "5>1:1", "2>3:1"]
    );
}

#[test]
fn an_environment_of_either_format_still_forbids_its_repeats() {
    let mut fresh: Option<Env<Compact>> = None;
    for name in ["repeats-2.json", "repeats-1.json"] {
        let mut env: Env<Compact> = serde_json::from_str(&text(name)).unwrap();
        let mut twin = fresh.get_or_insert_with(|| env.clone()).clone();
        assert!(env.mask().allowed().count() < env.view().legal_moves().count());
        assert_eq!(json!(env)["episode"]["masker"]["format"], 2);
        let unseen = env.view().unseen_count();
        for _ in 0..60 {
            env = serde_json::from_value(json!(env)).unwrap();
            assert_eq!(env.mask(), twin.mask());
            let action = env.mask().allowed().next().unwrap();
            assert_eq!(env.step(action).unwrap().info, twin.step(action).unwrap().info);
        }
        assert!(env.view().unseen_count() < unseen);
    }
}
