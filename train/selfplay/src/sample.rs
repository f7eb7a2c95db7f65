//! What self-play gives to learn from. It holds positions, so it suits a net of any shape.

use serde::{Deserialize, Serialize};
use spider_gym_agents::{Candidate, Candidates, PlanObservation};
use spider_gym_env::{Compact, ObservationError};

/// A candidate as a compact row with hints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row(#[serde(with = "serde_bytes")] [u8; Compact::PLAN_LEN]);

impl Row {
    pub(crate) fn of(candidates: &Candidates, at: usize) -> Self {
        let mut row = [0; Compact::PLAN_LEN];
        Compact::fill_plan(&candidates.as_judged(at), true, &mut row);
        Self(row)
    }

    /// It fails only if the row was damaged on its way.
    pub fn candidate(&self) -> Result<Candidate, ObservationError> {
        Candidate::from_row(&self.0)
    }
}

/// A training sample: one candidate, or rivals from one position that met the same luck.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// Each candidate, and the chance of winning that it led to. The chosen one is first.
    pub plans: Vec<(Row, f32)>,
    /// The chance that the net gave the chosen one.
    pub expected: f32,
    /// How far luck usually moves such a target, or such rivals' targets apart, in log-odds.
    pub noise: f32,
}

/// What some games showed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// What to learn from, game after game.
    pub samples: Vec<Sample>,
    /// For each game from a new deal: 1 for a win and 0 for a loss, or the net's estimate if the
    /// game was stopped as all but decided.
    pub results: Vec<f64>,
    /// The moves played, those of rollouts included.
    pub moves: u64,
}

impl FromIterator<Shard> for Shard {
    fn from_iter<I: IntoIterator<Item = Shard>>(parts: I) -> Self {
        parts.into_iter().fold(Self::default(), |mut whole, part| {
            whole.samples.extend(part.samples);
            whole.results.extend(part.results);
            whole.moves += part.moves;
            whole
        })
    }
}
