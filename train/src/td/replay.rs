//! The replay buffer: the latest minibatches, each encoded once and fitted several times.

use std::collections::VecDeque;

use anyhow::Result;
use rand::Rng;
use rand::seq::{IndexedRandom, index};
use rayon::prelude::*;
use spider_gym_selfplay::{Row, Sample};

use super::loss::Part;

/// The draws that a restart may take to find a doubtful position.
const DRAWS: usize = 1000;

pub struct Minibatch {
    pub samples: Vec<Sample>,
    pub parts: Vec<Part>,
}

#[derive(Default)]
pub struct Replay {
    /// The oldest first.
    minibatches: VecDeque<Minibatch>,
    /// So many of the last have never been fitted.
    pub fresh: usize,
    /// So many of the last are in no checkpoint.
    pub unsaved: usize,
}

impl Replay {
    pub fn len(&self) -> usize {
        self.minibatches.len()
    }

    /// Old minibatches make way until `capacity` are left, but all the new ones stay.
    pub fn add(&mut self, minibatches: Vec<Minibatch>, capacity: usize) {
        self.fresh = minibatches.len();
        let kept = capacity.saturating_sub(self.fresh).min(self.len());
        self.minibatches
            .drain(..self.len() - kept)
            .collect::<Vec<_>>()
            .into_par_iter()
            .for_each(drop);
        self.minibatches.extend(minibatches);
        self.unsaved = (self.unsaved + self.fresh).min(self.len());
    }

    pub fn fresh(&self) -> impl Iterator<Item = &Minibatch> {
        self.minibatches.range(self.len() - self.fresh..)
    }

    /// As many as are fresh, drawn from them all.
    pub fn draw(&self, rng: &mut impl Rng) -> impl Iterator<Item = &Minibatch> {
        index::sample(rng, self.len(), self.fresh).into_iter().map(|at| &self.minibatches[at])
    }

    /// A plan to go on from, perhaps a rejected one. The more doubtful its result, the likelier a
    /// position is drawn. A restarted game has only later ones, so they also lean late.
    pub fn restart(&self, rng: &mut impl Rng) -> Option<Row> {
        (0..DRAWS).take_while(|_| self.len() > 0).find_map(|_| {
            let sample = self.minibatches[rng.random_range(0..self.len())].samples.choose(rng)?;
            let is_taken = rng.random::<f32>() < 4.0 * sample.expected * (1.0 - sample.expected);
            sample.plans.choose(rng).filter(|_| is_taken).map(|(row, _)| row.clone())
        })
    }

    /// The samples of each minibatch that is new since the last call.
    pub fn save(&mut self) -> Result<Vec<Vec<u8>>> {
        let unsaved = self.len() - std::mem::take(&mut self.unsaved);
        self.minibatches.par_iter().skip(unsaved).map(|own| pack(&own.samples)).collect()
    }
}

/// A minibatch as it is stored.
pub fn pack(samples: &[Sample]) -> Result<Vec<u8>> {
    Ok(zstd::bulk::compress(&rmp_serde::to_vec(samples)?, zstd::DEFAULT_COMPRESSION_LEVEL)?)
}

pub fn unpack(bytes: &[u8]) -> Result<Vec<Sample>> {
    Ok(rmp_serde::from_slice(&zstd::decode_all(bytes)?)?)
}
