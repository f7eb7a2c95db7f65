//! One game as a row of a table, for spreadsheets and for the benchmark's reference results.

use serde::{Deserialize, Serialize};
use spider_gym_agents::Luck;
use spider_gym_env::{DealId, Dealing, Suits};

use super::{Outcome, Played, Record};
use crate::Grade;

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
    /// Luck is kept to five places.
    pub fn new(record: &Record, played: &Played) -> Self {
        let Played { deal, outcome: result, runs, cards_turned, moves, score, grade, .. } = *played;
        // A spreadsheet would run a name that starts like a formula.
        let is_formula = record.agent.trim_start().starts_with(['=', '+', '-', '@']);
        let rounded = |value: f64| (value * 1e5).round() / 1e5;
        Self {
            agent: format!("{}{}", if is_formula { "'" } else { "" }, record.agent),
            suits: record.suits,
            dealing: record.dealing,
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

    pub(crate) fn played(&self) -> Played {
        let Self { deal, result: outcome, runs, cards_turned, moves, score, grade, .. } = *self;
        let luck =
            self.luck.zip(self.luck_variance).map(|(total, variance)| Luck::new(total, variance));
        let (forfeit, time, review) = (None, None, None);
        Played {
            deal,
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
