//! The ways in which the page can open a game.

use anyhow::{Context, Result, anyhow, bail};
use rand::seq::IteratorRandom;
use serde::Deserialize;
use serde_json::{Value, json};
use spider_gym_env::{Dealing, Layout, Suits};
use spider_gym_eval::{Deal, DealSet, Grade, Record};
use spider_gym_io::{excerpt, from_json};

use super::advice::Advice;
use super::games::Open;
use crate::core::player::Player;
use crate::core::{coach, words};
use crate::{Attempt, Controller, Deals, Origin, Session};

/// Each mode takes only some of the fields.
#[derive(Deserialize)]
pub struct Opening {
    mode: Mode,
    agent: Option<String>,
    /// So many moves of a watched game or a replay are played at once.
    #[serde(default)]
    at: usize,
    /// Where a game that is being opened again stood.
    shown: Option<usize>,

    /// These may come from an address that a person typed, so they are checked in plain words.
    #[serde(default)]
    suits: Value,
    dealing: Option<String>,
    deal: Option<String>,
    #[serde(default)]
    layout: Layout,
    /// With no deal, this is how to come by one.
    #[serde(default)]
    origin: Value,
    /// When the window first showed a new attempt that it is opening again.
    since: Option<u64>,

    game: Option<String>,
    #[serde(default)]
    record: Value,
    #[serde(default)]
    instead: Vec<String>,
    #[serde(default)]
    view: Value,
    assumed: Option<String>,
}

/// Where a deal has an unfinished game, `Play` goes on with it, `New` asks, and `Afresh` leaves it.
/// `Continue` takes the unfinished game that was played last on any deal.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Play,
    New,
    Afresh,
    Continue,
    Watch,
    Saved,
    Replay,
    Advice,
}

pub enum Opened {
    Game(Open),
    /// Words to ask, and the opening that goes with each answer.
    Question(Value),
}

impl Opening {
    pub fn open(self, controller: &Controller) -> Result<Opened> {
        let (agent, history) = (self.agent.as_deref(), &controller.history);
        let mut session = match self.mode {
            Mode::Play | Mode::New | Mode::Afresh | Mode::Continue => return self.play(controller),
            Mode::Saved => {
                let id = self.game.as_deref().unwrap_or_default();
                if let Some(log) = history.log(id)? {
                    return Advice::resume(controller, log).map(Opened::from);
                }
                let found = history.attempt(id)?.context("that game is not among your saved ones");
                let mut session = Session::resume(found?)?;
                if agent.is_some() && session.outcome().is_none() {
                    session.seat(Player::new(controller.bot_or_usual(agent)?, controller.seed));
                }
                session
            }
            Mode::Watch => {
                let (start, origin) = self.start(&[])?;
                let mut session = controller.watch(&start, agent)?;
                session.details.origin = origin;
                session.play_to(self.at)?;
                session
            }
            Mode::Replay => {
                let record = Record::from_json(self.record)?;
                let mut session = coach::variation(record, self.at, self.instead)?;
                session.you = Some(history.name.clone());
                if agent.is_some() {
                    session
                        .hand_over(Player::new(controller.bot_or_usual(agent)?, controller.seed));
                }
                session
            }
            Mode::Advice => {
                let view = from_json(self.view).map_err(anyhow::Error::msg)?;
                return Advice::begin(controller, view, self.assumed, agent).map(Opened::from);
            }
        };
        // In an attempt that can still change, this would take moves back.
        if let Some(place) =
            self.shown.filter(|_| session.details.is_final || !session.is_persons_turn())
        {
            session.seek(place);
        }
        Ok(session.into())
    }

    fn play(self, controller: &Controller) -> Result<Opened> {
        let saved = controller.saved_games()?;
        if self.mode == Mode::Continue
            && let Some(Ok(last)) = Session::resume_last(saved.iter())
        {
            return Ok(last.into());
        }
        let (start, origin) = self.start(&saved)?;
        Ok(match (self.mode, Controller::resume(&start, &saved).transpose()?) {
            (Mode::Play, Some(unfinished)) => unfinished.into(),
            (Mode::New, Some(unfinished)) => {
                let (title, moves) =
                    (words::title(&start), words::count(unfinished.cursor, "move"));
                Opened::Question(json!({
                    "question": format!("You have an unfinished game of {title}, with {moves} made. If you start again, it stays in My games."),
                    "resume": { "mode": "saved", "game": unfinished.saved_as() },
                    "afresh": of_deal("afresh", &start, &origin),
                }))
            }
            _ => {
                let mut session = controller.begin(&start, origin, &saved)?;
                session.saving.joins_since = self.since.or(Some(controller.now()));
                session.catch_up(&controller.history)?;
                session.into()
            }
        })
    }

    fn start(&self, saved: &[Attempt]) -> Result<(Record, Origin)> {
        let text = self.suits.as_str().map_or_else(|| self.suits.to_string(), str::to_owned);
        let refusal = |_| anyhow!("Spider is played with 1, 2 or 4 suits, not {}", excerpt(&text));
        let suits: Suits = text.parse().map_err(refusal)?;
        let dealing = match self.dealing.as_deref() {
            None | Some("strict") => Dealing::Strict,
            Some("relaxed") => Dealing::Relaxed,
            Some(other) => bail!("dealing is either strict or relaxed, not {}", excerpt(other)),
        };
        let usual = if self.deal.is_some() { Origin::Number } else { Origin::Random };
        let origin = serde_json::from_value::<Option<_>>(self.origin.clone())?.unwrap_or(usual);
        let deal = match (&self.deal, &origin) {
            (Some(id), _) => {
                let advice = "write a number, such as 17, pysol:617 or kpat:17";
                let refusal = |_| anyhow!("there is no deal “{}”: {advice}", excerpt(id));
                Deal::laid_out(id.parse().map_err(refusal)?, suits, self.layout)
            }
            (None, Origin::Day(date)) => Deal::Id(Deals::of_the_day(date)),
            (None, &Origin::Grade(grade)) => unplayed(grade, suits, saved)?,
            (None, _) => Deal::Id(Deals::random_id()),
        };
        let mut start = Record::new(deal, suits, dealing, "");
        start.picked = matches!(origin, Origin::Grade(_));
        Ok((start, origin))
    }
}

fn unplayed(grade: Grade, suits: Suits, saved: &[Attempt]) -> Result<Deal> {
    let is_new =
        |deal: &Deal| saved.iter().all(|own| (&own.record.deal, own.record.suits) != (deal, suits));
    let deals = format!("grade:{grade}").parse::<DealSet>()?.deals(suits).filter(is_new);
    let mode = words::count(suits.count(), "suit");
    deals
        .choose(&mut rand::rng())
        .with_context(|| format!("no {grade} deal with {mode} is left to play"))
}

/// What opens a numbered deal.
pub fn of_deal(mode: &str, Record { deal, suits, dealing, .. }: &Record, origin: &Origin) -> Value {
    let (layout, deal) = (deal.layout(), deal.number());
    json!({ "mode": mode, "suits": suits, "dealing": dealing, "deal": deal, "layout": layout, "origin": origin })
}

/// What opens this game again as it stands. There is none if only the page has its record.
pub fn again(session: &Session) -> Option<Value> {
    let Session { header, details, cursor, .. } = session;
    let agent = session.bot().filter(|_| session.is_bots_turn());
    if let Some(since) = session.saving.joins_since {
        let mut opening = of_deal("afresh", header, &details.origin);
        opening["since"] = since.into();
        Some(opening)
    } else if session.is_personal() {
        let shown = (session.looks_back || agent.is_some()).then_some(cursor);
        Some(json!({ "mode": "saved", "game": header.game_id, "agent": agent, "shown": shown }))
    } else if agent.is_none() {
        None
    } else if header.stints.is_empty() && header.deal.number().is_some() {
        let mut opening = of_deal("watch", header, &details.origin);
        let at = session.line.len() + usize::from(session.outcome().is_some());
        (opening["agent"], opening["at"]) = (agent.into(), at.into());
        opening["shown"] = (*cursor).into();
        Some(opening)
    } else {
        let (record, agent) = (session.record(), agent.filter(|_| session.outcome().is_none()));
        let at = record.moves.len();
        Some(
            json!({ "mode": "replay", "record": record, "agent": agent, "at": at, "shown": cursor }),
        )
    }
}

/// What opens the next deal: another of the same difficulty, or else the next by number.
pub fn next(session: &Session) -> Option<Value> {
    let watched = session.bot().filter(|_| session.is_bots_turn() && !session.is_personal());
    let origin = &session.details.origin;
    let mut opening = of_deal(watched.map_or("new", |_| "watch"), &session.header, origin);
    (opening["deal"], opening["agent"]) = (Value::Null, watched.into());
    if !matches!(origin, Origin::Grade(_)) {
        (opening["deal"], opening["origin"]) =
            (json!(Deals::after(session.header.deal.number()?)?), Value::Null);
    }
    Some(opening)
}

impl From<Session> for Opened {
    fn from(session: Session) -> Self {
        Self::Game(Open::Here(session.into()))
    }
}

impl From<Advice> for Opened {
    fn from(advice: Advice) -> Self {
        Self::Game(Open::Elsewhere(advice.into()))
    }
}
