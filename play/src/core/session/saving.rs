//! What is saved of a person's game, and the time that they have spent on it.

use anyhow::{Context, Result};
use spider_gym_eval::words::notation;
use spider_gym_eval::{Outcome, Record};

use super::Session;
use crate::core::attempt::{Attempt, Began, Details, Origin};
use crate::core::history::History;

/// A longer wait between two moves is a break, and counts only this many milliseconds.
const LONGEST_THOUGHT: u64 = 180_000;

#[derive(Default)]
pub struct Saving {
    /// The attempt as it was last opened or saved.
    unchanged: Option<Attempt>,
    /// Whether the store held it when it was last asked.
    pub is_stored: bool,
    /// Why the last save failed.
    pub fault: Option<String>,
    /// With nothing saved yet, it joins an attempt that another window begins from this time on.
    pub joins_since: Option<u64>,
    /// When the person last did something in it, and their time so far, in milliseconds.
    last_active: Option<u64>,
    time_played: u64,
}

impl Session {
    /// A new attempt from this start. Nothing is saved until the person does something.
    pub(crate) fn begin(start: Record, origin: Origin, began: Began) -> Result<Self> {
        let mut session =
            Self::resume(Attempt { record: start, details: Details::new(origin, began) })?;
        session.saving.is_stored = false;
        Ok(session)
    }

    /// A person's game, from where it stands.
    pub(crate) fn resume(Attempt { record, details }: Attempt) -> Result<Self> {
        let (replay, seconds) = (record.replay()?, record.seconds_played.unwrap_or(0));
        let mut session = Self { details, ..Self::replay(record, replay) };
        session.go_to(session.line.len());
        session.become_personal();
        session.saving.time_played = 1000 * u64::from(seconds);
        (session.saving.unchanged, session.saving.is_stored) = (Some(session.attempt()), true);
        Ok(session)
    }

    /// The unfinished game that was played last.
    pub fn resume_last<'a>(games: impl Iterator<Item = &'a Attempt>) -> Option<Result<Self>> {
        let last =
            games.filter(|game| game.is_unfinished()).max_by_key(|game| game.record.played_at);
        last.cloned().map(Self::resume)
    }

    /// The whole line, however far it is being shown.
    pub(crate) fn record(&self) -> Record {
        let (mut record, mut end) = (self.header.clone(), self.game.clone());
        self.line[self.cursor..].iter().for_each(|&next| drop(end.play(next)));
        record.moves = notation(&self.line);
        record.result = Outcome::of(end.view()).or(self.ending).or(Some(Outcome::Unfinished));
        record
    }

    pub(crate) fn attempt(&self) -> Attempt {
        Attempt { record: self.record(), details: self.details.clone() }
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.is_personal() && self.saving.unchanged != Some(self.attempt())
    }

    /// Its id in the store, while it is there.
    pub(crate) fn saved_as(&self) -> Option<&str> {
        self.header.game_id.as_deref().filter(|_| self.saving.is_stored)
    }

    /// Goes on from the stored attempt, if that has changed in another window. Tells whether the
    /// table has changed with it.
    pub(crate) fn catch_up(&mut self, history: &History) -> Result<bool> {
        if !self.is_personal() || self.is_unsaved() {
            return Ok(false);
        }
        let own = self.attempt();
        let stored = match self.saving.joins_since {
            None if own.details.begun_at == 0 && !self.saving.is_stored => None,
            None => history.attempt(own.id())?,
            Some(time) => history.attempts()?.into_iter().rfind(|other| {
                let Details { begun_at, began, .. } = other.details;
                let is_from_start = matches!(began, Began::Fresh | Began::Again);
                other.starts_as(&own.record) && begun_at >= time && is_from_start
            }),
        };
        self.saving.is_stored = stored.is_some();
        let is_later = |stored: &Attempt| {
            let [theirs, ours] = [&stored.details.edits, &own.details.edits];
            theirs.follow(ours) && !ours.follow(theirs)
        };
        let Some(stored) = stored.filter(is_later) else { return Ok(false) };
        let later = Self::resume(stored)?;
        let has_changed = (&later.line, later.ending, &later.details.undone)
            != (&self.line, self.ending, &self.details.undone);
        if has_changed {
            *self = later;
        } else {
            (self.header, self.details, self.saving) = (later.header, later.details, later.saving);
        }
        Ok(has_changed)
    }

    /// The milliseconds played, and how many more the clock will run by itself.
    pub(crate) fn clock(&self, now: u64) -> (u64, u64) {
        let Saving { time_played, last_active, .. } = self.saving;
        let idle = last_active.map(|last| now.saturating_sub(last).min(LONGEST_THOUGHT));
        idle.map_or((time_played, 0), |idle| (time_played + idle, LONGEST_THOUGHT - idle))
    }

    pub(crate) fn save(&mut self, history: &History) -> Result<()> {
        let now = history.store.now();
        self.saving.time_played = self.clock(now).0;
        self.saving.last_active = self.expect_person().is_ok().then_some(now);
        let mut attempt = self.attempt();
        // To make an attempt final is not to play it.
        if self.saving.unchanged.as_ref().is_none_or(|old| old.record != attempt.record) {
            attempt.record.played_at = Some(now);
            attempt.record.seconds_played = u32::try_from(self.saving.time_played / 1000).ok();
            attempt.details.ended_at = (!attempt.is_unfinished()).then_some(now);
        }
        let saved = history.save(&mut attempt, now).context("the game is not saved");
        self.saving.fault = saved.as_ref().err().map(|cause| format!("{cause:#}"));
        saved?;
        self.header = Record::clone(&attempt.record);
        self.header.moves.clear();
        self.details = attempt.details.clone();
        (self.saving.is_stored, self.saving.joins_since) = (true, None);
        self.saving.unchanged = Some(attempt);
        Ok(())
    }
}
