//! What passes between a command and the Python process that holds its player, as lines of JSON.
//! Both ends are of one version, so it is no public protocol.

use serde::{Deserialize, Serialize};
use spider_gym_env::{Move, ObservationError, View};

use crate::{AnalysedCandidate, Candidate, Estimate, Note, PlanObservation};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
pub enum Question {
    /// The answer is the version, and the player's identity.
    Describe,
    /// A new game. The answer is null.
    Start { first: Box<View>, seed: u64, move_limit: Option<u32> },
    /// The answer is a [`Turn`].
    Choose(Box<View>),
    /// The answer is a list of [`Analysed`], or why there is none.
    Analyse(Box<View>),
}

#[derive(Serialize, Deserialize)]
pub struct Turn {
    /// A move or resigning, or the cause of a forfeit.
    pub choice: Result<Option<Move>, String>,
    pub note: Option<Note>,
    /// The plans that it weighed, with their chances, if they have changed.
    pub prospects: Option<Vec<(Vec<Move>, f64)>>,
}

/// An [`AnalysedCandidate`], with its plan as a compact row.
#[derive(Serialize, Deserialize)]
pub struct Analysed {
    moves: Vec<Move>,
    row: Vec<u8>,
    estimate: [f64; 2],
    rollouts: (usize, Option<f64>),
    chance: f64,
}

impl From<AnalysedCandidate> for Analysed {
    fn from(found: AnalysedCandidate) -> Self {
        let AnalysedCandidate { candidate, estimate, rollouts, rollout_mean, chance } = found;
        let mut row = vec![0; spider_gym_env::Compact::PLAN_LEN];
        spider_gym_env::Compact::fill_plan(&candidate, true, &mut row);
        let (estimate, rollouts) = ([estimate.value, estimate.advantage], (rollouts, rollout_mean));
        Self { moves: candidate.moves, row, estimate, rollouts, chance }
    }
}

impl TryFrom<Analysed> for AnalysedCandidate {
    type Error = ObservationError;

    fn try_from(sent: Analysed) -> Result<Self, ObservationError> {
        let Analysed { moves, row, estimate: [value, advantage], rollouts, chance } = sent;
        let candidate = Candidate { moves, ..Candidate::from_row(&row)? };
        let (estimate, (rollouts, rollout_mean)) = (Estimate::new(value, advantage), rollouts);
        Ok(Self { candidate, estimate, rollouts, rollout_mean, chance })
    }
}
