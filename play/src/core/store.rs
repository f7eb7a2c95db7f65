//! Where a person's games are kept: in a file, or in a browser.

use anyhow::Result;
use spider_gym_eval::{Outcome, Record};

/// Keeps games, and tells the time.
pub trait Store: Send + Sync {
    /// The games that `name` has played, in the order in which they were first saved. It fails now
    /// if saving would fail later.
    fn games_of(&self, name: &str) -> Result<Vec<Record>>;

    /// Replaces `known` with `record`. If there is none, or that game has gone on in another
    /// window, `record` gets a [`new_game_id`] and is added.
    fn save(&self, record: &mut Record, known: Option<&Record>) -> Result<()>;

    /// Milliseconds since 1970.
    fn now(&self) -> u64;

    /// Where the games are, for a person to read.
    fn name(&self) -> String;
}

/// Names a game in its store.
pub fn new_game_id() -> String {
    format!("{:016x}", rand::random::<u64>())
}

pub fn is_unfinished(record: &Record) -> bool {
    record.result == Some(Outcome::Unfinished)
}
