//! A copy of the games that the browser keeps. The host brings it up to date before each request,
//! and stores its changes after.

use std::sync::Mutex;

use anyhow::Result;
use serde_json::{Value, json};
use spider_gym_eval::Record;
use spider_gym_play::{Saved, Store};

use crate::{lock, milliseconds};

static GAMES: Mutex<Vec<Record>> = Mutex::new(Vec::new());
/// Each changed game's id and text.
static CHANGES: Mutex<Vec<Value>> = Mutex::new(Vec::new());

pub struct BrowserStore;

impl BrowserStore {
    /// A game that can't be read stays in the browser, for a later version that can.
    pub fn take(&self, json: &[u8]) {
        if let Some(record) =
            serde_json::from_slice(json).ok().and_then(|json| Record::from_json(json).ok())
        {
            put(record);
        }
    }

    pub fn changes(&self) -> Value {
        std::mem::take(&mut *lock(&CHANGES)).into()
    }
}

fn put(record: Record) {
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

    fn save(&self, mut record: Record, known: Option<&Saved>, new_id: String) -> Result<Saved> {
        if !known.is_some_and(|known| lock(&GAMES).contains(&known.record)) {
            record.game_id = Some(new_id);
        }
        lock(&CHANGES)
            .push(json!({ "id": record.game_id, "text": serde_json::to_string(&record)? }));
        put(record.clone());
        Ok(Saved { record, place: None })
    }

    fn now(&self) -> u64 {
        milliseconds() as u64
    }

    fn name(&self) -> String {
        "this browser".to_owned()
    }
}
