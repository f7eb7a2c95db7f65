//! What a player's choices gave up, over all its reviewed games.

use std::collections::BTreeMap;

use crate::{ChoiceKind, GamePhase, Review};
use serde::Serialize;

use crate::stats::Moments;

/// The winning chance that a player's choices gave up.
#[derive(Clone, Debug, PartialEq, Serialize)]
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
}

/// The error of some choices.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ErrorRate {
    /// How many there were.
    pub choices: u64,
    /// The mean winning chance that one gave up.
    pub per_choice: f64,
}

#[derive(Clone, Debug, Default)]
pub struct ErrorTally {
    games: Moments,
    all: Moments,
    by_phase: BTreeMap<GamePhase, Moments>,
    by_kind: BTreeMap<ChoiceKind, Moments>,
}

impl ErrorTally {
    pub fn add(&mut self, review: &Review) {
        self.games.add(review.error());
        for choice in &review.choices {
            self.all.add(choice.error());
            self.by_phase.entry(choice.phase).or_default().add(choice.error());
            self.by_kind.entry(choice.kind).or_default().add(choice.error());
        }
    }

    /// There are none without reviews.
    pub fn figures(&self) -> Option<Errors> {
        let rate =
            |errors: &Moments| ErrorRate { choices: errors.count, per_choice: errors.mean() };
        (self.games.count > 0).then(|| Errors {
            per_game: self.games.mean(),
            interval: self.games.interval(self.games.mean()).map(|bound| bound.max(0.0)),
            all: rate(&self.all),
            by_phase: self.by_phase.iter().map(|(&phase, errors)| (phase, rate(errors))).collect(),
            by_kind: self.by_kind.iter().map(|(&kind, errors)| (kind, rate(errors))).collect(),
        })
    }
}
