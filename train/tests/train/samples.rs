//! Runs that an earlier release saved. Add to them, and never change them.

use std::fs;
use std::path::Path;

use assert_cmd::assert::OutputAssertExt;

use crate::place::Place;

#[test]
fn a_saved_run_goes_on_from_its_checkpoint() {
    for algorithm in ["td", "ppo"] {
        let (place, root) = (Place::new(""), Path::new(env!("CARGO_MANIFEST_DIR")));
        let sample = root.join("../tests/samples").join(algorithm);
        fs::create_dir(place.path().join("run")).unwrap();
        for file in fs::read_dir(&sample).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), place.path().join("run").join(file.file_name())).unwrap();
        }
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
    let commands = pages.lines().filter_map(|line| line.strip_prefix("cargo train "));
    for args in commands.map(|line| line.split('#').next().unwrap()).chain(["--config tiny.toml"]) {
        place.command(&format!("{args} --minutes 0 --set validation.games=1")).assert().success();
    }
    assert!(place.path().join("runs/2suit-1/weights.safetensors").exists());
}
