//! Temporal-difference learning of a value net, from the games of the search that it guides.
//!
//! Each game depends only on its seed, and gradients are summed in order, so the result doesn't
//! depend on the threads.

mod bags;
mod bench;
mod loss;
mod net;
mod probe;

use std::path::Path;

use anyhow::Result;
pub use bench::bench;
use loss::Losses;
use net::Net;
use rand::seq::SliceRandom;
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use spider_gym_agents::Bot;
use spider_gym_agents::unstable::{ValueNet, Weights, read_weights};
use spider_gym_cli::warn;
use spider_gym_env::Settings;
use spider_gym_selfplay::{Sample, SelfPlayConfig, play_shard};
use tch::Device;

use crate::adam::{self, Adam};
use crate::algorithm::{Algorithm, Schedule, State, Update};
use crate::config::{Config, SHIPPED, TdConfig};

pub struct Td {
    config: TdConfig,
    env: Settings,
    validation_effort: f64,
    device: Device,
    parameters: Vec<f32>,
    /// A running mean of `parameters`. It plays, since the search seeks out any noise in a net.
    average: Vec<f32>,
    adam: Adam,
    rng: ChaCha8Rng,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    adam_steps: u64,
    rng: ChaCha8Rng,
}

impl Td {
    pub fn new(config: &Config, device: Device) -> Self {
        let TdConfig { averaging, paired_rollouts, rivals, rival_weight, .. } = config.td;
        if averaging.0 * paired_rollouts.0 * rival_weight.0 == 0.0 || rivals.0 == 1 {
            warn("with these `td` settings, the saved net will not learn to rank plans");
        }
        let mut rng = ChaCha8Rng::seed_from_u64(config.seed);
        let parameters = net::initial_parameters(&mut rng);
        Self {
            config: config.td,
            env: config.env,
            validation_effort: config.validation.effort.0,
            device,
            adam: Adam::new(parameters.len()),
            average: parameters.clone(),
            parameters,
            rng,
        }
    }

    fn step(&mut self, batch: &[&Sample], rate: f32) -> Result<Losses> {
        let Self { config, device, .. } = *self;
        let slope = |part: &[&Sample]| {
            loss::gradient(&Net::new(&self.parameters, device), part, config.rival_weight.0, device)
        };
        let parts = batch.par_chunks(batch.len().div_ceil(config.workers.get()));
        let (gradients, losses): (Vec<_>, Vec<_>) =
            parts.map(slope).collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let (gradient, _) = adam::total(&gradients, config.batch.get())?;
        self.adam.step(&mut self.parameters, &gradient, rate);
        let (decay, averaging) = (rate * config.weight_decay.0 as f32, config.averaging.0 as f32);
        for (parameter, average) in self.parameters.iter_mut().zip(&mut self.average) {
            *parameter -= decay * *parameter;
            *average += averaging * (*parameter - *average);
        }
        Ok(losses.into_iter().sum())
    }
}

impl Algorithm for Td {
    fn credit(&self) -> &'static str {
        "The net learned to judge plans. The search that finds them, the features that the net sees \
         and the evaluation that it corrects are hand-made."
    }

    fn start_from(&mut self, path: &Path) -> Result<()> {
        self.parameters = match path == Path::new(SHIPPED) {
            true => ValueNet::shipped(self.env.suits).parameters(),
            false => read_weights(path, ValueNet::from_bytes)?.parameters(),
        };
        self.average = self.parameters.clone();
        Ok(())
    }

    fn update(&mut self, schedule: &Schedule) -> Result<Update> {
        let config = self.config;
        let self_play = SelfPlayConfig {
            suits: schedule.suits,
            dealing: self.env.dealing,
            effort: config.effort.0,
            lambda: config.lambda.0,
            paired_rollouts: config.paired_rollouts.0,
            rivals: config.rivals.get(),
            lookahead: config.lookahead.get(),
        };
        let player = net::export(Weights::shipped(schedule.suits), &self.average)?;
        let seeds: Vec<_> = (0..config.games.0).map(|_| self.rng.next_u64()).collect();
        let shard = play_shard(&player, &self_play, &seeds);

        let rate = schedule.blend(config.learning_rate.0, config.final_learning_rate.0);
        let mut samples: Vec<_> = shard.samples.iter().collect();
        let mut epochs = Vec::new();
        for _ in 0..config.epochs.0 {
            samples.shuffle(&mut self.rng);
            let steps =
                samples.chunks(config.batch.get()).map(|batch| self.step(batch, rate as f32));
            epochs.push(steps.sum::<Result<Losses>>()?);
        }

        // Only in the first epoch are the samples new to the net.
        let mut scalars = epochs[0].scalars().to_vec();
        scalars.push(("games/win_rate", shard.wins / seeds.len() as f64));
        scalars.push(("schedule/learning_rate", rate));
        Ok(Update { steps: shard.moves, scalars })
    }

    fn export(&self) -> Result<(Bot, Vec<u8>)> {
        let net = net::export(Weights::shipped(self.env.suits), &self.average)?;
        let bytes = net.to_bytes();
        Ok((net.bot(self.validation_effort), bytes))
    }

    fn save(&self) -> Result<State> {
        let tensors = [("parameters", &self.parameters), ("average", &self.average)];
        let rest = Saved { adam_steps: self.adam.steps, rng: self.rng.clone() };
        State::new(tensors.into_iter().chain(self.adam.tensors()), rest)
    }

    fn restore(&mut self, mut state: State) -> Result<()> {
        let length = self.parameters.len();
        self.parameters = state.take_tensor("parameters", length)?;
        self.average = state.take_tensor("average", length)?;
        self.adam.restore(&mut state)?;
        let Saved { adam_steps, rng } = serde_json::from_value(state.rest)?;
        (self.adam.steps, self.rng) = (adam_steps, rng);
        Ok(())
    }
}
