//! One game as a row of a table, for spreadsheets and for the benchmark's reference results.

use crate::{Grade, Luck};
use serde::{Deserialize, Serialize};
use spider_gym_env::{DealId, Dealing, Suits};
use spider_gym_io::printable;

use super::{Outcome, Played};

/// A row of `spider report --csv`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GameRow {
    pub(crate) agent: String,
    pub(crate) suits: Suits,
    dealing: Dealing,
    pub(crate) deal: Option<DealId>,
    result: Outcome,
    runs: usize,
    cards_turned: usize,
    moves: u32,
    score: u32,
    luck: Option<f64>,
    luck_variance: Option<f64>,
    grade: Option<Grade>,
}

impl GameRow {
    /// It has no agent until it is [`named`](Self::named). Luck is kept to five places.
    pub(crate) fn new(played: &Played, dealing: Dealing) -> Self {
        let Played {
            deal, suits, outcome: result, runs, cards_turned, moves, score, grade, ..
        } = *played;
        let rounded = |value: f64| (value * 1e5).round() / 1e5;
        Self {
            agent: String::new(),
            suits,
            dealing,
            deal,
            result,
            runs,
            cards_turned,
            moves,
            score,
            luck: played.luck.map(|luck| rounded(luck.total)),
            luck_variance: played.luck.map(|luck| rounded(luck.variance)),
            grade,
        }
    }

    pub(crate) fn named(&self, agent: &str) -> Self {
        // A spreadsheet runs a cell that starts like a formula, and may part cells at either sign.
        let as_text = |part: &str| {
            let is_formula =
                part.trim_start_matches([' ', '"']).trim_start().starts_with(['=', '+', '-', '@']);
            format!("{}{part}", if is_formula { "'" } else { "" })
        };
        let agent = printable(agent).split_inclusive([',', ';']).map(as_text).collect();
        Self { agent, ..self.clone() }
    }

    pub(crate) fn played(&self) -> Played {
        let Self { deal, suits, result: outcome, runs, cards_turned, moves, score, grade, .. } =
            *self;
        let luck =
            self.luck.zip(self.luck_variance).map(|(total, variance)| Luck::new(total, variance));
        let (forfeit, time, review) = (None, None, None);
        Played {
            deal,
            suits,
            picked: false,
            saw_hidden_cards: false,
            outcome,
            runs,
            cards_turned,
            moves,
            score,
            forfeit,
            time,
            luck,
            grade,
            review,
        }
    }
}
