//! Tunes the weights of `heuristic` and `search`, on training deals.
//!
//! The leaf is fitted to the games by TD(λ). The other weights follow SPSA, whose trials last
//! for only a deal or two and are judged by the leaf, which leaves them far less to luck.

mod lessons;
mod regression;
mod trial;

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use spider_gym_env::Suits;

use crate::hand_made::{Flat, Tapered, Weights};
use crate::planner::{Patience, Planner};
use lessons::Lessons;
use regression::Regression;
use trial::Trial;

/// At first, a trial with a typical gain moves the weights by this share of its nudge.
const RATE: f64 = 0.003;
/// λ falls from 1 to this while the leaf becomes worth trusting.
const LAMBDA: f64 = 0.4;
const LAMBDA_FALL: f64 = 0.05;

/// Improves weights round by round, on rayon's threads. They come out the same on any machine.
pub struct Tuner {
    suits: Suits,
    rng: ChaCha8Rng,
    played: u32,
    rounds: u32,
    spreads: Weights,
    weights: Vec<f64>,
    leaf: Regression,
}

impl Tuner {
    /// A tuner that goes on from `start`, in steps that shrink to nothing over `rounds`.
    pub fn new(suits: Suits, start: &Weights, rounds: u32, seed: u64) -> Self {
        let spreads = Weights::built_in(include_str!("../../weights/spreads.toml"));
        let prior = start.leaf.numbers().zip(spreads.leaf.numbers());
        Self {
            suits,
            rng: ChaCha8Rng::seed_from_u64(seed),
            played: 0,
            rounds,
            spreads,
            weights: start.numbers().map(f64::from).collect(),
            leaf: Regression::new(prior.map(|(mean, spread)| (mean.into(), spread.into()))),
        }
    }

    /// Plays so many games and learns from them. Returns how many it won, at a low effort.
    pub fn round(&mut self, games: usize) -> usize {
        let (weights, seeds) = (self.weights(), (0..games).map(|_| self.rng.next_u64()));
        let seeds: Vec<_> = seeds.collect();
        let lambda = (1.0 - LAMBDA_FALL * f64::from(self.played)).max(LAMBDA);
        let learn = |planner: &mut Planner, &seed: &u64| {
            Lessons::learn(planner, self.suits, &self.spreads, lambda, seed)
        };
        let lessons: Vec<_> =
            seeds.par_iter().map_init(|| Planner::new(weights, Patience::QUICK), learn).collect();

        self.climb(&lessons.iter().flat_map(|lessons| &lessons.trials).collect::<Vec<_>>());
        for example in lessons.iter().flat_map(|lessons| &lessons.examples) {
            self.leaf.add(example);
        }
        // It remembers about the last third of the rounds.
        self.leaf.step(1.0 - 3.0 / (f64::from(self.played) + 6.0));
        self.played += 1;
        lessons.iter().filter(|lessons| lessons.won).count()
    }

    /// The weights so far.
    pub fn weights(&self) -> Weights {
        let whole = |weight: &f64| weight.round() as i16;
        Weights {
            leaf: Tapered::from_numbers(&mut self.leaf.weights.iter().map(whole)),
            ..Weights::from_numbers(&mut self.weights.iter().map(whole))
        }
    }

    fn climb(&mut self, trials: &[&Trial]) {
        let rate = RATE * (1.0 - f64::from(self.played) / f64::from(self.rounds)).max(0.0);
        let mut trials = trials.to_vec();
        trials.sort_by_key(|trial| trial.kind);
        for alike in trials.chunk_by(|a, b| a.kind == b.kind) {
            let squares: f64 = alike.iter().map(|trial| trial.gain * trial.gain).sum();
            let typical = (squares / alike.len() as f64).sqrt();
            for trial in alike.iter().filter(|trial| trial.gain != 0.0) {
                for (weight, nudge) in self.weights.iter_mut().zip(trial.nudge.numbers()) {
                    *weight += rate * trial.gain / typical * f64::from(nudge);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use spider_gym_env::{DealId, Dealing, Game};

    use super::*;

    #[test]
    fn trials_find_that_links_in_suit_are_good() {
        let mut start = Weights::untuned();
        start.play.middle.suited_link = 0;
        start.endgame.suited_link = 0;
        let mut tuner = Tuner::new(Suits::Two, &start, 1, 0);
        tuner.spreads = Weights::default();
        tuner.spreads.play.middle.suited_link = 100;
        tuner.spreads.endgame.suited_link = 100;
        tuner.round(100);
        let Weights { play, endgame, deal, .. } = tuner.weights();
        assert!(play.middle.suited_link > 30 && endgame.suited_link > 0, "{}", tuner.weights());
        assert_eq!((play.middle.empty, deal), (start.play.middle.empty, start.deal));
    }

    #[test]
    fn the_outlook_learns_that_one_suit_is_easier_than_four() {
        let hope = |suits| {
            let mut tuner = Tuner::new(suits, &Weights::untuned(), 3, 0);
            tuner.spreads = Weights { leaf: tuner.spreads.leaf, ..Weights::default() };
            (0..3).for_each(|_| _ = tuner.round(40));
            let game = Game::new(DealId::Own(1_000_000), Suits::Two, Dealing::Strict);
            Planner::new(tuner.weights(), Patience::QUICK).leaf(game.view())
        };
        assert!(hope(Suits::One) > hope(Suits::Four) + 0.2);
    }
}
