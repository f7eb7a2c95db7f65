//! A copy of the games that the browser keeps. The host brings it up to date before each request,
//! and stores its changes after.

use std::sync::Mutex;

use anyhow::Result;
use serde_json::{Value, json};
use spider_gym_eval::Record;
use spider_gym_io::lock;
use spider_gym_play::{Store, new_game_id};

use crate::milliseconds;

static GAMES: Mutex<Vec<Record>> = Mutex::new(Vec::new());
/// Each changed game's id and text.
pub static CHANGES: Mutex<Vec<Value>> = Mutex::new(Vec::new());

pub struct BrowserStore;

pub fn put(record: Record) {
    let mut games = lock(&GAMES);
    match games.iter_mut().find(|own| own.game_id == record.game_id) {
        Some(own) => *own = record,
        None => games.push(record),
    }
}

impl Store for BrowserStore {
    fn games_of(&self, name: &str) -> Result<Vec<Record>> {
        Ok(lock(&GAMES).iter().filter(|game| game.agent == name).cloned().collect())
    }

    fn save(&self, record: &mut Record, known: Option<&Record>) -> Result<()> {
        if !known.is_some_and(|known| lock(&GAMES).contains(known)) {
            record.game_id = Some(new_game_id());
        }
        let text = serde_json::to_string(record)?;
        lock(&CHANGES).push(json!({ "id": record.game_id, "text": text }));
        put(record.clone());
        Ok(())
    }

    fn now(&self) -> u64 {
        milliseconds() as u64
    }

    fn name(&self) -> String {
        "this browser".to_owned()
    }
}
