//! The games that are open on a page.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use spider_gym_io::lock;

use super::Failure;
use super::advice::Advice;
use crate::Session;

/// One more pushes out the game left alone longest. Its page can open it again.
const MAX_GAMES: usize = 256;

/// Only the games used last keep their `exec:` programs.
const WITH_PROGRAMS: usize = 8;

pub enum Open {
    Here(Box<Session>),
    Elsewhere(Box<Advice>),
}

/// The last used comes last.
#[derive(Default)]
pub struct Games(Mutex<Vec<(String, Arc<Mutex<Open>>)>>);

impl Games {
    /// Gives it an id that nobody can guess.
    pub fn add(&self, game: Open) -> String {
        let (id, mut games) = (format!("{:032x}", rand::random::<u128>()), lock(&self.0));
        if games.len() == MAX_GAMES {
            games.remove(0);
        }
        games.push((id.clone(), Arc::new(game.into())));
        id
    }

    /// Waits for any other request on the same game.
    pub fn with<T>(
        &self,
        id: &str,
        work: impl FnOnce(&mut Open) -> Result<T>,
    ) -> Result<T, Failure> {
        let game =
            self.find(id).ok_or_else(|| Failure(404, "this game is no longer open".into()))?;
        Ok(work(&mut lock(&game))?)
    }

    fn find(&self, id: &str) -> Option<Arc<Mutex<Open>>> {
        let mut games = lock(&self.0);
        let place = games.iter().position(|(known, _)| known == id)?;
        games[place..].rotate_left(1);
        for (_, game) in games.iter().rev().skip(WITH_PROGRAMS) {
            if let Ok(Open::Here(session)) = game.try_lock().as_deref_mut() {
                session.release_programs();
            }
        }
        Some(games.last()?.1.clone())
    }
}
