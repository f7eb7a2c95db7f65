//! What statistics need of a game.

use std::time::Duration;

use spider_gym_env::View;

use super::{Outcome, Record};

/// How a game went, without its moves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Played {
    /// How it ended.
    pub outcome: Outcome,
    /// The runs completed.
    pub runs: usize,
    /// The moves played.
    pub moves: u32,
    /// The score at the end, undos counted.
    pub score: u32,
    /// Why the agent forfeited, if it did.
    pub forfeit: Option<String>,
    /// How long the player took. Records don't keep it.
    pub time: Option<Duration>,
}

impl Played {
    /// For a game whose last view is `end`.
    pub fn new(record: &Record, end: &View, outcome: Outcome, time: Option<Duration>) -> Self {
        let (score, forfeit) = (end.score(record.undos.unwrap_or(0)), record.forfeit.clone());
        Self { outcome, runs: end.runs(), moves: end.moves(), score, forfeit, time }
    }
}
