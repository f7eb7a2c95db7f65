//! A copy of the games that the browser keeps. The host brings it up to date before each request,
//! and stores its changes after.

use std::sync::Mutex;

use anyhow::Result;
use serde_json::{Value, json};
use spider_gym_io::lock;
use spider_gym_play::{Shelf, Store};

use crate::milliseconds;

/// Each one's key and text.
pub static STORED: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());
/// The same for those that have changed, with no text for one that is gone.
pub static CHANGES: Mutex<Vec<Value>> = Mutex::new(Vec::new());

const ADVICE: &str = "advice ";

pub struct BrowserStore;

/// The browser has one shelf for all.
fn key(shelf: Shelf, id: &str) -> String {
    [if shelf == Shelf::Advice { ADVICE } else { "" }, id].concat()
}

impl Store for BrowserStore {
    fn all(&self, shelf: Shelf) -> Result<Vec<String>> {
        let is_on_shelf =
            |own: &&(String, _)| own.0.starts_with(ADVICE) == (shelf == Shelf::Advice);
        Ok(lock(&STORED).iter().filter(is_on_shelf).map(|own| own.1.clone()).collect())
    }

    fn get(&self, shelf: Shelf, id: &str) -> Result<Option<String>> {
        let key = key(shelf, id);
        Ok(lock(&STORED).iter().find(|own| own.0 == key).map(|own| own.1.clone()))
    }

    fn add(&self, shelf: Shelf, id: &str, text: &str, _: Option<&str>) -> Result<()> {
        self.put(shelf, id, Some(text), &|_| true).map(drop)
    }

    fn put(
        &self,
        shelf: Shelf,
        id: &str,
        text: Option<&str>,
        may_go: &dyn Fn(&str) -> bool,
    ) -> Result<bool> {
        let is_free = self.get(shelf, id)?.is_none_or(|old| may_go(&old));
        if is_free {
            let (key, mut stored) = (key(shelf, id), lock(&STORED));
            lock(&CHANGES).push(json!([key, text]));
            stored.retain(|own| own.0 != key);
            stored.extend(text.map(|text| (key, text.to_owned())));
        }
        Ok(is_free)
    }

    fn now(&self) -> u64 {
        milliseconds() as u64
    }

    fn name(&self) -> String {
        "this browser".to_owned()
    }
}
