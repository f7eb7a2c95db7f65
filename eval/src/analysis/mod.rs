//! Luck, reviews and advice, by one judge. Also the grades of deals, the position suite, and the
//! words for plans.

mod advice;
mod decisions;
mod forecast;
mod game_review;
mod grades;
mod judge;
mod luck;
mod luck_store;
mod replies;
mod review;
mod suite;
pub mod text_game;
pub mod words;

use std::sync::Arc;

pub use advice::{advise, chances_of};
pub use decisions::GamePhase;
pub use game_review::GameReview;
pub use grades::{Grade, Grader};
pub(crate) use grades::{GradesMet, Purpose, shipped_deals};
pub use judge::Judge;
pub use luck::Luck;
pub use luck_store::{LuckStore, StoredLuck};
pub use review::{ChoiceKind, Review, ReviewError, ReviewedChoice, Reviewer};
use spider_gym_env::{Game, Move};
pub use suite::{Suite, SuitePosition, SuiteReport, SuiteScore};

use crate::{Benchmark, Played};

/// What to find out about each game. By default, nothing.
#[derive(Clone, Debug, Default)]
pub struct Analyses {
    /// Its luck, for luck-adjusted figures.
    pub luck: Option<Arc<LuckStore>>,
    /// Its deal's grade, for results by difficulty.
    pub grader: Option<Arc<Grader>>,
    /// What its choices gave up. A review finds the luck too.
    pub reviewer: Option<Reviewer>,
}

impl Analyses {
    /// With a `judge` they find the luck. A benchmark's quick tier needs it, and gets the shipped
    /// judge if there is none. A reviewer goes by the same judge.
    pub fn new(
        judge: Option<Judge>,
        mut reviewer: Option<Reviewer>,
        by_grade: bool,
        benchmark: Option<Benchmark>,
    ) -> Self {
        if let Some((reviewer, judge)) = reviewer.as_mut().zip(judge.clone()) {
            reviewer.judge = judge;
        }
        let judge =
            judge.or_else(|| benchmark.filter(|own| own.is_quick).map(|_| Judge::default()));
        let luck = judge.filter(|_| reviewer.is_none()).map(|judge| LuckStore::new(judge).into());
        Self { luck, grader: by_grade.then(Arc::default), reviewer }
    }

    /// Fills in what they find of a game.
    pub fn complete(
        &self,
        played: &mut Played,
        start: &Game,
        moves: &[Move],
    ) -> Result<(), String> {
        if let Some(grader) = &self.grader {
            played.grade = Some(Grade::of(grader.wins(played.deal, start)));
        }
        if let Some(reviewer) = &self.reviewer {
            let review = reviewer.review(start, moves, played.outcome.is_giving_up());
            let review = review.map_err(|cause| cause.to_string())?;
            (played.luck, played.review) = (Some(review.luck), Some(review.into()));
        } else if let Some(store) = &self.luck {
            played.luck = Some(store.line(start, moves).map_err(|cause| cause.to_string())?.luck);
        }
        Ok(())
    }

    /// Says so if the luck could not be kept.
    pub fn warning(&self) -> Option<String> {
        self.luck.as_ref()?.warning()
    }

    /// Whether there is nothing to find.
    pub fn is_empty(&self) -> bool {
        !self.need_moves() && self.grader.is_none()
    }

    pub(crate) fn need_moves(&self) -> bool {
        self.luck.is_some() || self.reviewer.is_some()
    }

    /// The identity of the judge that finds the luck.
    pub fn judge(&self) -> Option<String> {
        let reviewer = self.reviewer.as_ref().map(|reviewer| reviewer.judge.identity());
        reviewer.or_else(|| Some(self.luck.as_ref()?.identity.clone()))
    }
}
