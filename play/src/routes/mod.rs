//! All that the page can ask for. The server and the WebAssembly build are two shells around this.

mod games;
mod mine;
mod opening;
mod reviews;
mod state;

use anyhow::{Context, Result, bail};
use games::{Games, Open};
use opening::Opening;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use spider_gym_eval::{Record, tables_in};
use spider_gym_io::from_json;

use crate::core::controller::{Command, Reply};
use crate::core::deals::Start;
use crate::{Controller, Session};

/// Why a request got no answer.
#[derive(Debug)]
pub struct Failure {
    /// As HTTP has them.
    pub status: u16,
    /// For a person to read.
    pub text: String,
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
    pub fn new(controller: Controller) -> Self {
        Self { controller, games: Games::default() }
    }

    /// `body` is JSON or nothing, but under `files/` it is the contents of the file whose name ends the path.
    pub fn handle(&self, path: &str, body: Vec<u8>) -> Result<Value, Failure> {
        let limit = Self::LIMITS[usize::from(path.starts_with("files/"))];
        if body.len() > limit {
            return Err(Failure {
                status: 413,
                text: format!("it is larger than the limit of {} MiB", limit >> 20),
            });
        }
        let (controller, parts) = (&self.controller, path.splitn(3, '/').collect::<Vec<_>>());
        let answer = match parts[..] {
            ["games"] => Some(self.open(&body)),
            ["games", id] if body.is_empty() => self.games.with(id, |game| self.show(id, game)),
            ["games", id] => self.games.with(id, |game| self.obey(id, game, &body)),
            ["games", id, "record"] => self.games.with(id, |game| {
                Ok(reviews::for_page(controller.record_to_review(session(game)?)?))
            }),
            ["games", id, "rivals"] => {
                let start = self.games.with(id, |game| Ok(Start::of(session(game)?.header())));
                start.map(|start: Result<Start>| Ok(json!(controller.rivals(&start?)?)))
            }
            ["rivals"] => Some(
                record(&body).and_then(|record| Ok(json!(controller.rivals(&Start::of(&record))?))),
            ),
            ["chances"] => Some(record(&body).and_then(|record| reviews::chances(&record))),
            ["review"] => Some(record(&body).and_then(|record| reviews::review(&record))),
            ["analysis"] => {
                Some(record(&body).and_then(|record| mine::analysis(controller, &record)))
            }
            ["mine"] => Some(read(&body).and_then(|known| mine::overview(controller, &known))),
            ["export"] => Some(mine::export(controller)),
            ["files", "import", name] => Some(mine::import(controller, name, body)),
            ["files", "records", name] => Some(reviews::records(name, body)),
            ["files", "views", name] => {
                Some(tables_in(name, body).map(|views| json!(views)).map_err(Into::into))
            }
            _ => None,
        };
        let answer = answer
            .ok_or_else(|| Failure { status: 404, text: "this game is no longer open".into() })?;
        answer.map_err(|cause| Failure { status: 400, text: format!("{cause:#}") })
    }

    fn open(&self, body: &[u8]) -> Result<Value> {
        let id = self.games.add(read::<Opening>(body)?.open(&self.controller)?);
        self.games
            .with(&id, |game| self.state(&id, game, Reply::default()))
            .context("too many games are open")
    }

    fn show(&self, id: &str, game: &mut Open) -> Result<Value> {
        if let Open::Here(session) = game {
            session.catch_up(self.controller.saved_games()?)?;
        }
        Ok(self.state(id, game, Reply::default()))
    }

    fn obey(&self, id: &str, game: &mut Open, body: &[u8]) -> Result<Value> {
        let reply = match game {
            Open::Here(session) => {
                let command = read(body)?;
                let is_hint = matches!(command, Command::Hint { .. });
                let before =
                    session.saved_as().filter(|_| session.is_saved_unfinished()).map(str::to_owned);
                let reply = self.controller.obey(session, command);
                let mut reply = state::without_notation(reply, session, is_hint);
                if before.is_some() && before.as_deref() != session.saved_as() {
                    reply.text +=
                        " This game went on in another window, so it is now saved as a second one.";
                }
                reply
            }
            Open::Elsewhere(consultation) => {
                consultation.hear(read(body)?).map(|()| String::new()).into()
            }
        };
        Ok(self.state(id, game, reply))
    }

    fn state(&self, id: &str, game: &Open, reply: Reply) -> Value {
        let mut state = match game {
            Open::Here(session) => state::of_session(session, &self.controller, reply),
            Open::Elsewhere(consultation) => state::of_consultation(consultation, reply),
        };
        (state["id"], state["bots"]) = (id.into(), self.controller.bot_names().into());
        state
    }
}

fn session(game: &mut Open) -> Result<&mut Session> {
    match game {
        Open::Here(session) => Ok(session),
        Open::Elsewhere(_) => bail!("a game from elsewhere has no record here"),
    }
}

fn read<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    from_json(serde_json::from_slice(body)?).map_err(anyhow::Error::msg)
}

fn record(body: &[u8]) -> Result<Record> {
    Ok(Record::from_json(serde_json::from_slice(body)?)?)
}
