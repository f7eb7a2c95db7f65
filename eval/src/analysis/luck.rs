//! Luck: at each new card, the value of the view that came less the mean of those that could have.
//!
//! Both are found in the same way and from views alone, so an honest player's luck is 0 on average,
//! however poor the judge.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use spider_gym_env::{DealId, Game, IllegalMove, Layout, Move, View};

use super::decisions::{Decision, decisions};
use super::forecast::{Forecast, SAMPLES};
use super::judge::{Judge, Valuer};
use spider_gym_agents::planner::view_after_moves;

/// The winning chance that the cards gave a player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, derive_more::Add)]
#[non_exhaustive]
pub struct Luck {
    /// It is positive where the cards were better than usual.
    #[serde(rename = "luck")]
    pub total: f64,
    /// How far chance alone would spread it.
    #[serde(alias = "luck_variance")]
    pub variance: f64,
}

impl Luck {
    /// Luck that was found before.
    pub fn new(total: f64, variance: f64) -> Self {
        Self { total, variance }
    }
}

impl Judge {
    /// The luck of a whole game, that of its starting position included.
    pub fn luck(&self, start: &Game, moves: &[Move]) -> Result<Luck, IllegalMove> {
        let mut valuer = self.valuer(start.view().suits());
        let first = valuer.starting_luck(start.view());
        let luck = |sum, decision: &Decision<'_>| sum + valuer.luck_after(decision);
        Ok(decisions(start, moves)?.iter().fold(first, luck))
    }
}

impl Valuer {
    /// A position from the middle of a game was not dealt by chance, and has none.
    pub fn starting_luck(&mut self, start: &View) -> Luck {
        let Some(layout) = Layout::of(start) else { return Luck::default() };
        let (suits, dealing) = (start.suits(), start.dealing());
        let mut rng = ChaCha8Rng::seed_from_u64(start.fingerprint());
        let dealt =
            |_| *Game::laid_out(DealId::for_training(&mut rng), suits, dealing, layout).view();
        let forecast = self.sampled((0..SAMPLES).map(dealt).collect());
        self.luck(&forecast, start)
    }

    /// That of the cards which a decision brought to light.
    pub fn luck_after(&mut self, decision: &Decision<'_>) -> Luck {
        let Some((&last, before)) = decision.played.split_last().filter(|_| decision.shows_card())
        else {
            return Luck::default();
        };
        let view = view_after_moves(&decision.view, before);
        let forecast = self.forecast(&view, last, SAMPLES, &mut decision.rng(0));
        self.luck(&forecast, &decision.came)
    }

    fn luck(&mut self, forecast: &Forecast, came: &View) -> Luck {
        if forecast.is_decided {
            return Luck::default();
        }
        let luck = self.value(came) - forecast.mean;
        // With this blend, by Delyon's inequality, even a rare great stroke of luck leaves the sum
        // with tails like a normal one's.
        Luck::new(luck, (luck * luck + 2.0 * forecast.variance) / 3.0)
    }
}
