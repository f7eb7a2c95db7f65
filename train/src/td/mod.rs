//! Temporal-difference learning of a value net, from the games of the search that it guides.
//!
//! Each game depends only on its seed, and gradients are summed in order, so the result doesn't
//! depend on the threads.

mod bags;
mod bench;
mod cluster;
mod growth;
mod learner;
mod loss;
mod net;
mod probe;
mod replay;

use std::path::Path;

use anyhow::{Context, Result};
pub use bench::bench;
pub use cluster::Cluster;
use learner::Learner;
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use replay::Replay;
use serde::{Deserialize, Serialize};
use spider_gym_agents::hand_made::Weights;
use spider_gym_agents::value::net::ValueNet;
use spider_gym_agents::{Bot, read_weights};
use spider_gym_env::{Settings, Suits};
use spider_gym_io::command::warn;
use spider_gym_selfplay::{SelfPlayConfig, Shard, Start, Task};
use tch::Device;

use crate::algorithm::{Algorithm, Schedule, State, Update};
use crate::config::{Config, SHIPPED, TdConfig};

pub struct Td {
    config: TdConfig,
    env: Settings,
    validation_effort: f64,
    learner: Learner,
    replay: Replay,
    rng: ChaCha8Rng,
    /// Where the games are played, if not on this process's threads.
    cluster: Option<Cluster>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    adam_steps: u64,
    rng: ChaCha8Rng,
}

/// The net in a weights file or a run's folder, or the mode's shipped one.
pub fn read_net(path: &Path, suits: Suits) -> Result<ValueNet> {
    Ok(match path == Path::new(SHIPPED) {
        true => ValueNet::shipped(suits).clone(),
        false => read_weights(path, ValueNet::from_bytes)?,
    })
}

impl Td {
    pub fn new(config: &Config, device: Device, cluster: Option<Cluster>) -> Self {
        let TdConfig { averaging, paired_rollouts, rivals, rival_weight, .. } = config.td;
        if averaging.0 * paired_rollouts.0 * rival_weight.0 == 0.0 || rivals.0 == 1 {
            warn("with these `td` settings, the saved net will not learn to rank plans");
        }
        let mut rng = ChaCha8Rng::seed_from_u64(config.seed);
        Self {
            config: config.td.clone(),
            env: config.env,
            validation_effort: config.validation.effort.0,
            learner: Learner::new(net::initial_parameters(&config.td.net, &mut rng), device),
            replay: Replay::default(),
            rng,
            cluster,
        }
    }

    fn player(&self, suits: Suits) -> Result<ValueNet> {
        Ok(ValueNet::new(Weights::shipped(suits), &self.config.net, self.learner.average.clone())?)
    }

    fn task(&mut self, suits: Suits) -> Task {
        let config = &self.config;
        let wanted = (config.restarts.0 * config.games.0 as f64).round() as usize;
        let mut restarts = self.replay.restarts(wanted, &mut self.rng);
        let start = |_| Start { seed: self.rng.next_u64(), after: restarts.pop() };
        Task {
            starts: (0..config.games.0).map(start).collect(),
            config: SelfPlayConfig {
                suits,
                dealing: self.env.dealing,
                effort: config.effort.0,
                perturbations: config.perturbations.into(),
                local_search: config.local_search.into(),
                lambda: config.lambda.0,
                open_variance: config.open_variance.0,
                paired_rollouts: config.paired_rollouts.0,
                rivals: config.rivals.get(),
                lookahead: config.lookahead.get(),
                determinizations: config.determinizations.get(),
            },
        }
    }
}

fn play(cluster: &mut Option<Cluster>, task: &Task, net: &ValueNet) -> Result<Shard> {
    match cluster {
        Some(cluster) => cluster.play(task, net),
        None => Ok(task.play(net)?),
    }
}

impl Algorithm for Td {
    fn credit(&self) -> &'static str {
        "The net learned to judge plans. The search that finds them, the features that the net sees \
         and the evaluation that it corrects are hand-made."
    }

    fn start_from(&mut self, path: &Path) -> Result<()> {
        let first = read_net(path, self.env.suits)?;
        growth::grow(&first, &self.config.net, &mut self.learner.parameters)?;
        self.learner.average = self.learner.parameters.clone();
        Ok(())
    }

    /// It fits the last update's games while it plays the next, so the weights that play always lag
    /// by one update.
    fn update(&mut self, schedule: &Schedule) -> Result<Update> {
        let (player, mut steps) = (self.player(schedule.suits)?, 0);
        if self.replay.len() == 0 {
            let task = self.task(schedule.suits);
            let first = play(&mut self.cluster, &task, &player)?;
            self.replay.add(first.samples, 0);
            steps += first.moves;
        }

        let task = self.task(schedule.suits);
        let Self { config, learner, replay, rng, cluster, .. } = self;
        let rate = schedule.blend(config.learning_rate.0, config.final_learning_rate.0);
        let fit = || {
            let encoder = player.value_function();
            // Only these are new to the net, so only their losses are fair.
            let losses = learner.fit(&replay.fresh(rng), &encoder, config, rate as f32)?;
            for _ in 1..config.epochs.0 {
                learner.fit(&replay.draw(rng), &encoder, config, rate as f32)?;
            }
            anyhow::Ok(losses)
        };
        let (shard, losses) = rayon::join(|| play(cluster, &task, &player), fit);
        let (Shard { samples, results, moves }, mut scalars) = (shard?, losses?.scalars().to_vec());
        replay.add(samples, config.replay as usize);

        if !results.is_empty() {
            scalars.push(("games/win_rate", results.iter().sum::<f64>() / results.len() as f64));
        }
        scalars.push(("schedule/learning_rate", rate));
        Ok(Update { steps: steps + moves, scalars })
    }

    fn export(&self) -> Result<Vec<u8>> {
        Ok(self.player(self.env.suits)?.to_bytes())
    }

    fn bot(&self, weights: &[u8]) -> Result<Bot> {
        Ok(ValueNet::from_bytes(weights)?.bot(self.validation_effort))
    }

    fn save(&self) -> Result<State> {
        let Learner { parameters, average, adam, .. } = &self.learner;
        let tensors = [("parameters", parameters), ("average", average)];
        let rest = Saved { adam_steps: adam.steps, rng: self.rng.clone() };
        let state = State::new(tensors.into_iter().chain(adam.tensors()), rest)?;
        Ok(State { replay: rmp_serde::to_vec(&self.replay)?, ..state })
    }

    fn restore(&mut self, mut state: State) -> Result<()> {
        let Learner { parameters, average, adam, .. } = &mut self.learner;
        *parameters = state.take_tensor("parameters", parameters.len())?;
        *average = state.take_tensor("average", average.len())?;
        adam.restore(&mut state)?;
        if !state.replay.is_empty() {
            self.replay =
                rmp_serde::from_slice(&state.replay).context("its replay buffer is damaged")?;
        }
        let Saved { adam_steps, rng } = serde_json::from_value(state.rest)?;
        (adam.steps, self.rng) = (adam_steps, rng);
        Ok(())
    }
}
