//! The games that the server holds.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::OwnedMutexGuard;

use crate::Session;

/// One more pushes out the game left alone longest. A person's can be resumed from its record.
const MAX_GAMES: usize = 256;

/// Only the games used last keep their `exec:` programs.
const WITH_PROGRAMS: usize = 8;

type Held = (String, Arc<tokio::sync::Mutex<Session>>);

/// The last used comes last.
#[derive(Default)]
pub struct Games(Mutex<VecDeque<Held>>);

impl Games {
    /// An id that nobody can guess.
    pub fn new_id() -> String {
        format!("{:032x}", rand::random::<u128>())
    }

    pub fn add(&self, id: String, session: Session) {
        let mut games = self.all();
        if games.len() == MAX_GAMES {
            games.pop_front();
        }
        games.push_back((id, Arc::new(session.into())));
    }

    /// Waits for any other request on the same game.
    pub async fn open(&self, id: &str) -> Option<OwnedMutexGuard<Session>> {
        let session = {
            let mut games = self.all();
            let place = games.iter().position(|(known, _)| known == id)?;
            let held = games.remove(place)?;
            games.push_back(held.clone());
            for (_, session) in games.iter().rev().skip(WITH_PROGRAMS) {
                let _ = session.try_lock().map(|mut session| session.release_programs());
            }
            held.1
        };
        Some(session.lock_owned().await)
    }

    fn all(&self) -> MutexGuard<'_, VecDeque<Held>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
