//! All that the page can ask for. The server and the WebAssembly build are two shells around this.

mod advice;
mod games;
mod mine;
mod opening;
mod reviews;
mod state;
#[cfg(test)]
mod tests;
mod wording;

use anyhow::{Result, anyhow};
use games::{Games, Open};
use opening::{Opened, Opening};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use spider_gym_agents::Bot;
use spider_gym_eval::{Record, tables_in};
use spider_gym_io::from_json;
use wording::tidied;

use crate::Controller;
use crate::core::controller::Interruption;
use crate::core::words;

/// Why a request got no answer: a status as HTTP has them, and words for a person.
#[derive(Debug)]
pub struct Failure(pub u16, pub String);

impl From<anyhow::Error> for Failure {
    fn from(cause: anyhow::Error) -> Self {
        let status = if must_wait(&cause) { 503 } else { 400 };
        Self(status, tidied(&format!("{cause:#}")))
    }
}

/// Whether the same request will do once the bots have come.
fn must_wait(cause: &anyhow::Error) -> bool {
    cause.downcast_ref() == Some(&Interruption::NoBotsYet)
}

/// Answers the page's requests.
pub struct Routes {
    controller: Controller,
    games: Games,
}

impl Routes {
    /// The most bytes in a request, and in one that holds a file.
    pub const LIMITS: [usize; 2] = [1 << 20, 64 << 20];

    /// With no game open.
    pub fn new(mut controller: Controller) -> Self {
        // The page shows moves on the table, so it has no use for `4>8:3`.
        controller.describe = words::spelt_out;
        Self { controller, games: Games::default() }
    }

    /// `body` is JSON or nothing, but under `files/` it is the contents of the file whose name ends the path.
    pub fn handle(&self, path: &str, body: Vec<u8>) -> Result<Value, Failure> {
        let limit = Self::LIMITS[usize::from(path.starts_with("files/"))];
        if body.len() > limit {
            return Err(Failure(
                413,
                format!("it is larger than the limit of {} MiB", limit >> 20),
            ));
        }
        let (controller, games) = (&self.controller, &self.games);
        let (history, text) = (&controller.history, || String::from_utf8_lossy(&body));
        // These requests are all for the bots.
        let record = || {
            controller.expect_bots()?;
            anyhow::Ok(Record::from_json(serde_json::from_slice(&body)?)?)
        };
        Ok(match path.splitn(3, '/').collect::<Vec<_>>()[..] {
            ["games"] => match read::<Opening>(&body)?.open(controller)? {
                Opened::Question(question) => question,
                Opened::Game(game) => {
                    let id = games.add(game);
                    games.with(&id, |game| Ok(self.state(&id, game, Ok(state::greeting(game)))))?
                }
            },
            ["games", id] => games.with(id, |game| self.obey(id, game, &body))?,
            ["games", id, "record"] => games.with(id, |game| match game {
                Open::Here(session) => controller.peek(session).map(reviews::for_page),
                Open::Elsewhere(_) => Err(anyhow!("a game from elsewhere has no record here")),
            })?,
            ["rivals"] => json!(controller.rivals(&record()?).collect::<Vec<_>>()),
            ["review"] => reviews::review(&record()?)?,
            ["analysis"] => json!(mine::Analysis::of(controller, &record()?)?),
            ["mine"] => mine::overview(controller, &read(&body)?)?,
            ["delete"] => history.delete(&text())?.into(),
            ["files", "restore"] => history.restore(&text())?.into(),
            ["export"] => history.export()?.into(),
            ["files", "import", name] => mine::import(controller, name, body)?,
            ["files", "records", name] => reviews::records(&history.name, name, body)?,
            ["files", "views", name] => json!(tables_in(name, body).map_err(anyhow::Error::new)?),
            _ => return Err(Failure(404, "there is no such request".into())),
        })
    }

    /// With no command in `body`, it shows the game as it was played last.
    fn obey(&self, id: &str, game: &mut Open, body: &[u8]) -> Result<Value> {
        let command = (!body.is_empty()).then(|| read(body)).transpose()?;
        let reply = match (&mut *game, command) {
            (Open::Here(session), command) => state::obey(&self.controller, session, command),
            (Open::Elsewhere(advice), command) => {
                advice.obey(&self.controller, command).map(|()| String::new())
            }
        };
        match reply {
            Err(cause) if must_wait(&cause) => Err(cause),
            reply => Ok(self.state(id, game, reply)),
        }
    }

    fn state(&self, id: &str, game: &Open, reply: Result<String>) -> Value {
        let mut state = match game {
            Open::Here(session) => state::of_session(session, self.controller.now(), reply),
            Open::Elsewhere(advice) => state::of_advice(advice, reply),
        };
        state["id"] = id.into();
        state["bots"] = self.controller.bots.iter().map(Bot::name).collect();
        state
    }
}

fn read<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    from_json(serde_json::from_slice(body)?).map_err(anyhow::Error::msg)
}
