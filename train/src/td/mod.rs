//! Temporal-difference learning of a value net, from the games of the search that it guides.
//!
//! Each game depends only on its seed, and gradients are summed in order, so the result doesn't
//! depend on the threads.

mod bench;
mod cluster;
mod encoder;
mod growth;
mod loss;
mod net;
mod probe;
mod replay;

use std::path::Path;

use anyhow::{Context, Result};
pub use bench::bench;
pub use cluster::Cluster;
use encoder::Encoder;
use rand::seq::IndexedRandom;
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
pub use replay::pack;
use replay::{Minibatch, Replay};
use serde::{Deserialize, Serialize};
use spider_gym_agents::hand_made::Weights;
use spider_gym_agents::value::net::ValueNet;
use spider_gym_agents::{Bot, read_weights};
use spider_gym_env::{self as env, Settings, Suits};
use spider_gym_io::command::warn;
use spider_gym_selfplay::{Origin, SelfPlayConfig, Shard, Start, Task};

use crate::algorithm::{Algorithm, Schedule, State, Update};
use crate::config::{Config, SHIPPED, TdConfig};
use crate::learner::{Learner, Rule};
use crate::tensor::Device;

/// A young net changes quickly, so its games are soon out of date. The first update therefore plays
/// only this share of `td.games`, and it takes so many updates to reach them all.
const FIRST_SHARE: f64 = 0.125;
const RAMP: f64 = 100.0;

/// At first the running mean follows the parameters more closely than `td.averaging` says: over about
/// this share of the steps so far, and a few more.
const YOUNG_MEAN: f32 = 0.1;
const FEW_STEPS: f32 = 20.0;

pub struct Td {
    config: TdConfig,
    env: Settings,
    validation_effort: f64,
    learner: Learner,
    encoder: Encoder,
    replay: Replay,
    rng: ChaCha8Rng,
    /// Where the games are played, if not on this process's threads.
    cluster: Option<Cluster>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    adam_steps: u64,
    rng: ChaCha8Rng,
    fresh: usize,
}

/// The net in a weights file or a run's folder, or the shipped one.
pub fn read_net(path: &Path) -> Result<ValueNet> {
    Ok(match path == Path::new(SHIPPED) {
        true => ValueNet::shipped().clone(),
        false => read_weights(path, ValueNet::from_bytes)?,
    })
}

impl Td {
    /// With `first`, it starts from that net and not from random weights.
    pub fn new(
        config: &Config,
        first: Option<ValueNet>,
        device: Device,
        cluster: Option<Cluster>,
    ) -> Result<Self> {
        let TdConfig { paired_rollouts, rivals, rival_weight, net: ref shape, .. } = config.td;
        if paired_rollouts.0 * rival_weight.0 == 0.0 || rivals.0 == 1 {
            warn("with these `td` settings, the saved net will not learn to rank plans");
        }
        let mut rng = ChaCha8Rng::seed_from_u64(config.seed);
        let mut parameters = net::initial_parameters(shape, &mut rng);
        if let Some(first) = first {
            growth::grow(&first, shape, &mut parameters)?;
        }
        let decays = net::decays(shape, config.td.weight_decay.0 as f32);
        let sizes: Vec<_> = shape.layers().into_iter().map(|(_, size)| size).collect();
        Ok(Self {
            config: config.td.clone(),
            env: config.env,
            validation_effort: config.validation.effort.0,
            learner: Learner::new(parameters, decays, device)
                .preconditioned(&sizes, config.td.precondition_every.into()),
            encoder: Encoder::new(&config.td, device)?,
            replay: Replay::default(),
            rng,
            cluster,
        })
    }

    fn player(&self, suits: Suits) -> Result<ValueNet> {
        let net = ValueNet::new(Weights::shipped(suits), &self.config.net, self.learner.weights())?;
        let is_for_all = self.config.net.modes || !self.config.suits.is_empty();
        Ok(if is_for_all { net.with_guides(Suits::ALL.map(Weights::shipped)) } else { net })
    }

    fn task(&mut self, &Schedule { suits, updates, ref pool, .. }: &Schedule) -> Task {
        let Self { config, replay, rng, .. } = self;
        let share = FIRST_SHARE + (1.0 - FIRST_SHARE) * (updates as f64 / RAMP).min(1.0);
        let games = (share * config.games.0 as f64).ceil() as u64;
        let restarts = (config.restarts.0 * games as f64).round() as u64;
        let start = |game| {
            let after = if game < restarts { replay.restart(rng) } else { None };
            let drawn = |rng| match pool.as_ref().map(|pool| pool.draw(rng).1) {
                Some(env::Start::Deal(deal)) => Origin::Deal(deal),
                Some(env::Start::Game(game)) => Origin::Game(game),
                _ => Origin::Random,
            };
            let origin = after.map_or_else(|| drawn(&mut *rng), |row| Origin::After(row.into()));
            let suits = config.suits.choose(rng).copied().unwrap_or(suits);
            Start { seed: rng.next_u64(), suits, origin }
        };
        Task {
            starts: (0..games).map(start).collect(),
            config: SelfPlayConfig {
                dealing: self.env.dealing,
                layout: self.env.layout,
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

    fn play_and_fit(&mut self, schedule: &Schedule) -> Result<Update> {
        let (player, task, seed) =
            (self.player(schedule.suits)?, self.task(schedule), self.rng.next_u64());
        let Self { config, learner, encoder, replay, rng, cluster, .. } = self;
        let rate = schedule.blend(config.learning_rate.0, config.final_learning_rate.0);
        let play = || {
            let Shard { samples, results, moves } = match cluster {
                Some(cluster) => cluster.play(&task, &player)?,
                None => task.play(&player)?,
            };
            anyhow::Ok((encoder.deal_out(samples, seed)?, results, moves))
        };
        let (scalars, played) = rayon::join(|| fit(learner, replay, config, rate, rng), play);
        let (mut scalars, (minibatches, results, steps)) = (scalars?, played?);
        replay.add(minibatches, config.replay as usize / config.batch.get());

        if !results.is_empty() {
            scalars.push(("games/win_rate", results.iter().sum::<f64>() / results.len() as f64));
        }
        scalars.push(("schedule/learning_rate", rate));
        Ok(Update { steps, scalars })
    }
}

/// Fits the fresh samples, and then as many from the whole buffer for each further epoch.
fn fit(
    learner: &mut Learner,
    replay: &Replay,
    config: &TdConfig,
    rate: f64,
    rng: &mut ChaCha8Rng,
) -> Result<Vec<(&'static str, f64)>> {
    let step = |learner: &mut Learner, minibatch: &Minibatch| {
        let young = 1.0 / (YOUNG_MEAN * learner.steps as f32 + FEW_STEPS);
        let averaging = young.max(config.averaging.0 as f32);
        let rule = Rule { learning_rate: rate as f32, averaging, max_gradient_norm: f32::MAX };
        learner.step(&minibatch.parts, rule, |parameters, part| part.measure(parameters, config));
    };
    replay.fresh().for_each(|minibatch| step(learner, minibatch));
    // Only these were new to the net, so only their losses are fair.
    let scalars = loss::scalars(learner, replay.fresh().map(|own| own.samples.len()).sum())?;
    for _ in 1..config.epochs.0 {
        replay.draw(rng).for_each(|minibatch| step(learner, minibatch));
    }
    loss::scalars(learner, 0).map(|_| scalars)
}

impl Algorithm for Td {
    fn introduction(&self) -> &'static str {
        "A net learns to judge plans, from the games of the search that it guides. The search, the \
         net's inputs and the evaluation that the net corrects are hand-made, so an untrained net \
         already wins about as often as `heuristic`. What counts is the gain over that."
    }

    /// It fits the last update's games while it plays the next, so the weights that play always lag
    /// by one update.
    fn update(&mut self, schedule: &Schedule) -> Result<Update> {
        // The first update has nothing to fit yet, so it plays a round more.
        let before = if self.replay.len() == 0 { self.play_and_fit(schedule)?.steps } else { 0 };
        let update = self.play_and_fit(schedule)?;
        Ok(Update { steps: before + update.steps, ..update })
    }

    fn export(&self) -> Result<Vec<u8>> {
        Ok(self.player(self.env.suits)?.to_bytes())
    }

    fn bot(&self, weights: &[u8]) -> Result<Bot> {
        Ok(ValueNet::from_bytes(weights)?.bot(self.validation_effort))
    }

    fn save(&mut self) -> Result<State> {
        let rest = Saved {
            adam_steps: self.learner.steps,
            rng: self.rng.clone(),
            fresh: self.replay.fresh,
        };
        let (minibatches, minibatches_kept) = (self.replay.save()?, self.replay.len());
        Ok(State { minibatches, minibatches_kept, ..State::new(&self.learner, rest)? })
    }

    fn restore(&mut self, mut state: State) -> Result<()> {
        let Saved { adam_steps, rng, fresh } = serde_json::from_value(state.rest.take())?;
        self.learner.restore(&mut state, adam_steps)?;
        let encode = |bytes: &Vec<u8>| self.encoder.encode(replay::unpack(bytes)?);
        let minibatches = state.minibatches.par_iter().map(encode).collect::<Result<_>>();
        self.replay.add(minibatches.context("its replay buffer is damaged")?, 0);
        (self.rng, self.replay.fresh) = (rng, fresh.min(self.replay.len()));
        self.replay.unsaved -= state.minibatches_kept;
        Ok(())
    }
}
