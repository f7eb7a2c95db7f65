//! Proximal policy optimisation, with action masks.
//!
//! Each worker plays its own games and finds the gradient on its own share of a minibatch. The
//! gradients are summed in order, so the result doesn't depend on the threads.

mod advantage;
mod demonstrations;
mod loss;
mod net;
mod worker;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use demonstrations::Demonstrations;
use loss::Losses;
use net::Layout;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use spider_gym_agents::policy::Policy;
use spider_gym_agents::{Bot, read_weights};
use spider_gym_env::Settings;
use tch::Device;
use worker::{Worker, episode_scalars};

use crate::adam::{self, Adam};
use crate::algorithm::{Algorithm, Schedule, State, Update};
use crate::config::{Config, PpoConfig, Teacher};

/// The most steps in an update. Each takes some kilobytes.
const MAX_UPDATE: u64 = 1 << 22;

pub struct Ppo {
    config: PpoConfig,
    env: Settings,
    layout: Layout,
    parameters: Vec<f32>,
    adam: Adam,
    workers: Vec<Worker>,
    demonstrations: HashMap<PathBuf, Demonstrations>,
}

#[derive(Serialize, Deserialize)]
struct Saved<W> {
    adam_steps: u64,
    workers: W,
}

impl Ppo {
    /// A new run reads its record files at once, and a resumed one only if it still needs them.
    pub fn new(config: &Config, device: Device, is_fresh: bool) -> Result<Self> {
        let PpoConfig { workers, games, horizon, .. } = config.ppo;
        let steps = workers.0 * games.0 * horizon.0;
        ensure!(
            steps <= MAX_UPDATE,
            "ppo.workers × ppo.games × ppo.horizon is {steps}, but the most is {MAX_UPDATE}"
        );
        let mut rng = ChaCha8Rng::seed_from_u64(config.seed);
        let layout = Layout { sizes: config.ppo.net, device };
        let parameters = layout.initial_parameters(&mut rng);
        let mut env = config.env;
        env.suits = config.stage(0.0).and_then(|stage| stage.suits).unwrap_or(env.suits);
        let worker = |_| Worker::new(env, config.ppo.games.get(), &mut rng);
        let workers = (0..config.ppo.workers.get()).map(worker).collect();
        let mut ppo = Self {
            config: config.ppo,
            env,
            layout,
            adam: Adam::new(parameters.len()),
            parameters,
            workers,
            demonstrations: HashMap::new(),
        };
        let teachers = config.stages.iter().flat_map(|stage| &stage.imitate);
        teachers.filter(|_| is_fresh).try_for_each(|teacher| ppo.read(teacher))?;
        Ok(ppo)
    }

    fn read(&mut self, teacher: &Teacher) -> Result<()> {
        if let Teacher::Records(path) = teacher
            && !self.demonstrations.contains_key(path)
        {
            self.demonstrations.insert(path.clone(), Demonstrations::read(path)?);
        }
        Ok(())
    }

    /// Steps against the mean of the workers' gradients, and returns its norm before clipping.
    fn descend(&mut self, gradients: &[Vec<f32>], rate: f64) -> Result<f32> {
        let (mut gradient, norm) = adam::total(gradients, gradients.len())?;
        let scale = (self.config.max_gradient_norm.0 as f32 / norm).min(1.0);
        gradient.iter_mut().for_each(|slope| *slope *= scale);
        self.adam.step(&mut self.parameters, &gradient, rate as f32);
        Ok(norm)
    }
}

impl Algorithm for Ppo {
    fn credit(&self) -> &'static str {
        "The net learned to choose each move, with no search. The facts that it is told of each \
         move, any shaped reward and any agent that it imitated are hand-made."
    }

    /// A weights file holds no critic, so that starts afresh.
    fn start_from(&mut self, path: &Path) -> Result<()> {
        let policy = read_weights(path, Policy::from_bytes)?;
        ensure!(
            policy.sizes() == self.config.net,
            "the net in {} has other widths than `ppo.net`",
            path.display()
        );
        let parameters = policy.parameters();
        self.parameters[..parameters.len()].copy_from_slice(&parameters);
        Ok(())
    }

    fn update(&mut self, schedule: &Schedule) -> Result<Update> {
        let Self { config, layout, .. } = *self;
        let rate = schedule.blend(config.learning_rate.0, config.final_learning_rate.0);
        let objective = loss::Objective {
            imitate: schedule.teacher.is_some(),
            clip: config.clip.0,
            entropy_weight: schedule.blend(config.entropy_weight.0, config.final_entropy_weight.0),
            value_weight: config.value_weight.0,
        };

        schedule.teacher.iter().try_for_each(|teacher| self.read(teacher))?;
        let play = |worker: &mut Worker| match &schedule.teacher {
            Some(Teacher::Records(path)) => {
                worker.study(&self.demonstrations[path], &config, layout.device)
            }
            _ => worker.play(&layout.net(&self.parameters), schedule, &config),
        };
        let mut rollouts = self.workers.par_iter_mut().map(play).collect::<Result<Vec<_>>>()?;

        let (mut losses, mut norms) = (Vec::new(), 0.0);
        let minibatches = config.epochs.get() * config.horizon.get();
        for minibatch in 0..minibatches {
            let slope = |rollout: &mut worker::Rollout| {
                let batch = &rollout.minibatches[minibatch % rollout.minibatches.len()];
                objective.gradient(&layout.net(&self.parameters), batch)
            };
            let results = rollouts.par_iter_mut().map(slope).collect::<Result<Vec<_>>>()?;
            let (gradients, parts): (Vec<_>, Vec<_>) = results.into_iter().unzip();
            norms += f64::from(self.descend(&gradients, rate)?);
            losses.extend(parts);
        }

        let mut scalars = episode_scalars(&rollouts);
        scalars.extend(Losses::scalars(&losses));
        scalars.extend([
            ("loss/gradient_norm", norms / minibatches as f64),
            ("schedule/learning_rate", rate),
        ]);
        Ok(Update { steps: config.workers.0 * config.games.0 * config.horizon.0, scalars })
    }

    fn export(&self) -> Result<Vec<u8>> {
        Ok(self.layout.policy(&self.parameters, &self.env)?.to_bytes())
    }

    fn bot(&self, weights: &[u8]) -> Result<Bot> {
        Ok(Policy::from_bytes(weights)?.bot())
    }

    fn save(&self) -> Result<State> {
        let tensors = [("parameters", &self.parameters)];
        let rest = Saved { adam_steps: self.adam.steps, workers: &self.workers };
        State::new(tensors.into_iter().chain(self.adam.tensors()), rest)
    }

    fn restore(&mut self, mut state: State) -> Result<()> {
        let length = self.parameters.len();
        self.parameters = state.take_tensor("parameters", length)?;
        self.adam.restore(&mut state)?;
        let saved: Saved<Vec<Worker>> = serde_json::from_value(state.rest)?;
        ensure!(
            saved.workers.len() == self.workers.len()
                && saved.workers.iter().zip(&self.workers).all(|(saved, new)| saved.is_like(new)),
            "its games don't fit the config, which has been changed"
        );
        (self.adam.steps, self.workers) = (saved.adam_steps, saved.workers);
        Ok(())
    }
}
