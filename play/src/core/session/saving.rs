//! What is saved of a game, and the time that a person has spent on it.

use anyhow::{Context, Result};
use spider_gym_eval::words::notation;
use spider_gym_eval::{Outcome, Record};

use super::Session;
use crate::core::store::{Store, is_unfinished, new_game_id};

impl Session {
    /// A longer wait between two moves is a break, and counts only this many milliseconds.
    pub(crate) const LONGEST_THOUGHT: u64 = 180_000;

    /// How many moves stand, and how they end. A person's undone moves don't, but a bot's do.
    pub(crate) fn standing(&self) -> (usize, Option<Outcome>) {
        let moves = if self.is_persons_turn() { self.cursor } else { self.line.len() };
        (moves, self.ending.filter(|_| moves == self.line.len()))
    }

    /// The record to save.
    pub(crate) fn record(&self) -> Record {
        let ((moves, ending), mut end) = (self.standing(), self.game.clone());
        self.line[self.cursor..moves].iter().for_each(|&next| drop(end.play(next)));
        let mut record = self.record.clone();
        record.moves = notation(&self.line[..moves]);
        record.stints.retain(|stint| stint.first_move <= moves + usize::from(ending.is_some()));
        record.result = Outcome::of(end.view()).or(ending).or(Some(Outcome::Unfinished));
        record
    }

    /// Its id in the store, once it is there.
    pub(crate) fn saved_as(&self) -> Option<&str> {
        self.saved.as_ref()?.record.game_id.as_deref()
    }

    pub(crate) fn is_saved_unfinished(&self) -> bool {
        self.saved.as_ref().is_some_and(|known| is_unfinished(&known.record))
    }

    /// Goes on from the store's copy, if the game has gone on in another window.
    pub(crate) fn catch_up(&mut self, stored: Vec<Record>) -> Result<()> {
        let Some(known) = self.saved.as_ref().filter(|_| self.is_personal()) else { return Ok(()) };
        let newer = stored
            .into_iter()
            .find(|own| own.game_id == known.record.game_id && *own != known.record);
        if let Some(record) = newer {
            *self = Self::resume(record)?;
        }
        Ok(())
    }

    /// The milliseconds played, and those since the clock was last wound, if it is running.
    pub(crate) fn clock(&self, now: u64) -> (u64, Option<u64>) {
        let idle = self.last_active.map(|last| now.saturating_sub(last).min(Self::LONGEST_THOUGHT));
        (self.time_played, idle)
    }

    /// A finished game is never changed, so what follows its end is saved as another.
    pub(crate) fn save(&mut self, store: &dyn Store) -> Result<()> {
        let now = store.now();
        self.time_played += self.clock(now).1.unwrap_or(0);
        self.last_active = Some(now).filter(|_| self.is_persons_turn() && self.outcome().is_none());
        self.record.played_at = Some(now);
        self.record.seconds_played = u32::try_from(self.time_played / 1000).ok();

        let known =
            self.saved.as_ref().filter(|_| self.is_saved_unfinished() && self.saved_as().is_some());
        let saved =
            store.save(self.record(), known, new_game_id()).context("the game is not saved")?;
        self.record.game_id.clone_from(&saved.record.game_id);
        (self.saved, self.is_unsaved) = (Some(saved), false);
        Ok(())
    }
}
