//! Tunes the weights of `heuristic` and `search`, on training deals.
//!
//! The leaf value is fitted to the games by TD(λ). The other weights follow SPSA, whose perturbations last
//! for only a deal or two and are judged by the leaf value, which leaves them far less to luck.

mod checkpoint;
mod game;
mod regression;
mod spsa;

use game::Evidence;
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use regression::Regression;
use spider_gym_agents::hand_made::{Flat, Tapered, Weights};
use spider_gym_env::Suits;
use spsa::Perturbation;

/// At first, a perturbation with a typical gain moves the weights by this share of its nudge.
const RATE: f64 = 0.003;
/// λ falls from 1 to this while the leaf value becomes worth trusting.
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
        let spreads = spreads();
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
        let gather =
            |&seed: &u64| Evidence::gather(&weights, self.suits, &self.spreads, lambda, seed);
        let evidence: Vec<_> = seeds.par_iter().map(gather).collect();

        self.climb(&evidence.iter().flat_map(|game| &game.perturbations).collect::<Vec<_>>());
        for sample in evidence.iter().flat_map(|game| &game.samples) {
            self.leaf.add(sample);
        }
        // It remembers about the last third of the rounds.
        self.leaf.step(1.0 - 3.0 / (f64::from(self.played) + 6.0));
        self.played += 1;
        evidence.iter().filter(|game| game.won).count()
    }

    /// How many rounds it has played.
    pub fn rounds_played(&self) -> u32 {
        self.played
    }

    /// The weights so far.
    pub fn weights(&self) -> Weights {
        let whole = |weight: &f64| weight.round() as i16;
        Weights {
            leaf: Tapered::from_numbers(&mut self.leaf.weights.iter().map(whole)),
            ..Weights::from_numbers(&mut self.weights.iter().map(whole))
        }
    }

    fn climb(&mut self, perturbations: &[&Perturbation]) {
        let rate = RATE * (1.0 - f64::from(self.played) / f64::from(self.rounds)).max(0.0);
        let mut perturbations = perturbations.to_vec();
        perturbations.sort_by_key(|perturbation| perturbation.kind);
        for alike in perturbations.chunk_by(|a, b| a.kind == b.kind) {
            let squares: f64 =
                alike.iter().map(|perturbation| perturbation.gain * perturbation.gain).sum();
            let typical = (squares / alike.len() as f64).sqrt();
            for perturbation in alike.iter().filter(|perturbation| perturbation.gain != 0.0) {
                for (weight, nudge) in self.weights.iter_mut().zip(perturbation.nudge.numbers()) {
                    *weight += rate * perturbation.gain / typical * f64::from(nudge);
                }
            }
        }
    }
}

/// How far each weight is nudged, or may be expected to move.
fn spreads() -> Weights {
    include_str!("spreads.toml").parse().expect("the built-in spreads are tested")
}

#[cfg(test)]
mod tests {
    use spider_gym_env::{DealId, Dealing, Game};

    use super::*;

    #[test]
    fn perturbations_find_that_links_in_suit_are_good() {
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
    fn the_leaf_value_learns_that_one_suit_is_easier_than_four() {
        let hope = |suits| {
            let mut tuner = Tuner::new(suits, &Weights::untuned(), 3, 0);
            tuner.spreads = Weights { leaf: tuner.spreads.leaf, ..Weights::default() };
            (0..3).for_each(|_| _ = tuner.round(40));
            let game = Game::new(DealId::Own(1_000_000), Suits::Two, Dealing::Strict);
            tuner.weights().leaf_value(game.view())
        };
        assert!(hope(Suits::One) > hope(Suits::Four) + 0.2);
    }
}
