//! Plays games to learn from. It needs no libtorch, so any machine can do it.
//!
//! [`play_shard`] makes the samples that `train` fits a value net to, and [`Tuner`] fits the
//! hand-made evaluation. Both change with the bots, so this crate promises no stable interface.

mod trajectory;
mod tuner;

use rayon::prelude::*;
use spider_gym_agents::unstable::{SparseFeatures, ValueNet};
use spider_gym_env::{Dealing, Suits};
use trajectory::Trajectory;
pub use tuner::Tuner;

/// How a net plays its training games.
#[derive(Clone, Copy, Debug)]
pub struct SelfPlayConfig {
    /// The mode.
    pub suits: Suits,
    /// The dealing rule.
    pub dealing: Dealing,
    /// Scales the work of the planner.
    pub effort: f64,
    /// TD(λ): how far a position is judged by the game's result, and not by the next position.
    pub lambda: f64,
    /// The share of open choices at which rival candidates are compared by paired rollouts.
    pub paired_rollouts: f64,
    /// The most candidates in such a comparison.
    pub rivals: usize,
    /// The cards that those rollouts turn before the net judges the rest.
    pub lookahead: usize,
}

/// A training sample: one candidate, or rivals from one position that met the same luck.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The net's inputs for each candidate.
    pub features: Vec<SparseFeatures>,
    /// For each, the chance of winning that it led to.
    pub targets: Vec<f32>,
    /// The chance that the net gave the best of them.
    pub expected: f32,
    /// How far luck usually moves such a target, or such rivals' targets apart, in log-odds.
    pub noise: f32,
}

/// What some games showed.
#[derive(Clone, Debug)]
pub struct Shard {
    /// What to learn from, game after game.
    pub samples: Vec<Sample>,
    /// The games won. One that was stopped as all but decided counts by the net's estimate.
    pub wins: f64,
    /// The moves played, those of rollouts included.
    pub moves: u64,
}

/// Plays a training deal for each seed, on rayon's threads. The shard depends on nothing but the
/// arguments.
pub fn play_shard(net: &ValueNet, config: &SelfPlayConfig, seeds: &[u64]) -> Shard {
    let games: Vec<_> = seeds.par_iter().map(|&seed| Trajectory::play(net, config, seed)).collect();
    Shard {
        wins: games.iter().map(|game| game.result).sum(),
        moves: games.iter().map(|game| game.moves).sum(),
        samples: games.into_iter().flat_map(|game| game.samples).collect(),
    }
}
