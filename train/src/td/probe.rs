//! The net's evaluations in some games, for timing them and for holding them against those of training.

use std::sync::Arc;
use std::time::{Duration, Instant};

use spider_gym_agents::planner::{Breadth, Limits, Patience, Planner};
use spider_gym_agents::search::JudgedPlan;
use spider_gym_agents::value::net::ValueNet;
use spider_gym_agents::value::ranking;
use spider_gym_agents::{NetValue, SparseFeatures};
use spider_gym_env::{DealId, Dealing, Game, Suits};

/// Some evaluations.
#[derive(Default)]
pub struct Probe {
    /// The candidates that were judged.
    pub features: Vec<SparseFeatures>,
    /// The value and the advantage of each.
    pub outputs: Vec<[f64; 2]>,
    /// For all that goes into those: finding the inputs, summing the columns, and the layers.
    pub time: Duration,
}

impl Probe {
    /// Plays validation deals with a net, as training games are played.
    pub fn of(
        net: &ValueNet,
        suits: Suits,
        games: usize,
        choose: fn(NetValue) -> NetValue,
    ) -> Self {
        let mut probe = Self::default();
        let (mut planner, mut value) =
            (Arc::new(Planner::new(net.guide(suits))), choose(net.value_function()));
        let limits = Limits { patience: Patience::QUICK, breadth: Breadth::QUICK };
        for number in DealId::VALIDATION.take(games) {
            let mut game = Game::new(DealId::Own(number), suits, Dealing::Strict);
            loop {
                let view = *game.view();
                let (position, began) = ([planner.candidates(&view, limits, &[])], Instant::now());
                let (estimates, [candidates]) = (value.estimates(&position), position);
                probe.time += began.elapsed();
                probe
                    .features
                    .extend((0..candidates.len()).map(|at| value.features(&candidates, at)));
                probe
                    .outputs
                    .extend(estimates.iter().map(|estimate| [estimate.value, estimate.advantage]));
                let Some(&best) = ranking(&estimates).first() else { break };
                for planned in JudgedPlan::new(&candidates, best, estimates[best]).moves {
                    game.play(planned).expect("plans are legal");
                }
            }
        }
        probe
    }
}
