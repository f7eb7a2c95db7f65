//! What a player's choices gave up, over all its reviewed games.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::stats::Moments;
use crate::{ChoiceKind, GamePhase, Review};

/// The winning chance that a player's choices gave up.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Errors {
    /// The mean over its games.
    pub per_game: f64,
    /// Student's 95% interval for that.
    pub interval: [f64; 2],
    /// Over all its choices.
    pub all: ErrorRate,
    /// Over those of each phase.
    pub by_phase: BTreeMap<GamePhase, ErrorRate>,
    /// Over those of each kind.
    pub by_kind: BTreeMap<ChoiceKind, ErrorRate>,
    #[serde(skip)]
    games: Moments,
}

/// The error of some choices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ErrorRate {
    /// How many there were.
    pub choices: u64,
    /// The mean winning chance that one gave up.
    pub per_choice: f64,
}

impl Errors {
    pub(super) fn add(&mut self, review: &Review) {
        self.games.add(review.error());
        self.per_game = self.games.mean();
        self.interval = self.games.interval(self.per_game).map(|bound| bound.max(0.0));
        for choice in &review.choices {
            let of_phase = self.by_phase.entry(choice.phase).or_default();
            for rate in [&mut self.all, of_phase, self.by_kind.entry(choice.kind).or_default()] {
                rate.choices += 1;
                rate.per_choice += (choice.error() - rate.per_choice) / rate.choices as f64;
            }
        }
    }
}
