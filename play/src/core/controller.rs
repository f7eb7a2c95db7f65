//! What all front ends share: the bots on offer, the saved games, and the commands' effects.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::Serialize;
use spider_gym_agents::{Bot, Registry};
use spider_gym_env::{Game, Move, View};
use spider_gym_eval::{Outcome, Record};
use spider_gym_solver::{Solver, Verdict};

use crate::core::command::{Command, Handled};
use crate::core::deals::{anew, start_alike};
use crate::core::player::Player;
use crate::core::session::Session;
use crate::core::store::{Store, is_unfinished};
use crate::core::words;

const USUAL_BOT: &str = "heuristic";
const SOLVER_MILLISECONDS: u64 = 3000;
const SOLVER_MEMORY: usize = 256 << 20;

/// How a bot did on a deal.
#[derive(Serialize)]
pub struct Rival {
    pub agent: String,
    pub result: String,
    /// There is none if it could not play.
    pub outcome: Option<Outcome>,
}

/// The bots on offer, and the person with their saved games.
pub struct Controller {
    pub(crate) bots: Vec<Bot>,
    pub(crate) name: String,
    pub(crate) seed: u64,
    pub(crate) store: Box<dyn Store>,
    /// Puts a move into the front end's words.
    pub(crate) describe: fn(Move, &View) -> String,
    /// The solver takes one question at a time, so that a server's many games share one memory cap.
    solving: Mutex<()>,
}

impl Controller {
    /// It offers the named bots, and then each registered one that needs no settings.
    pub fn new(
        registry: &Registry,
        agents: &[String],
        name: &str,
        seed: u64,
        store: impl Store + 'static,
    ) -> Result<Self> {
        let named: Vec<_> = agents.iter().map(|name| registry.bot(name)).try_collect()?;
        let others = [USUAL_BOT].into_iter().chain(registry.names());
        let bots = named.into_iter().chain(others.flat_map(|name| registry.bot(name)));
        let bots = bots.unique_by(|bot| bot.name().to_owned()).collect();
        let (name, store) = (name.to_owned(), Box::new(store));
        Ok(Self { bots, name, seed, store, describe: words::describe, solving: Mutex::default() })
    }

    /// With no name, it is the first on offer.
    pub(crate) fn bot(&self, name: Option<&str>) -> Result<&Bot> {
        let is_named = |bot: &&Bot| name.is_none_or(|name| bot.name().eq_ignore_ascii_case(name));
        self.bots.iter().find(is_named).with_context(|| {
            let names = self.bots.iter().map(Bot::name).join(", ");
            format!("the bots here are {names}: add others with --agent")
        })
    }

    /// The person's games, oldest first.
    pub fn saved_games(&self) -> Result<Vec<Record>> {
        self.store.games_of(&self.name)
    }

    /// The person's game from this start: an unfinished one among `saved`, or else a new one.
    pub fn play(&self, start: &Record, saved: &[Record]) -> Result<Session> {
        Session::resume_last(saved.iter().filter(|game| start_alike(game, start)))
            .unwrap_or_else(|| Session::resume(anew(start, &self.name)))
    }

    /// Whether the first game from this start, which is the one that counts, is finished.
    pub fn has_finished(start: &Record, saved: &[Record]) -> bool {
        saved.iter().find(|game| start_alike(game, start)).is_some_and(|game| !is_unfinished(game))
    }

    /// A bot's game from the start of this one, just as `eval` would play it.
    pub fn watch(&self, start: &Record, agent: Option<&str>) -> Result<Session> {
        let (bot, record) = (self.bot(agent)?, anew(start, ""));
        let mut session = Session::replay(record.clone(), record.replay()?);
        session.hand_over(Player::new(bot, self.seed));
        Ok(session)
    }

    /// Lets each bot in turn play from the start of this game.
    pub(crate) fn rivals(&self, start: &Record) -> impl Iterator<Item = Rival> {
        self.bots.iter().map(|bot| {
            let played = self.watch(start, Some(bot.name()));
            let played = played.and_then(|mut game| game.play_to(usize::MAX).map(|()| game));
            let (outcome, result) = match played {
                Ok(game) => (game.outcome(), words::result(&game)),
                Err(cause) => (None, format!("could not play ({cause})")),
            };
            Rival { agent: bot.name().to_owned(), result, outcome }
        })
    }

    /// Saves the game if it is the person's and has changed.
    pub(crate) fn save(&self, session: &mut Session) -> Result<()> {
        if session.is_unsaved() { session.save(&*self.store) } else { Ok(()) }
    }

    /// The game's record, which gives its hidden cards away. That is saved as a peek first.
    pub(crate) fn peek(&self, session: &mut Session) -> Result<Record> {
        session.note_peek();
        self.save(session).map(|()| session.record())
    }

    /// Carries out a command, saves the game, and gives what to tell the person.
    pub(crate) fn obey(&self, session: &mut Session, command: Command) -> Result<String> {
        let reply = self.obey_unsaved(session, command);
        self.save(session).and(reply)
    }

    /// The same, for a caller that will [`save`](Self::save) before it shows the reply.
    pub(crate) fn obey_unsaved(&self, session: &mut Session, command: Command) -> Result<String> {
        let (view, held, before) = (*session.view(), session.selection.take(), session.cursor);
        let player = |agent: Option<String>| {
            self.bot(agent.as_deref()).map(|bot| Player::new(bot, self.seed))
        };
        match command {
            Command::Deselect => return Ok(String::new()),
            Command::Back if session.has_given_up() => {
                session.seek(before);
                return Ok("You have not given up after all.".to_owned());
            }
            Command::Back => {
                session.seek(before.checked_sub(1).context("this is the start of the game")?)
            }
            Command::Forward => {
                ensure!(session.can_go_forward(), "there is no later move");
                session.forward()?;
            }
            Command::Seek { to } => session.seek(to),
            Command::Hint { agent } => return session.ask_for_hint(player(agent)?),
            Command::Winnable => {
                session.expect_person()?;
                session.note_peek();
                return Ok(words::verdict(&self.solve(&session.game)));
            }
            Command::Resign => return session.resign().map(|()| String::new()),
            Command::TakeOver => {
                ensure!(Outcome::of(&view).is_none(), "the game is over: step back first");
                session.take_over(&self.name);
                return Ok("Your turn.".to_owned());
            }
            Command::HandOver { agent } => {
                ensure!(Outcome::of(&view).is_none(), "the game is over");
                session.hand_over(player(agent)?);
                return Ok(format!("{} plays on from here.", session.player()));
            }
            command => match session.expect_person().and_then(|()| command.handle(&view, held))? {
                Handled::Plays(chosen) => session.play(chosen)?,
                Handled::Holds(selection) => {
                    session.selection = selection;
                    return Ok(words::selection(&view, selection));
                }
            },
        }
        Ok(match before.saturating_sub(session.cursor) {
            moves @ 1.. if session.is_persons_turn() => words::took_back(moves),
            _ => words::last_move(session, self.describe),
        })
    }

    /// Waiting for a turn counts towards the time.
    fn solve(&self, game: &Game) -> Verdict {
        let (deadline, mut solver) = (self.store.now() + SOLVER_MILLISECONDS, Solver::default());
        let _turn = self.solving.lock();
        solver.time_limit = Duration::from_millis(deadline.saturating_sub(self.store.now()));
        solver.memory = SOLVER_MEMORY;
        solver.solve(game)
    }
}
