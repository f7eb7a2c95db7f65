//! Proximal policy optimisation, with action masks.
//!
//! The games are played in small groups, each with its own random numbers, so the result doesn't
//! depend on the threads.

mod advantage;
mod demonstrations;
mod loss;
mod net;
mod worker;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use demonstrations::Demonstrations;
use loss::{Objective, Part};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use spider_gym_agents::Bot;
use spider_gym_agents::policy::Policy;
use spider_gym_env::Settings;
use worker::{Worker, episode_scalars};

use crate::algorithm::{Algorithm, Schedule, State, Update};
use crate::config::{Config, PpoConfig, Teacher};
use crate::learner::{Learner, Rule};
use crate::tensor::{Device, Tensor};

/// The most steps in an update. Each takes some kilobytes.
const MAX_UPDATE: u64 = 1 << 22;

pub struct Ppo {
    config: PpoConfig,
    env: Settings,
    learner: Learner,
    workers: Vec<Worker>,
    demonstrations: HashMap<PathBuf, Demonstrations>,
}

#[derive(Serialize, Deserialize)]
struct Saved<W> {
    adam_steps: u64,
    workers: W,
}

impl Ppo {
    /// With `first`, it starts from that policy, and a new critic. A fresh run reads its record files
    /// at once, and a resumed one only if it still needs them.
    pub fn new(
        config: &Config,
        first: Option<Policy>,
        device: Device,
        is_fresh: bool,
    ) -> Result<Self> {
        let PpoConfig { workers, games, horizon, .. } = config.ppo;
        let steps = workers.0 * games.0 * horizon.0;
        ensure!(
            steps <= MAX_UPDATE,
            "ppo.workers × ppo.games × ppo.horizon is {steps}, but the most is {MAX_UPDATE}"
        );
        let mut rng = ChaCha8Rng::seed_from_u64(config.seed);
        let mut parameters = net::initial_parameters(config.ppo.net, &mut rng);
        if let Some(first) = first {
            ensure!(
                first.sizes() == config.ppo.net,
                "the first weights have other widths than `ppo.net`"
            );
            let first = first.parameters();
            parameters[..first.len()].copy_from_slice(&first);
        }
        let mut env = config.env;
        env.suits = config.stage(0.0).and_then(|stage| stage.suits).unwrap_or(env.suits);
        let (all, part) = (workers.get() * games.get(), Device::HOST_PART);
        let worker = |start| Worker::new(env, part.min(all - start), &mut rng);
        let mut ppo = Self {
            config: config.ppo,
            env,
            learner: Learner::new(parameters.clone(), vec![0.0; parameters.len()], device),
            workers: (0..all).step_by(part).map(worker).collect(),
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
}

fn games(workers: &[Worker]) -> usize {
    workers.iter().map(|worker| worker.games.slots()).sum()
}

impl Algorithm for Ppo {
    fn introduction(&self) -> &'static str {
        "A net learns to choose each move, with no search, so an untrained one hardly ever wins. The \
         facts that it is told of each move, any shaped reward and any agent that it imitates are hand-made."
    }

    fn update(&mut self, schedule: &Schedule) -> Result<Update> {
        let (config, device) = (self.config, self.learner.device);
        schedule.teacher.iter().try_for_each(|teacher| self.read(teacher))?;
        let weights = self.learner.weights();
        let weights = Tensor::new(weights.clone(), weights.len(), Device::Host);
        let play = |worker: &mut Worker| match &schedule.teacher {
            Some(Teacher::Records(path)) => worker.study(&self.demonstrations[path], &config),
            _ => worker.play(&weights, schedule, &config),
        };
        let mut rollouts = self.workers.par_iter_mut().map(play).collect::<Result<Vec<_>>>()?;
        let mut take_step =
            || rollouts.iter_mut().filter_map(|own| own.steps.pop()).collect::<Vec<_>>();
        let steps: Vec<_> = (0..config.horizon.0).map(|_| take_step()).collect();
        let groups = device.part() / Device::HOST_PART;
        let encode =
            |steps: Vec<_>| steps.chunks(groups).map(|part| Part::new(part, device)).collect();
        let minibatches: Vec<Vec<_>> = steps.into_par_iter().map(encode).collect();

        let rate = schedule.blend(config.learning_rate.0, config.final_learning_rate.0);
        let rule = Rule {
            learning_rate: rate as f32,
            averaging: 1.0,
            max_gradient_norm: config.max_gradient_norm.0 as f32,
        };
        let objective = Objective {
            sizes: config.net,
            count: games(&self.workers),
            imitate: schedule.teacher.is_some(),
            clip: config.clip.0 as f32,
            entropy_weight: schedule.blend(config.entropy_weight.0, config.final_entropy_weight.0)
                as f32,
            value_weight: config.value_weight.0 as f32,
        };
        let count = config.epochs.get() * config.horizon.get();
        // From one of the pool's threads, so that none falls asleep between the steps.
        rayon::scope(|_| {
            for parts in minibatches.iter().cycle().take(count) {
                self.learner
                    .step(parts, rule, |parameters, part| objective.measure(parameters, part));
            }
        });
        minibatches.into_par_iter().for_each(drop);

        let [_, means @ ..] = self.learner.take_totals::<6>()?.map(|total| total / count as f64);
        let mut scalars = episode_scalars(&rollouts);
        scalars.extend(Objective::SCALARS.into_iter().zip(means));
        scalars.push(("schedule/learning_rate", rate));
        Ok(Update { steps: objective.count as u64 * config.horizon.0, scalars })
    }

    fn export(&self) -> Result<Vec<u8>> {
        Ok(net::policy(self.config.net, &self.learner.weights(), &self.env)?.to_bytes())
    }

    fn bot(&self, weights: &[u8]) -> Result<Bot> {
        Ok(Policy::from_bytes(weights)?.bot())
    }

    fn save(&mut self) -> Result<State> {
        State::new(&self.learner, Saved { adam_steps: self.learner.steps, workers: &self.workers })
    }

    fn restore(&mut self, mut state: State) -> Result<()> {
        let Saved::<Vec<Worker>> { adam_steps, workers } =
            serde_json::from_value(state.rest.take())?;
        self.learner.restore(&mut state, adam_steps)?;
        ensure!(
            games(&workers) == games(&self.workers)
                && workers.iter().all(|worker| *worker.games.settings() == self.env),
            "its games don't fit the config, which has been changed"
        );
        self.workers = workers;
        Ok(())
    }
}
