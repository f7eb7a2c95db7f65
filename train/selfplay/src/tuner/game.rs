//! Plays a training deal, and gathers evidence about the weights on the way.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spider_gym_agents::hand_made::{FeatureCounts, Phase, Tapered, Weights, log_odds};
use spider_gym_agents::planner::{Patience, Planner};
use spider_gym_env::{DealId, Dealing, Game, Move, Status, Suits, View};

use super::regression::Sample;
use super::spsa::{Part, Perturbation};

#[derive(Default)]
pub struct Evidence {
    pub won: bool,
    /// For the leaf value.
    pub samples: Vec<Sample>,
    /// For the other weights.
    pub perturbations: Vec<Perturbation>,
}

impl Evidence {
    /// `lambda` is how far a leaf value is judged by the game's result, and not by the next leaf value.
    pub fn gather(
        weights: &Weights,
        suits: Suits,
        spreads: &Weights,
        lambda: f64,
        seed: u64,
    ) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut game = Game::new(DealId::for_training(&mut rng), suits, Dealing::Strict);
        let (mut evidence, mut dealt_on) = (Self::default(), Vec::new());
        let mut try_out = |part: Part, view: &View, chance: f64| {
            for _ in 0..part.perturbations() {
                // Little is learned where the game is as good as decided.
                if rng.random::<f64>() < 8.0 * chance * (1.0 - chance) {
                    evidence
                        .perturbations
                        .push(Perturbation::run(weights, part, view, spreads, &mut rng));
                }
            }
        };

        let (mut planner, mut chance) = (Planner::new(*weights), 0.5);
        try_out(Part::Play, game.view(), chance);
        while let Some(plan) = planner.plan(game.view(), Patience::QUICK) {
            if planner.phase() == Phase::Deal {
                try_out(Part::Deal, game.view(), chance);
            }
            for planned in plan {
                let before = *game.view();
                game.play(planned).expect("plans are legal");
                if planned == Move::Deal {
                    dealt_on.push(before);
                    chance = weights.leaf_value(&before);
                    let part =
                        if game.view().deals_left() > 0 { Part::Play } else { Part::Endgame };
                    try_out(part, game.view(), chance);
                }
            }
        }

        evidence.won = game.view().status() == Status::Won;
        let mut later = f64::from(u8::from(evidence.won));
        for view in dealt_on.iter().rev() {
            evidence.samples.push(Sample { amounts: amounts(view), chance: later });
            later = lambda * later + (1.0 - lambda) * weights.leaf_value(view);
        }
        evidence
    }
}

/// The log-odds that one unit of each of the leaf value's weights adds, where that is not 0.
fn amounts(view: &View) -> Vec<(usize, f64)> {
    let FeatureCounts(features) = FeatureCounts::of(view);
    let shares = [1.0, f64::from(Tapered::lateness(view.deals_left())) / 2.0];
    let amounts = shares.iter().flat_map(|share| features.map(|amount| share * log_odds(amount)));
    amounts.enumerate().filter(|&(_, amount)| amount != 0.0).collect()
}
