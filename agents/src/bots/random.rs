//! `random`: the baseline with no judgement.

use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;
use spider_gym_env::View;

use crate::{Agent, Choice};

/// Plays each legal move with equal chance.
pub struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }
}

impl Agent for Random {
    fn choose(&mut self, view: &View) -> Choice {
        view.legal_moves().choose(&mut self.0).into()
    }
}
