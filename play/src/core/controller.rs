//! What all front ends share: the bots on offer, the saved games, and the commands' effects.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::Serialize;
use spider_gym_agents::{Bot, Registry};
use spider_gym_env::{Game, Move, View};
use spider_gym_eval::{Outcome, Record};
use spider_gym_io::excerpt;
use spider_gym_solver::{Solver, Verdict};

use crate::core::attempt::{Attempt, Began, Origin};
use crate::core::command::{Command, Handled};
use crate::core::deals::anew;
use crate::core::history::History;
use crate::core::player::Player;
use crate::core::session::Session;
use crate::core::store::Store;
use crate::core::words;

const USUAL_BOT: &str = "heuristic";
/// Baselines that mean nothing to a player. They are offered only if they are named.
const FOR_STUDIES: [&str; 2] = ["fewest_blocks", "random_plan"];
const SOLVER_MILLISECONDS: u64 = 3000;
const SOLVER_MEMORY: usize = 256 << 20;

/// Why a command was not carried out, where a front end has more to do than say so.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Interruption {
    /// The command was meant for a table that is gone.
    #[error("this game went on in another window, and is shown as it stands now")]
    CaughtUp,
    #[error("the bots are still loading")]
    NoBotsYet,
}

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
    /// In a browser, their net comes after the program.
    pub are_bots_ready: fn() -> bool,
    pub(crate) seed: u64,
    pub(crate) history: History,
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
        let others = others.filter(|name| !FOR_STUDIES.contains(name));
        let bots = named.into_iter().chain(others.flat_map(|name| registry.bot(name)));
        let bots = bots.unique_by(|bot| bot.name().to_owned()).collect();
        let history = History { name: name.to_owned(), store: Box::new(store) };
        let (describe, solving) = (words::describe, Mutex::default());
        Ok(Self { bots, are_bots_ready: || true, seed, history, describe, solving })
    }

    pub(crate) fn now(&self) -> u64 {
        self.history.store.now()
    }

    pub(crate) fn expect_bots(&self) -> Result<()> {
        if (self.are_bots_ready)() { Ok(()) } else { bail!(Interruption::NoBotsYet) }
    }

    /// With no name, it is the first on offer.
    pub(crate) fn bot(&self, name: Option<&str>) -> Result<&Bot> {
        let is_named = |bot: &&Bot| name.is_none_or(|name| bot.name().eq_ignore_ascii_case(name));
        let bot = self.bots.iter().find(is_named).with_context(|| {
            let names = self.bots.iter().map(Bot::name).join(", ");
            format!(
                "there is no bot called {} here, only {names}",
                excerpt(name.unwrap_or_default())
            )
        })?;
        self.expect_bots().map(|()| bot)
    }

    /// The bot with this name if it is on offer, and else the first.
    pub(crate) fn bot_or_usual(&self, name: Option<&str>) -> Result<&Bot> {
        self.bot(name).or_else(|_| self.bot(None))
    }

    /// The person's games, oldest first.
    pub fn saved_games(&self) -> Result<Vec<Attempt>> {
        self.history.attempts()
    }

    /// The unfinished game from this start, if `saved` has one.
    pub fn resume(start: &Record, saved: &[Attempt]) -> Option<Result<Session>> {
        Session::resume_last(saved.iter().filter(|game| game.starts_as(start)))
    }

    /// A new attempt from this start.
    pub fn begin(&self, start: &Record, origin: Origin, saved: &[Attempt]) -> Result<Session> {
        let is_known = saved.iter().any(|game| game.is_on(start));
        let began = if is_known { Began::Again } else { Began::Fresh };
        Session::begin(anew(start, &self.history.name), origin, began)
    }

    /// Whether the first game from this start, which is the one that counts, is finished.
    pub fn has_finished(start: &Record, saved: &[Attempt]) -> bool {
        saved.iter().find(|game| game.starts_as(start)).is_some_and(|game| !game.is_unfinished())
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
        if session.is_unsaved() { session.save(&self.history) } else { Ok(()) }
    }

    /// Refuses to go on if the game has gone on in another window. A store that can't be read is
    /// left for the next save to tell of.
    pub(crate) fn catch_up(&self, session: &mut Session) -> Result<()> {
        ensure!(!session.catch_up(&self.history).unwrap_or(false), Interruption::CaughtUp);
        Ok(())
    }

    /// The game's record, which gives its hidden cards away. That is saved as a peek first.
    pub(crate) fn peek(&self, session: &mut Session) -> Result<Record> {
        self.catch_up(session)?;
        session.note_peek();
        self.save(session).map(|()| session.record())
    }

    /// Carries out a command, saves the game, and gives what to tell the person.
    pub(crate) fn obey(&self, session: &mut Session, command: Command) -> Result<String> {
        self.catch_up(session)?;
        let reply = self.obey_unsaved(session, command);
        self.save(session).and(reply)
    }

    /// The same, for a caller that has [caught up](Self::catch_up), and will [`save`](Self::save)
    /// before it shows the reply.
    pub(crate) fn obey_unsaved(&self, session: &mut Session, command: Command) -> Result<String> {
        let (view, held, before) = (*session.view(), session.selection.take(), session.cursor);
        let (id, had_given_up) = (session.header.game_id.clone(), session.has_given_up());
        self.settle(session);
        match command {
            Command::Deselect => return Ok(String::new()),
            Command::Back if had_given_up => session.seek(before),
            Command::Back => {
                session.seek(before.checked_sub(1).context("this is the start of the game")?)
            }
            Command::Forward => {
                ensure!(session.can_go_forward(), "there is no later move");
                session.forward()?;
            }
            Command::Seek { to } => session.seek(to),
            Command::Hint { agent } => {
                return session.ask_for_hint(Player::new(self.bot(agent.as_deref())?, self.seed));
            }
            Command::Winnable => {
                session.expect_person()?;
                session.note_peek();
                return Ok(words::verdict(&self.solve(&session.game)));
            }
            Command::Resign => return session.resign().map(|()| String::new()),
            Command::TakeOver => {
                ensure!(Outcome::of(&view).is_none(), "the game is over: step back first");
                return self.take_over(session).map(|()| "Your turn.".to_owned());
            }
            Command::HandOver { agent } => {
                ensure!(Outcome::of(&view).is_none(), "the game is over");
                self.hand_over(session, agent.as_deref())?;
                return Ok(format!("{} plays on from here.", session.bot().unwrap_or_default()));
            }
            command => match session.expect_person().and_then(|()| command.handle(&view, held))? {
                Handled::Plays(chosen) => session.play(chosen)?,
                Handled::Holds(selection) => {
                    session.selection = selection;
                    return Ok(words::selection(&view, selection));
                }
            },
        }
        let said = words::last_move(session, self.describe);
        Ok(match before.checked_sub(session.cursor) {
            _ if id != session.header.game_id => format!("{said} This is a new attempt."),
            _ if !session.is_persons_turn() || session.outcome().is_some() => said,
            Some(_) if session.looks_back => words::RESULT_STANDS.to_owned(),
            Some(0) if had_given_up => "You have not given up after all.".to_owned(),
            Some(moves @ 1..) => words::took_back(moves),
            _ => said,
        })
    }

    /// A loss can be taken back only until the person plays another game.
    fn settle(&self, session: &mut Session) {
        if session.details.ended_at.is_some() && !session.details.is_final {
            let has_moved_on = |other: &Attempt| {
                other.record.game_id != session.header.game_id
                    && other.record.played_at > session.details.ended_at
            };
            let is_over = session.record().result != Some(Outcome::Unfinished);
            session.details.is_final =
                is_over && self.saved_games().is_ok_and(|saved| saved.iter().any(has_moved_on));
        }
    }

    /// An earlier retry or take-over of the deal that never went anywhere makes way for this one.
    fn take_over(&self, session: &mut Session) -> Result<()> {
        if session.is_personal() {
            session.take_back();
            return Ok(());
        }
        let mut saved = self.saved_games()?;
        saved.retain(|other| other.is_on(&session.header));
        let retried = saved.iter().find(|other| other.record.game_id == session.header.game_id);
        let origin = retried.map_or(&session.details.origin, |own| &own.details.origin).clone();
        session.take_over(&self.history.name, origin)?;
        saved.iter().filter(|own| own.is_untouched()).try_for_each(|own| self.history.forget(own))
    }

    /// With no name, it is the bot that played here last. One that is handed back its own game, just
    /// as it left it, goes on as if nothing had happened.
    fn hand_over(&self, session: &mut Session, agent: Option<&str>) -> Result<()> {
        let bot = if agent.is_some() { self.bot(agent) } else { self.bot_or_usual(session.bot()) }?;
        let attempt = session.attempt();
        let is_own =
            |game: &mut Box<Session>| game.bot() == Some(bot.name()) && attempt.is_untouched();
        match session.set_aside.take_if(is_own) {
            Some(own) => {
                *session = *own;
                self.history.forget(&attempt)?;
            }
            None => session.hand_over(Player::new(bot, self.seed)),
        }
        Ok(())
    }

    /// Waiting for a turn counts towards the time.
    fn solve(&self, game: &Game) -> Verdict {
        let (deadline, mut solver) = (self.now() + SOLVER_MILLISECONDS, Solver::default());
        let _turn = self.solving.lock();
        solver.time_limit = Duration::from_millis(deadline.saturating_sub(self.now()));
        solver.memory = SOLVER_MEMORY;
        solver.solve(game)
    }
}
