//! The ways in which the page can open a game.

use anyhow::{Context, Result, anyhow, bail};
use rand::seq::IteratorRandom;
use serde::Deserialize;
use serde_json::Value;
use spider_gym_env::{Dealing, Suits, View};
use spider_gym_eval::{Deal, DealSet, Record};

use super::games::Open;
use crate::core::consultation::Consultation;
use crate::core::{coach, words};
use crate::{Controller, Deals, Session};

#[derive(Deserialize)]
pub struct Opening {
    #[serde(flatten)]
    mode: Mode,
    agent: Option<String>,
    /// So many moves of a watched game or a replay are played at once.
    #[serde(default)]
    at: usize,
}

/// `Continue` takes the unfinished game that was played last, or else a new one.
#[derive(Deserialize)]
#[serde(tag = "mode", rename_all = "snake_case")]
enum Mode {
    Play(Which),
    Continue(Which),
    Watch(Which),
    Saved { game: String },
    Replay { record: Value, instead: Option<Vec<String>> },
    Advice { view: Box<View> },
}

/// These come from an address that a person may have typed, so they are checked in plain words.
#[derive(Deserialize)]
struct Which {
    suits: Value,
    dealing: Option<String>,
    deal: Option<String>,
    /// In place of a deal: a date, or a difficulty.
    day: Option<String>,
    grade: Option<String>,
}

impl Which {
    fn start(self, saved: &[Record]) -> Result<Record> {
        let text = self.suits.as_str().map_or_else(|| self.suits.to_string(), str::to_owned);
        let refusal = |_| anyhow!("Spider is played with 1, 2 or 4 suits, not {text}");
        let suits: Suits = text.parse().map_err(refusal)?;
        let dealing = match self.dealing.as_deref() {
            None | Some("strict") => Dealing::Strict,
            Some("relaxed") => Dealing::Relaxed,
            Some(other) => bail!("dealing is either strict or relaxed, not {other}"),
        };
        let mut start = Record::new(Deal::Id(Deals::random_id()), suits, dealing, "");
        if let Some(id) = self.deal {
            start.deal = Deal::Id(id.parse()?);
        } else if let Some(date) = self.day {
            start.deal = Deal::Id(Deals::of_the_day(&date));
        } else if let Some(grade) = self.grade {
            let is_new =
                |deal: &Deal| saved.iter().all(|own| (&own.deal, own.suits) != (deal, suits));
            let deals = format!("grade:{grade}").parse::<DealSet>()?.deals(suits).filter(is_new);
            let mode = words::count(suits.count(), "suit");
            let refusal = format!("no {grade} deal with {mode} is left to play");
            (start.deal, start.picked) = (deals.choose(&mut rand::rng()).context(refusal)?, true);
        }
        Ok(start)
    }
}

impl Opening {
    pub fn open(self, controller: &Controller) -> Result<Open> {
        let (agent, saved) = (self.agent.as_deref(), || controller.saved_games());
        let play = |which: Which, saved: &[Record]| controller.play(&which.start(saved)?, saved);
        let session = match self.mode {
            Mode::Play(which) => play(which, &saved()?)?,
            Mode::Continue(which) => {
                let saved = saved()?;
                let last = Session::resume_last(saved.iter()).and_then(Result::ok);
                last.map_or_else(|| play(which, &saved), Ok)?
            }
            Mode::Saved { game } => {
                let found = saved()?.into_iter().find(|own| own.game_id.as_ref() == Some(&game));
                Session::resume(found.context("that game is not among your saved ones")?)?
            }
            Mode::Watch(which) => {
                let mut session = controller.watch(&which.start(&[])?, agent)?;
                session.play_to(self.at)?;
                session
            }
            Mode::Replay { record, instead } => {
                coach::variation(Record::from_json(record)?, self.at, instead.unwrap_or_default())?
            }
            Mode::Advice { view } => {
                let (bot, seed) = (controller.bot(agent)?, controller.seed);
                let consultation = Consultation::new(*view, bot, seed, words::SHOWN_PLANS)?;
                return Ok(Open::Elsewhere(consultation.into()));
            }
        };
        Ok(Open::Here(session.into()))
    }
}
