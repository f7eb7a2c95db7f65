//! What is saved of a person's game, and the time that they have spent on it.

use anyhow::{Context, Result};
use spider_gym_eval::words::notation;
use spider_gym_eval::{Outcome, Record};

use super::Session;
use crate::core::store::{Store, is_unfinished};

/// A longer wait between two moves is a break, and counts only this many milliseconds.
const LONGEST_THOUGHT: u64 = 180_000;

#[derive(Default)]
pub struct Saving {
    /// The game as its store last had it.
    stored: Option<Record>,
    /// Its own record at that time, in which the same moves may be spelt otherwise.
    unchanged: Option<Record>,
    /// When the person last did something in it, and their time so far, in milliseconds.
    last_active: Option<u64>,
    time_played: u64,
}

impl Session {
    /// A person's game, from where its record ends.
    pub(crate) fn resume(record: Record) -> Result<Self> {
        let mut session = Self::replay(record.clone(), record.replay()?);
        session.go_to(session.line.len());
        session.become_personal();
        session.saving = Saving {
            time_played: 1000 * u64::from(record.seconds_played.unwrap_or(0)),
            stored: record.game_id.is_some().then_some(record),
            unchanged: Some(session.record()),
            last_active: None,
        };
        Ok(session)
    }

    /// The unfinished game that was played last. Of those from before records told the time, it is
    /// the one that was begun last.
    pub fn resume_last<'a>(games: impl Iterator<Item = &'a Record>) -> Option<Result<Self>> {
        let last = games.filter(|game| is_unfinished(game)).max_by_key(|game| game.played_at);
        last.cloned().map(Self::resume)
    }

    /// The record to save. A person's undone moves are left out, but a bot's are not.
    pub(crate) fn record(&self) -> Record {
        let moves = if self.is_persons_turn() { self.cursor } else { self.line.len() };
        let ending = self.ending.filter(|_| moves == self.line.len());
        let (mut record, mut end) = (self.header.clone(), self.game.clone());
        self.line[self.cursor..moves].iter().for_each(|&next| drop(end.play(next)));
        record.moves = notation(&self.line[..moves]);
        record.stints.retain(|stint| stint.first_move <= moves + usize::from(ending.is_some()));
        record.result = Outcome::of(end.view()).or(ending).or(Some(Outcome::Unfinished));
        record
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.is_personal() && self.saving.unchanged != Some(self.record())
    }

    /// Its id in the store, once it is there.
    pub(crate) fn saved_as(&self) -> Option<&str> {
        self.saving.stored.as_ref()?.game_id.as_deref()
    }

    /// What saving would replace. A finished game is never changed, so what follows its end is
    /// saved as another.
    pub(crate) fn replaces(&self) -> Option<&Record> {
        self.saving.stored.as_ref().filter(|stored| is_unfinished(stored))
    }

    /// Goes on from the store's copy, if the game has gone on in another window.
    pub(crate) fn catch_up(&mut self, games: Vec<Record>) -> Result<()> {
        if let Some(known) = &self.saving.stored
            && let Some(stored) = games.into_iter().find(|game| game.game_id == known.game_id)
            && stored != *known
        {
            *self = Self::resume(stored)?;
        }
        Ok(())
    }

    /// The milliseconds played, and how many more the clock will run by itself.
    pub(crate) fn clock(&self, now: u64) -> (u64, u64) {
        let Saving { time_played, last_active, .. } = self.saving;
        let idle = last_active.map(|last| now.saturating_sub(last).min(LONGEST_THOUGHT));
        idle.map_or((time_played, 0), |idle| (time_played + idle, LONGEST_THOUGHT - idle))
    }

    pub(crate) fn save(&mut self, store: &dyn Store) -> Result<()> {
        let now = store.now();
        self.saving.time_played = self.clock(now).0;
        self.saving.last_active = self.expect_person().is_ok().then_some(now);
        self.header.played_at = Some(now);
        self.header.seconds_played = u32::try_from(self.saving.time_played / 1000).ok();

        let mut record = self.record();
        store.save(&mut record, self.replaces()).context("the game is not saved")?;
        self.header.game_id.clone_from(&record.game_id);
        (self.saving.unchanged, self.saving.stored) = (Some(record.clone()), Some(record));
        Ok(())
    }
}
