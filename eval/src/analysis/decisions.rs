//! Cuts a game into choices: the moves from one sight of a new card to the next.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use spider_gym_env::{Game, IllegalMove, Move, View};

/// A part of the game, by the stock that is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum GamePhase {
    /// Four or five deals are left.
    Opening,
    /// One to three are.
    Middlegame,
    /// The stock is gone.
    Endgame,
}

impl GamePhase {
    /// In the order of play.
    pub const ALL: [Self; 3] = [Self::Opening, Self::Middlegame, Self::Endgame];

    /// The phase that a view is in.
    pub fn of(view: &View) -> Self {
        match view.deals_left() {
            0 => Self::Endgame,
            1..=3 => Self::Middlegame,
            _ => Self::Opening,
        }
    }
}

pub struct Decision<'a> {
    /// How many moves were played before it.
    pub at: usize,
    pub view: View,
    pub played: &'a [Move],
    /// The view that its moves led to.
    pub came: View,
}

impl Decision<'_> {
    /// Only a game's last decision shows none.
    pub fn shows_card(&self) -> bool {
        self.came.unseen_count() < self.view.unseen_count()
    }

    /// The same for whatever is played here, so that rival plans meet the same cards.
    pub fn rng(&self, seed: u64) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(self.view.fingerprint());
        rng
    }
}

/// The last holds the moves after the last new card, which may be none.
pub fn decisions<'a>(start: &Game, moves: &'a [Move]) -> Result<Vec<Decision<'a>>, IllegalMove> {
    let (mut game, mut decisions, mut at, mut view) = (start.clone(), Vec::new(), 0, *start.view());
    for (end, &played) in (1..).zip(moves) {
        game.play(played)?;
        let came = *game.view();
        if came.unseen_count() < view.unseen_count() {
            decisions.push(Decision { at, view, played: &moves[at..end], came });
            (at, view) = (end, came);
        }
    }
    decisions.push(Decision { at, view, played: &moves[at..], came: *game.view() });
    Ok(decisions)
}
