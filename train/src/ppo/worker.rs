//! Plays a group of games with the current policy.

use anyhow::Result;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use spider_gym_agents::BatchAgent;
use spider_gym_agents::policy::{Inputs, Sizes};
use spider_gym_env::{
    Action, Batch, Buffers, Compact, DealPool, Ending, Info, Mask, Settings, Start,
};

use super::advantage::{Next, Transition, advantages};
use super::demonstrations::Demonstrations;
use super::loss::{Steps, Target};
use super::net::{self, Encoded, Positions};
use crate::algorithm::Schedule;
use crate::config::{PpoConfig, Teacher};
use crate::tensor::{Device, Parameters, Tensor};

#[derive(Serialize, Deserialize)]
pub struct Worker {
    pub games: Batch<Compact>,
    /// Seeds the next rollout.
    seed: u64,
}

/// A worker's part of one update.
pub struct Rollout {
    /// Its part of each minibatch.
    pub steps: Vec<Steps>,
    /// The last info of each game that ended.
    episodes: Vec<Info>,
}

/// The means over the games that ended in some rollouts.
pub fn episode_scalars(rollouts: &[Rollout]) -> Vec<(&'static str, f64)> {
    let ends: Vec<_> = rollouts.iter().flat_map(|rollout| &rollout.episodes).collect();
    let mean =
        |of: fn(&Info) -> f64| ends.iter().map(|end| of(end)).sum::<f64>() / ends.len() as f64;
    let scalars = [
        ("games/win_rate", mean(|end| (end.ending == Some(Ending::Won)).into())),
        ("games/truncated", mean(|end| end.truncated().into())),
        ("games/runs", mean(|end| end.runs.into())),
        ("games/moves", mean(|end| end.moves.into())),
    ];
    if ends.is_empty() { Vec::new() } else { scalars.into() }
}

/// What lives for one rollout. Teachers start afresh in each, so a checkpoint needn't hold them.
struct Scratch<'a> {
    sizes: Sizes,
    weights: &'a Tensor,
    pool: Option<&'a DealPool>,
    buffers: Buffers<Compact>,
    teachers: Option<BatchAgent>,
    rng: ChaCha8Rng,
    episodes: Vec<Info>,
}

impl Worker {
    pub fn new(settings: Settings, games: usize, rng: &mut impl Rng) -> Self {
        Self { games: Batch::new(settings, games, rng.random()), seed: rng.random() }
    }

    /// Learns from records, and plays nothing.
    pub fn study(&mut self, games: &Demonstrations, config: &PpoConfig) -> Result<Rollout> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let steps = games.steps(self.games.slots(), self.games.settings(), config, &mut rng)?;
        self.seed = rng.random();
        Ok(Rollout { steps, episodes: Vec::new() })
    }

    /// `weights` are on the processor.
    pub fn play(
        &mut self,
        weights: &Tensor,
        schedule: &Schedule,
        config: &PpoConfig,
    ) -> Result<Rollout> {
        let slots = self.games.slots();
        let teacher = match schedule.teacher.clone() {
            Some(Teacher::Bot(bot)) if self.games.settings().mask.forbid_repeats => {
                Some(bot.without_repeats())
            }
            Some(Teacher::Bot(bot)) => Some(bot),
            _ => None,
        };
        let mut scratch = Scratch {
            sizes: config.net,
            weights,
            pool: schedule.pool.as_deref(),
            buffers: Buffers::new(slots),
            teachers: teacher.map(|bot| BatchAgent::new(bot, self.seed)),
            rng: ChaCha8Rng::seed_from_u64(self.seed),
            episodes: Vec::new(),
        };
        for slot in 0..slots {
            self.games.set_next_suits(slot, schedule.suits);
            // A run's first games were dealt with no pool.
            if scratch.pool.is_some() && self.games.view(slot).moves() == 0 {
                self.games.set_next_start(slot, scratch.next_start())?;
                self.games.reset(slot);
            }
            self.games.set_next_start(slot, scratch.next_start())?;
        }
        self.games.observe(&mut scratch.buffers)?;
        let played = (0..config.horizon.get()).map(|_| self.step(&mut scratch));
        let (mut steps, transitions): (Vec<_>, Vec<_>) = played.collect::<Result<_>>()?;

        let (.., last_values) = scratch.look(0..slots, false)?;
        let (discount, lambda) = (config.discount.0 as f32, config.gae_lambda.0 as f32);
        let advantages = advantages(&transitions, &last_values, discount, lambda).concat();
        let normalise = normaliser(&advantages);
        let targets = steps.iter_mut().flat_map(|steps| &mut steps.targets);
        for ((target, step), gain) in targets.zip(transitions.concat()).zip(advantages) {
            target.earned = step.value + gain;
            if schedule.teacher.is_none() {
                target.weight = normalise(gain);
            }
        }
        steps.shuffle(&mut scratch.rng);
        self.seed = scratch.rng.random();
        Ok(Rollout { steps, episodes: scratch.episodes })
    }

    fn step(&mut self, scratch: &mut Scratch<'_>) -> Result<(Steps, Vec<Transition>)> {
        let slots = self.games.slots();
        let (inputs, log_policy, values) = scratch.look(0..slots, false)?;
        let views = || (0..slots).map(|slot| self.games.view(slot));
        let advice: Vec<Option<Action>> = match &mut scratch.teachers {
            Some(agents) => agents
                .choose(views())
                .into_iter()
                .zip(views())
                .map(|(c, view)| c.action(view))
                .collect(),
            None => vec![None; slots],
        };

        let (mut actions, mut targets, mut first) = (Vec::new(), Vec::new(), 0);
        for (&count, advice) in inputs.rest.counts.iter().zip(&advice) {
            let (allowed, log_policy) =
                (&inputs.rest.actions[first..][..count], &log_policy[first..][..count]);
            first += count;
            // Where the mask forbids the teacher's move, the net plays its own and learns nothing.
            let taught = allowed.iter().position(|action| Some(*action) == *advice);
            let chosen = taught.unwrap_or_else(|| sample(log_policy, &mut scratch.rng));
            actions.push(allowed[chosen]);
            let (log_chance, weight) = (log_policy[chosen], taught.is_some().into());
            targets.push(Target { chosen, log_chance, weight, earned: 0.0 });
        }
        self.games.step(&actions, &mut scratch.buffers)?;

        let mut transitions = scratch.transitions(&values)?;
        for (slot, transition) in transitions.iter_mut().enumerate() {
            if advice[slot] == Some(Action::RESIGN) && transition.next == Next::Step {
                transition.next = Next::End;
                scratch.episodes.push(scratch.buffers.infos()[slot]);
                self.games.reset(slot);
            }
            if transition.next != Next::Step {
                scratch.teachers.iter_mut().for_each(|agents| agents.end_game(slot));
                self.games.set_next_start(slot, scratch.next_start())?;
            }
        }
        if advice.contains(&Some(Action::RESIGN)) {
            self.games.observe(&mut scratch.buffers)?;
        }
        Ok((Steps { inputs, targets }, transitions))
    }
}

impl Scratch<'_> {
    /// The batch isn't given the pool, since each checkpoint would then hold it many times.
    fn next_start(&mut self) -> Start {
        self.pool.map_or(Start::Next, |pool| pool.draw(&mut self.rng).1)
    }

    /// Runs the net on these slots' observations, or on the last ones of their ended games. It
    /// gives the inputs, the candidates' log-probabilities, and the positions' values.
    fn look(
        &self,
        slots: impl Iterator<Item = usize>,
        ended: bool,
    ) -> Result<(Encoded, Vec<f32>, Vec<f32>)> {
        let (observations, masks) = match ended {
            true => (self.buffers.final_observations(), self.buffers.final_masks()),
            false => (self.buffers.observations(), self.buffers.masks()),
        };
        let mut inputs = Inputs::with_capacity(masks.nrows());
        for slot in slots {
            let (view, moves_left) =
                Compact::decode(observations.row(slot).as_slice().unwrap_or_default())?;
            inputs.push(&view, moves_left, &Mask::try_from(masks.row(slot))?);
        }
        let inputs = Encoded::from(inputs);
        let positions = Positions::new([&inputs].into_iter(), Device::Host);
        let output = net::forward(self.sizes, &mut Parameters::new(self.weights), &positions);
        Ok((inputs, output.log_policy.to_vec(), output.values.to_vec()))
    }

    /// What came of the step in `buffers`, from positions of these values.
    fn transitions(&mut self, values: &[f32]) -> Result<Vec<Transition>> {
        let (rewards, terminated) = (self.buffers.rewards(), self.buffers.terminated());
        self.episodes.extend(self.buffers.infos().iter().filter(|info| info.ending.is_some()));
        let transition = |slot: usize| {
            let next = if terminated[slot] { Next::End } else { Next::Step };
            Transition { value: values[slot], reward: rewards[slot], next }
        };
        let mut transitions: Vec<_> = (0..values.len()).map(transition).collect();
        let cut: Vec<_> =
            (0..values.len()).filter(|&slot| self.buffers.truncated()[slot]).collect();
        if !cut.is_empty() {
            for (&slot, value) in cut.iter().zip(self.look(cut.iter().copied(), true)?.2) {
                transitions[slot].next = Next::Cut(value);
            }
        }
        Ok(transitions)
    }
}

fn sample(log_policy: &[f32], rng: &mut impl Rng) -> usize {
    let mut left: f32 = rng.random();
    let chosen = log_policy.iter().position(|log_chance| {
        left -= log_chance.exp();
        left < 0.0
    });
    chosen.unwrap_or(log_policy.len() - 1)
}

/// Shifts and scales, so that `values` would have mean 0 and deviation 1.
fn normaliser(values: &[f32]) -> impl Fn(f32) -> f32 + use<> {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    let variance =
        values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len() as f32;
    move |value| (value - mean) / (variance.sqrt() + 1e-8)
}
