//! What statistics need of a game.

use std::time::Duration;

use serde::Deserialize;
use spider_gym_env::{DealId, Layout, Suits, View};

use crate::{Deal, Grade, Luck, Outcome, Record, Review};

/// At the start of any numbered deal.
const FACE_DOWN: usize = 44;

/// How a game went, without its moves. It can be read from a row of `spider report --csv`.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Played {
    /// Its deal, if that has an id.
    pub deal: Option<DealId>,
    /// How that was laid out.
    #[serde(skip)]
    pub layout: Layout,
    /// Its mode.
    pub suits: Suits,
    /// See [`Record::picked`].
    #[serde(skip)]
    pub picked: bool,
    /// See [`Record::saw_hidden_cards`].
    #[serde(skip)]
    pub saw_hidden_cards: bool,
    /// How it ended.
    #[serde(rename = "result")]
    pub outcome: Outcome,
    /// The runs completed.
    pub runs: u8,
    /// The face-down cards turned.
    pub cards_turned: u8,
    /// The moves played.
    pub moves: u32,
    /// The score at the end, undos counted.
    pub score: u32,
    /// Why the agent forfeited, if it did.
    pub forfeit: Option<String>,
    /// How long the player took. Records don't keep it.
    pub time: Option<Duration>,
    /// This and the next two are there once [`Analyses`](crate::Analyses) have found them.
    #[serde(skip)]
    pub luck: Option<Luck>,
    /// How hard its deal is.
    pub grade: Option<Grade>,
    /// What each of its choices gave up.
    #[serde(skip)]
    pub review: Option<Box<Review>>,
}

impl Played {
    /// For a game whose last view is `end`.
    pub fn new(record: &Record, end: &View, outcome: Outcome, time: Option<Duration>) -> Self {
        let face_down = match &record.deal {
            Deal::Id(_) => FACE_DOWN,
            Deal::Position(position) => position.face_down.iter().sum(),
        };
        Self {
            deal: record.deal.number(),
            layout: record.deal.layout(),
            suits: record.suits,
            picked: record.picked,
            saw_hidden_cards: record.saw_hidden_cards(),
            outcome,
            runs: end.runs() as u8,
            cards_turned: face_down.saturating_sub(end.tableau().face_down_count()) as u8,
            moves: end.moves(),
            score: end.score(record.undos.unwrap_or(0)),
            forfeit: record.forfeit.clone(),
            time,
            luck: None,
            grade: None,
            review: None,
        }
    }

    /// Whether it was won.
    pub fn won(&self) -> bool {
        self.outcome == Outcome::Won
    }

    /// Its luck-adjusted result: 1 for a win or else 0, less its luck.
    pub fn adjusted(&self) -> Option<f64> {
        self.luck.map(|luck| f64::from(self.won()) - luck.total)
    }
}
