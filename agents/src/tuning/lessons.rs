//! Plays a training deal, and gathers evidence about the weights on the way.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spider_gym_env::{DealId, Dealing, Game, Move, Status, Suits, View};

use super::regression::Example;
use super::trial::{Part, Trial};
use crate::hand_made::{FeatureCounts, Phase, Tapered, Weights, log_odds};
use crate::planner::Planner;

#[derive(Default)]
pub struct Lessons {
    pub won: bool,
    /// For the leaf.
    pub examples: Vec<Example>,
    /// For the other weights.
    pub trials: Vec<Trial>,
}

impl Lessons {
    /// `lambda` is how far an leaf is judged by the game's result, and not by the next leaf.
    pub fn learn(
        planner: &mut Planner,
        suits: Suits,
        spreads: &Weights,
        lambda: f64,
        seed: u64,
    ) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut game = Game::new(DealId::for_training(&mut rng), suits, Dealing::Strict);
        let (mut lessons, mut dealt_on) = (Self::default(), Vec::new());
        let mut try_out = |planner: &mut Planner, part: Part, view: &View, chance: f64| {
            for _ in 0..part.trials() {
                // Little is learned where the game is as good as decided.
                if rng.random::<f64>() < 8.0 * chance * (1.0 - chance) {
                    lessons.trials.push(Trial::run(planner, part, view, spreads, &mut rng));
                }
            }
        };

        let mut chance = 0.5;
        try_out(planner, Part::Play, game.view(), chance);
        while let Some(plan) = planner.plan(game.view()) {
            if planner.phase() == Phase::Deal {
                try_out(planner, Part::Deal, game.view(), chance);
            }
            for planned in plan {
                let before = *game.view();
                game.play(planned).expect("plans are legal");
                if planned == Move::Deal {
                    dealt_on.push(before);
                    chance = planner.leaf(&before);
                    let part =
                        if game.view().deals_left() > 0 { Part::Play } else { Part::Endgame };
                    try_out(planner, part, game.view(), chance);
                }
            }
        }

        lessons.won = game.view().status() == Status::Won;
        let mut later = f64::from(u8::from(lessons.won));
        for view in dealt_on.iter().rev() {
            lessons.examples.push(Example { amounts: amounts(view), chance: later });
            later = lambda * later + (1.0 - lambda) * planner.leaf(view);
        }
        lessons
    }
}

/// The log-odds that one unit of each of the leaf's weights adds, where that is not 0.
fn amounts(view: &View) -> Vec<(usize, f64)> {
    let FeatureCounts(features) = FeatureCounts::of(view);
    let shares = [1.0, f64::from(Tapered::lateness(view.deals_left())) / 2.0];
    let amounts = shares.iter().flat_map(|share| features.map(|amount| share * log_odds(amount)));
    amounts.enumerate().filter(|&(_, amount)| amount != 0.0).collect()
}
