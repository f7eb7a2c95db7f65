//! Where a person's games are kept: in a file, or in a browser.

use std::ops::Range;

use anyhow::Result;
use serde_json::Value;

/// What kind of thing is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    /// Attempts.
    Games,
    /// Games from elsewhere.
    Advice,
}

/// Keeps JSON objects by their `game_id`, and tells the time.
pub trait Store: Send + Sync {
    /// It fails now if saving would fail later.
    fn all(&self, shelf: Shelf) -> Result<Vec<String>>;

    /// The one with this id.
    fn get(&self, shelf: Shelf, id: &str) -> Result<Option<String>>;

    /// Adds one with a new id. Where order matters, it goes `before` that other.
    fn add(&self, shelf: Shelf, id: &str, text: &str, before: Option<&str>) -> Result<()>;

    /// Adds, replaces or removes one, unless what is there `may_go` says no. Tells whether it did.
    fn put(
        &self,
        shelf: Shelf,
        id: &str,
        text: Option<&str>,
        may_go: &dyn Fn(&str) -> bool,
    ) -> Result<bool>;

    /// Milliseconds since 1970.
    fn now(&self) -> u64;

    /// Where the games are, for a person to read.
    fn name(&self) -> String;
}

pub fn new_id() -> String {
    format!("{:016x}", rand::random::<u64>())
}

/// An object with a `game_id`, and where it is in a file.
pub struct Entry {
    pub id: String,
    pub played_at: Option<u64>,
    pub place: Range<usize>,
}

/// Joining files may have left one beside a fragment, or beside another game.
pub fn entries(bytes: &[u8]) -> impl Iterator<Item = Entry> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let start = next + bytes[next..].iter().position(|byte| b"{#".contains(byte))?;
            if bytes[start] == b'#' {
                next = start + bytes[start..].iter().position(spider_gym_io::is_line_end)?;
                continue;
            }
            let mut values = serde_json::Deserializer::from_slice(&bytes[start..]).into_iter();
            let json: Value = values.next()?.unwrap_or_default();
            next = start + values.byte_offset().max(1);
            if let Some(id) = json["game_id"].as_str() {
                let (id, played_at) = (id.to_owned(), json["played_at"].as_u64());
                return Some(Entry { id, played_at, place: start..next });
            }
        }
    })
}
