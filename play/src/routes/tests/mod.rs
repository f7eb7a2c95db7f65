//! The page's requests, on a real file.

mod advice;
mod attempts;
mod model;

use std::path::PathBuf;

use serde_json::{Value, json};
use spider_gym_agents::Registry;
use tempfile::TempDir;

use crate::{Controller, Routes, Saves};

struct Site {
    routes: Routes,
    path: PathBuf,
    _folder: TempDir,
}

impl Site {
    fn with(saved: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("games.jsonl");
        std::fs::write(&path, saved).unwrap();
        let store = Saves::new(path.clone(), false);
        let controller = Controller::new(&Registry::standard(), &[], "person", 0, store).unwrap();
        Self { routes: Routes::new(controller), path, _folder: folder }
    }

    fn ask(&self, path: &str, body: impl ToString) -> Value {
        self.routes.handle(path, body.to_string().into()).unwrap()
    }

    fn open(&self, opening: impl ToString) -> Value {
        self.ask("games", opening)
    }

    /// A window is the last answer that it got.
    fn send(&self, window: &mut Value, command: Value) {
        *window = self.ask(&format!("games/{}", window["id"].as_str().unwrap()), command);
    }

    /// Each is a move, or the name of a command that takes nothing.
    fn play(&self, window: &mut Value, commands: &str) {
        for word in commands.split(' ') {
            let is_move = word == "deal" || word.contains('>');
            self.send(
                window,
                if is_move { json!({"do": "move", "text": word}) } else { json!({"do": word}) },
            );
        }
    }

    fn retry(&self, window: &Value, at: usize) -> Value {
        let record = self.ask(&format!("games/{}/record", window["id"].as_str().unwrap()), "");
        let mut retry = self.open(json!({"mode": "replay", "record": record, "at": at}));
        self.play(&mut retry, "take_over");
        retry
    }

    fn export(&self) -> String {
        self.ask("export", "").as_str().unwrap().to_owned()
    }

    fn import(&self, text: &str) -> Value {
        self.ask("files/import/games.jsonl", text)["text"].take()
    }

    fn games(&self) -> Vec<Value> {
        self.export().lines().map(|line| line.parse().unwrap()).collect()
    }

    /// The list of games, the last played first.
    fn rows(&self) -> Vec<String> {
        let row = |game: &Value| format!("{}: {}", game["title"], game["result"]).replace('"', "");
        self.ask("mine", "{}")["games"].as_array().unwrap().iter().map(row).collect()
    }
}

fn deal(mode: &str, number: u64) -> Value {
    json!({"mode": mode, "suits": 1, "deal": number.to_string()})
}

/// A win on deal 1 with one suit.
fn winning_moves() -> Vec<String> {
    let record = include_str!("../../../../tests/samples/games.jsonl").lines().next().unwrap();
    serde_json::from_value(record.parse::<Value>().unwrap()["moves"].take()).unwrap()
}

/// That game but for its last two moves, as an earlier release saved it.
fn nearly_won() -> String {
    let moves = winning_moves();
    let moves = &moves[..moves.len() - 2];
    json!({"deal": "1", "suits": 1, "agent": "person", "moves": moves, "game_id": "old", "played_at": 5}).to_string()
}
