//! The moves of an episode, kept so that it can be recorded once it has ended.

use serde::{Deserialize, Serialize};

use crate::{DealId, Ending, Game, Move};

/// A whole episode that has ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FinishedGame {
    /// Its deal, if that has a number.
    pub deal: Option<DealId>,
    /// The game before its first move.
    pub start: Game,
    /// The moves.
    pub moves: Vec<Move>,
    /// How it ended.
    pub ending: Ending,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Log {
    /// There is none once the episode has ended, or if it began before the log did.
    start: Option<Game>,
    pub moves: Vec<Move>,
    pub last: Option<FinishedGame>,
}

impl Log {
    pub fn begin(&mut self, start: &Game) {
        self.start = Some(start.clone());
        self.moves.clear();
    }

    #[cold]
    pub fn end(&mut self, deal: Option<DealId>, ending: Ending) {
        if let Some(start) = self.start.take() {
            // The last game's memory serves for the next.
            let spare = self.last.take().map(|last| last.moves).unwrap_or_default();
            let moves = std::mem::replace(&mut self.moves, spare);
            self.last = Some(FinishedGame { deal, start, moves, ending });
        }
    }
}
