//! A review's disputed choices, ranked by their cost.

use smart_default::SmartDefault;
use spider_gym_env::{Game, IllegalMove, Move};

use super::review::{ChoiceKind, ReviewError, ReviewedChoice, Reviewer};

/// Compares a game's choices with those of `neural`, as a [`Reviewer`] does.
#[derive(Clone, Copy, Debug, SmartDefault)]
#[non_exhaustive]
pub struct Autopsy {
    /// How many deals of the stock two plans are compared on, at least 2.
    #[default(400)]
    pub samples: usize,
    /// Seeds the samples.
    pub seed: u64,
}

/// What one choice gave up.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Regret {
    /// How many moves were played before the first in which `neural` differs.
    pub at: usize,
    /// The moves played from there, until a card was seen.
    pub played: Vec<Move>,
    /// Whether the game ended there without a win.
    pub gave_up: bool,
    /// What `neural` would have played.
    pub rival: Vec<Move>,
    /// The chances of winning after `played`, and after `rival`.
    pub chances: [f64; 2],
    /// The second less the first. It is negative where the player chose better.
    pub cost: f64,
    /// A 95% interval for the cost.
    pub interval: [f64; 2],
}

impl Autopsy {
    /// The choices in which `neural` has another plan, the costliest first. `gave_up` says that the
    /// game ended without a win, and was not just left unfinished.
    pub fn examine(
        &self,
        start: &Game,
        moves: &[Move],
        gave_up: bool,
    ) -> Result<Vec<Regret>, IllegalMove> {
        let reviewer = Reviewer { samples: self.samples, seed: self.seed, ..Reviewer::default() };
        let review = reviewer.review(start, moves, gave_up).map_err(|cause| match cause {
            ReviewError::Illegal(rule) => rule,
            ReviewError::Rival(fault) => unreachable!("`neural` failed: {fault}"),
        })?;
        let disputed = review.choices.into_iter().filter(|choice| !choice.rival.is_empty());
        let mut regrets: Vec<_> = disputed.map(regret).collect();
        regrets.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        Ok(regrets)
    }
}

fn regret(choice: ReviewedChoice) -> Regret {
    let ReviewedChoice { at, played, rival, chance, rival_chance, margin, kind, .. } = choice;
    let (cost, gave_up) = (rival_chance - chance, kind == ChoiceKind::GivingUp);
    let interval = [cost - margin, cost + margin].map(|bound| bound.clamp(-1.0, 1.0));
    Regret { at, played, gave_up, rival, chances: [chance, rival_chance], cost, interval }
}
