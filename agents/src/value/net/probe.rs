//! The net's evaluations in some games, for timing them and for holding them against `tch`'s.

use std::time::{Duration, Instant};

use spider_gym_env::{DealId, Dealing, Game, Suits};

use super::ValueNet;
use super::encoder::SparseFeatures;
use crate::search::lookahead::{Choices, Critic};

/// What a net runs on. The results are the same.
#[derive(Clone, Copy)]
pub enum Instructions {
    /// The widest vectors that this processor has.
    Best,
    /// Only those that every processor of its family has.
    Portable,
}

/// Some evaluations.
#[derive(Default)]
pub struct Probe {
    /// The ways that were judged.
    pub features: Vec<SparseFeatures>,
    /// The value and the advantage of each.
    pub outputs: Vec<[f64; 2]>,
    /// For all that goes into those: finding the inputs, summing the columns, and the layers.
    pub time: Duration,
}

impl ValueNet {
    /// Plays validation deals as rollouts are played.
    pub fn probe(&self, suits: Suits, games: u64, instructions: Instructions) -> Probe {
        let mut critic = Critic::quick(self, 1.0);
        if let Instructions::Portable = instructions {
            critic.arch = pulp::Arch::Scalar;
        }
        let mut probe = Probe::default();
        for number in DealId::VALIDATION.take(games as usize) {
            let mut game = Game::new(DealId::Own(number), suits, Dealing::Strict);
            loop {
                let (view, lines) = (*game.view(), critic.lines(game.view(), &[]));
                let began = Instant::now();
                let estimates = critic.judge(&view, &lines);
                probe.time += began.elapsed();
                let all: Vec<_> = (0..lines.len()).collect();
                probe.features.extend(critic.features(&view, &lines, &all));
                probe
                    .outputs
                    .extend(estimates.iter().map(|estimate| [estimate.value, estimate.advantage]));
                let Some(choices) = Choices::rank(lines, estimates) else { break };
                for planned in choices.lines[0].plan(&view) {
                    game.play(planned).expect("plans are legal");
                }
            }
        }
        probe
    }
}
