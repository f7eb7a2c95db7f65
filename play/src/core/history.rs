//! A person's attempts and their games from elsewhere, and the ways in and out for them.

use std::io::Read;

use anyhow::{Context, Result};
use itertools::Itertools;
use serde_json::json;
use spider_gym_eval::Record;
use spider_gym_io::as_text;

use crate::core::attempt::{Attempt, Began, Edits};
use crate::core::consultation::Log;
use crate::core::store::{Shelf, Store, entries, new_id};

pub struct History {
    /// The person's.
    pub name: String,
    pub store: Box<dyn Store>,
}

/// What became of the games in a file.
#[derive(Debug, Default, PartialEq)]
pub struct Imported {
    pub added: usize,
    pub updated: usize,
    pub known: usize,
    pub not_personal: usize,
}

impl History {
    /// In the order in which they were begun. One that can't be read stays in the store.
    pub fn attempts(&self) -> Result<Vec<Attempt>> {
        let texts = self.store.all(Shelf::Games)?;
        let mut attempts: Vec<_> = texts.iter().flat_map(|text| Attempt::read(text)).collect();
        attempts.retain(|attempt| attempt.record.agent == self.name);
        attempts.sort_by_key(|attempt| attempt.details.begun_at);
        Ok(attempts)
    }

    pub fn attempt(&self, id: &str) -> Result<Option<Attempt>> {
        let found = self.store.get(Shelf::Games, id)?.map(|text| Attempt::read(&text));
        Ok(found.transpose()?.filter(|attempt| attempt.record.agent == self.name))
    }

    /// Saves a change. If the stored attempt has changed too, this one becomes another, so that
    /// neither is lost.
    pub fn save(&self, attempt: &mut Attempt, now: u64) -> Result<()> {
        let known = attempt.details.edits.clone();
        if known != Edits::default() {
            attempt.details.edits.note_change(now);
            if self.replace(attempt, &known)? {
                return Ok(());
            }
            attempt.record.game_id = Some(new_id());
            if attempt.details.began == Began::Fresh {
                attempt.details.began = Began::Again;
            }
        }
        (attempt.details.begun_at, attempt.details.edits) = (now, Edits::new(attempt.id(), now));
        self.store.add(Shelf::Games, attempt.id(), &attempt.text()?, None)
    }

    fn replace(&self, attempt: &Attempt, known: &Edits) -> Result<bool> {
        let is_known =
            |text: &str| Attempt::read(text).is_ok_and(|own| known.follow(&own.details.edits));
        self.store.put(Shelf::Games, attempt.id(), Some(&attempt.text()?), &is_known)
    }

    /// Deletes it only if it is still as it is here.
    pub fn forget(&self, attempt: &Attempt) -> Result<()> {
        let is_same = |text: &str| Attempt::read(text).is_ok_and(|own| own == *attempt);
        self.store.put(Shelf::Games, attempt.id(), None, &is_same).map(drop)
    }

    /// Gives what [`restore`](Self::restore) needs to undo it.
    pub fn delete(&self, id: &str) -> Result<String> {
        for shelf in [Shelf::Games, Shelf::Advice] {
            if let Some(text) = self.store.get(shelf, id)?
                && self.store.put(shelf, id, None, &|stored| stored == text)?
            {
                return Ok(text);
            }
        }
        anyhow::bail!("that game has been changed or deleted in another window")
    }

    pub fn restore(&self, text: &str) -> Result<()> {
        if let Ok(log) = Log::read(text) {
            let added = self.store.put(Shelf::Advice, &log.game_id, Some(text), &|_| false);
            return added.map(drop);
        }
        let attempt = Attempt::read(text)?;
        attempt.record.replay()?;
        self.merge(vec![attempt]).map(drop)
    }

    /// The text of a record file.
    pub fn export(&self) -> Result<String> {
        self.attempts()?.iter().map(|own| Ok(own.text()? + "\n")).collect()
    }

    /// `games` are the checked records in `file`.
    pub fn import(&self, file: &[u8], games: Vec<Record>) -> Result<Imported> {
        let mut bytes = Vec::new();
        as_text(file)?.read_to_end(&mut bytes)?;
        let mut places = entries(&bytes).map(|entry| (entry.id, entry.place)).collect_vec();
        let (mut attempts, count) = (Vec::new(), games.len());
        for (number, record) in (1..).zip(games) {
            let Some(id) = &record.game_id else { continue };
            // A record is read more leniently than JSON is, so its own text may not be found.
            let text = match places.iter().position(|place| place.0 == *id) {
                Some(at) => String::from_utf8_lossy(&bytes[places.remove(at).1]).into_owned(),
                None => serde_json::to_string(&record)?,
            };
            attempts.push(Attempt::read(&text).with_context(|| format!("game {number}"))?);
        }
        // A retry that never went anywhere has made way for a later one.
        let (personal, own) = (attempts.len(), self.attempts()?);
        let is_outdated = |new: &Attempt| {
            own.iter()
                .any(|own| own.is_on(&new.record) && own.details.begun_at > new.details.begun_at)
        };
        attempts.retain(|new| !(new.is_untouched() && is_outdated(new)));
        let outdated = personal - attempts.len();
        let merged = self.merge(attempts)?;
        Ok(Imported { not_personal: count - personal, known: merged.known + outdated, ..merged })
    }

    /// A later version of an attempt replaces it, and one that has gone another way is added.
    fn merge(&self, attempts: Vec<Attempt>) -> Result<Imported> {
        let (mut known, mut imported) = (self.attempts()?, Imported::default());
        let stored = self.store.all(Shelf::Games)?.concat();
        let mut taken = entries(stored.as_bytes()).map(|entry| entry.id).collect_vec();
        for mut new in attempts {
            let player = std::mem::replace(&mut new.record.agent, self.name.clone());
            for stint in new.record.stints.iter_mut().filter(|stint| stint.agent == player) {
                stint.agent.clone_from(&self.name);
            }
            // Earlier releases gave an imported game a new id, so only its contents tell.
            let is_same = |own: &Attempt| {
                own.starts_as(&new.record)
                    && (&own.record.moves, own.record.result, own.record.played_at)
                        == (&new.record.moves, new.record.result, new.record.played_at)
                    && !new.details.edits.follow(&own.details.edits)
            };
            if known.iter().any(|own| own.details.edits.follow(&new.details.edits) || is_same(own))
            {
                imported.known += 1;
                continue;
            }
            new.details.edits.note_copy();
            let edits = new.details.edits.clone();
            if let Some(own) = known.iter_mut().find(|own| edits.follow(&own.details.edits)) {
                new.record.game_id.clone_from(&own.record.game_id);
                if self.replace(&new, &edits)? {
                    (*own, imported.updated) = (new, imported.updated + 1);
                    continue;
                }
            }
            if taken.iter().any(|id| id == new.id()) {
                new.record.game_id = Some(new_id());
            }
            // `spider report` counts the first game on a deal that it meets.
            let place = known.partition_point(|own| own.details.begun_at <= new.details.begun_at);
            let later = known[place..].iter().find(|own| own.is_on(&new.record)).map(Attempt::id);
            self.store.add(Shelf::Games, new.id(), &new.text()?, later)?;
            taken.push(new.id().to_owned());
            known.insert(place, new);
            imported.added += 1;
        }
        Ok(imported)
    }

    pub fn logs(&self) -> Result<Vec<Log>> {
        let texts = self.store.all(Shelf::Advice)?;
        Ok(texts
            .iter()
            .flat_map(|text| Log::read(text))
            .filter(|log| log.agent == self.name)
            .collect())
    }

    pub fn log(&self, id: &str) -> Result<Option<Log>> {
        self.store.get(Shelf::Advice, id)?.map(|text| Log::read(&text)).transpose()
    }

    pub fn save_log(&self, log: &Log) -> Result<()> {
        let text = json!(log).to_string();
        self.store.put(Shelf::Advice, &log.game_id, Some(&text), &|_| true).map(drop)
    }
}
