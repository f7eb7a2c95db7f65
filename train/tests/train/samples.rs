//! Runs that an earlier release saved. Add to them, and never change them.

use std::fs;
use std::path::Path;

use assert_cmd::assert::OutputAssertExt;

use crate::place::Place;

fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        return fs::copy(from, to).map(drop).unwrap();
    }
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

#[test]
fn the_manual_explains_every_scalar() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = fs::read_to_string(root.join("../docs/training.md")).unwrap();
    for config in ["td = { games = 8 }", "algorithm = 'ppo'\nenv.move_limit = 5\nppo.games = 1"] {
        let place = Place::new(config);
        place.train("--out run --steps 1 --set validation.games=1");
        let scalars = place.scalars("run");
        assert!(scalars.contains("games/win_rate"));
        for name in scalars.lines().skip(1).map(|row| row.split(',').nth(2).unwrap()) {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}

#[test]
fn a_saved_run_goes_on_from_its_checkpoint() {
    for algorithm in ["td", "td-replay", "td-2", "ppo", "ppo-2"] {
        let (place, root) = (Place::new(""), Path::new(env!("CARGO_MANIFEST_DIR")));
        let sample = root.join("../tests/samples").join(algorithm);
        copy(&sample, &place.path().join("run"));
        let (rows, weights) = place.outcome("run");

        place.command("--out run --resume").assert().success();
        assert_eq!(place.outcome("run"), (rows.clone(), weights.clone()), "it had finished");

        let steps: u64 = rows.last().unwrap().split(',').next().unwrap().parse().unwrap();
        place.command(&format!("--out run --resume --steps {}", steps + 1)).assert().success();
        let (more_rows, new_weights) = place.outcome("run");
        assert!(more_rows.starts_with(&rows) && more_rows.len() > rows.len(), "{algorithm}");
        assert_ne!(new_weights, weights);
    }
}

#[test]
fn the_manuals_commands_and_stages_work() {
    let page = |name| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap();
    let pages = ["../README.md", "../docs/training.md"].map(page).concat();
    let stages = pages.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let place = Place::new(format!("algorithm = 'ppo'\n{stages}"));
    let game = r#"{"deal":"2000000","suits":2,"moves":["deal"]}"#;
    fs::write(place.path().join("teacher.jsonl"), game).unwrap();
    let commands = pages
        .lines()
        .filter_map(|line| line.trim_start_matches("cargo ").strip_prefix("train --config "))
        .map(|rest| {
            format!("--config {}", rest.split('#').next().unwrap().replace("--minutes 1", ""))
        });
    for args in commands.filter(|args| !args.contains("runs/")).chain(["--config tiny.toml".into()])
    {
        place.command(&format!("{args} --minutes 0 --set validation.games=1")).assert().success();
    }
    assert!(place.path().join("runs/2suit-1/weights.safetensors").exists());
}
