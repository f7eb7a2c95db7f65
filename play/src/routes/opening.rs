//! The ways in which the page can open a game.

use anyhow::{Context, Result, anyhow, bail};
use rand::seq::IteratorRandom;
use serde::Deserialize;
use serde_json::Value;
use spider_gym_env::{DealId, Dealing, Suits, View};
use spider_gym_eval::{Deal, DealSet, Record};

use super::games::Open;
use crate::core::consultation::Consultation;
use crate::core::deals::Start;
use crate::core::{coach, words};
use crate::{Controller, Deals, Earlier, Session};

const PLANS_SHOWN: usize = 3;

#[derive(Deserialize)]
#[serde(tag = "mode", rename_all = "snake_case")]
pub enum Opening {
    Play {
        #[serde(flatten)]
        which: Which,
        /// Don't go on with an unfinished game on this deal.
        #[serde(default)]
        fresh: bool,
    },
    /// The unfinished game that was played last, or else a new one.
    Continue {
        #[serde(flatten)]
        which: Which,
    },
    /// One of the person's games, by its id.
    Saved { game: String },
    Watch {
        #[serde(flatten)]
        which: Which,
        agent: Option<String>,
        /// So many moves are played at once.
        #[serde(default)]
        at: usize,
    },
    Replay {
        record: Value,
        #[serde(default)]
        at: usize,
        #[serde(default)]
        instead: Vec<String>,
    },
    Advice {
        view: Box<View>,
        /// What was guessed in reading it.
        assumed: Option<String>,
        agent: Option<String>,
    },
}

/// These come from an address that a person may have typed, so they are checked in plain words.
#[derive(Deserialize)]
pub struct Which {
    suits: Value,
    dealing: Option<String>,
    deal: Option<String>,
    /// In place of a deal: a date, or a difficulty.
    day: Option<String>,
    grade: Option<String>,
}

impl Which {
    fn start(self, saved: &[Record]) -> Result<Start> {
        let text = self.suits.as_str().map_or_else(|| self.suits.to_string(), str::to_owned);
        let suits: Suits = text
            .parse()
            .map_err(|_| anyhow!("Spider is played with 1, 2 or 4 suits, not {text}"))?;
        let dealing = match self.dealing.as_deref() {
            None | Some("strict") => Dealing::Strict,
            Some("relaxed") => Dealing::Relaxed,
            Some(other) => bail!("dealing is either strict or relaxed, not {other}"),
        };
        let picked = matches!((&self.deal, &self.day, &self.grade), (None, None, Some(_)));
        let deal = match (self.deal, self.day, self.grade) {
            (Some(id), ..) => Deal::Id(id.parse::<DealId>()?),
            (_, Some(date), _) => Deal::Id(Deals::of_the_day(&date)),
            (.., Some(grade)) => {
                let is_new = |deal: &Deal| {
                    saved.iter().all(|game| (&game.deal, game.suits) != (deal, suits))
                };
                let deals =
                    format!("grade:{grade}").parse::<DealSet>()?.deals(suits).filter(is_new);
                let suits = words::count(suits.count(), "suit");
                deals
                    .choose(&mut rand::rng())
                    .with_context(|| format!("no {grade} deal with {suits} is left to play"))?
            }
            _ => Deal::Id(Deals::random_id()),
        };
        Ok(Start { deal, suits, dealing, picked })
    }
}

impl Opening {
    pub fn open(self, controller: &Controller) -> Result<Open> {
        let play = |which: Which, saved: &[Record], earlier| {
            controller.play(which.start(saved)?, saved, earlier)?.context("the deal was skipped")
        };
        let session = match self {
            Self::Play { which, fresh } => play(
                which,
                &controller.saved_games()?,
                if fresh { Earlier::Ignore } else { Earlier::Resume },
            )?,
            Self::Continue { which } => {
                let saved = controller.saved_games()?;
                controller
                    .resume_last(&saved, None, false)
                    .map_or_else(|| play(which, &saved, Earlier::Resume), Ok)?
            }
            Self::Saved { game } => {
                let found = controller
                    .saved_games()?
                    .into_iter()
                    .find(|own| own.game_id.as_ref() == Some(&game));
                Session::resume(found.context("that game is not among your saved ones")?)?
            }
            Self::Watch { which, agent, at } => {
                let mut session = controller.watch(which.start(&[])?, agent.as_deref())?;
                while session.cursor() < at && session.can_go_forward() {
                    session.forward()?;
                }
                session
            }
            Self::Replay { record, at, instead } => {
                coach::variation(Record::from_json(record)?, at, instead)?
            }
            Self::Advice { view, assumed, agent } => {
                let bot = controller.bot(agent.as_deref())?;
                let mut consultation = Consultation::new(*view, bot, controller.seed, PLANS_SHOWN)?;
                consultation.assumed = assumed;
                return Ok(Open::Elsewhere(consultation.into()));
            }
        };
        Ok(Open::Here(session.into()))
    }
}
