//! Plays a batch of games with the current policy, and turns them into minibatches.

use anyhow::Result;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use spider_gym_agents::BatchAgent;
use spider_gym_agents::policy::Inputs;
use spider_gym_env::{Action, Batch, Buffers, Compact, Ending, Info, Mask, Settings};
use tch::{Device, Kind, Tensor};

use super::advantage::{Next, Transition, advantages};
use super::demonstrations::Demonstrations;
use super::loss::Minibatch;
use super::net::{Net, Positions};
use crate::algorithm::Schedule;
use crate::config::{PpoConfig, Teacher};

#[derive(Serialize, Deserialize)]
pub struct Worker {
    games: Batch<Compact>,
    /// Seeds the next rollout.
    seed: u64,
}

/// A worker's part of one update.
pub struct Rollout {
    pub minibatches: Vec<Minibatch>,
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

/// The net's view of some games, and its verdict on them.
struct Appraisal {
    positions: Positions,
    /// A row of `positions.width` for each game.
    log_policy: Vec<f32>,
    values: Vec<f32>,
}

/// One step of every game, before its advantages are known.
struct Step {
    positions: Positions,
    chosen: Vec<i64>,
    log_chances: Vec<f32>,
    taught: Vec<f32>,
}

/// What lives for one rollout. Teachers start afresh in each, so a checkpoint needn't hold them.
struct Scratch<'a> {
    net: &'a Net,
    buffers: Buffers<Compact>,
    inputs: Inputs,
    teachers: Option<BatchAgent>,
    rng: ChaCha8Rng,
    episodes: Vec<Info>,
}

impl Worker {
    pub fn new(settings: Settings, games: usize, rng: &mut impl Rng) -> Self {
        Self { games: Batch::new(settings, games, rng.random()), seed: rng.random() }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.games.slots() == other.games.slots() && self.games.settings() == other.games.settings()
    }

    /// Learns from records, and plays nothing.
    pub fn study(
        &mut self,
        games: &Demonstrations,
        config: &PpoConfig,
        device: Device,
    ) -> Result<Rollout> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let minibatches = games.minibatches(self.games.settings(), config, device, &mut rng)?;
        self.seed = rng.random();
        Ok(Rollout { minibatches, episodes: Vec::new() })
    }

    pub fn play(&mut self, net: &Net, schedule: &Schedule, config: &PpoConfig) -> Result<Rollout> {
        let _no_gradients = tch::no_grad_guard();
        let slots = self.games.slots();
        (0..slots).for_each(|slot| self.games.set_next_suits(slot, schedule.suits));
        let teacher = match schedule.teacher.clone() {
            Some(Teacher::Bot(bot)) if self.games.settings().mask.forbid_repeats => {
                Some(bot.without_repeats())
            }
            Some(Teacher::Bot(bot)) => Some(bot),
            _ => None,
        };
        let mut scratch = Scratch {
            net,
            buffers: Buffers::new(slots),
            inputs: Inputs::default(),
            teachers: teacher.map(|bot| BatchAgent::new(bot, self.seed)),
            rng: ChaCha8Rng::seed_from_u64(self.seed),
            episodes: Vec::new(),
        };
        self.games.observe(&mut scratch.buffers)?;
        let played = (0..config.horizon.get()).map(|_| self.step(&mut scratch));
        let (steps, transitions): (Vec<_>, Vec<_>) = played.collect::<Result<_>>()?;

        let last_values = scratch.appraise(0..slots, false)?.values;
        let (discount, lambda) = (config.discount.0 as f32, config.gae_lambda.0 as f32);
        let advantages = advantages(&transitions, &last_values, discount, lambda);
        let normalise = normaliser(&advantages.concat());
        let tensor = |values: &[f32]| Tensor::from_slice(values).to(net.device);
        let minibatch = |((step, transitions), advantages): ((Step, Vec<Transition>), Vec<f32>)| {
            let returns = transitions.iter().zip(&advantages).map(|(step, gain)| step.value + gain);
            let weights = match schedule.teacher {
                Some(_) => step.taught,
                None => advantages.iter().copied().map(&normalise).collect(),
            };
            Minibatch {
                positions: step.positions,
                chosen: Tensor::from_slice(&step.chosen).view([-1, 1]).to(net.device),
                log_chances: tensor(&step.log_chances),
                weights: tensor(&weights),
                returns: tensor(&returns.collect::<Vec<_>>()),
            }
        };
        let mut minibatches: Vec<_> =
            steps.into_iter().zip(transitions).zip(advantages).map(minibatch).collect();
        minibatches.shuffle(&mut scratch.rng);
        self.seed = scratch.rng.random();
        Ok(Rollout { minibatches, episodes: scratch.episodes })
    }

    fn step(&mut self, scratch: &mut Scratch<'_>) -> Result<(Step, Vec<Transition>)> {
        let slots = self.games.slots();
        let Appraisal { positions, log_policy, values } = scratch.appraise(0..slots, false)?;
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

        let mut step = Step { positions, chosen: vec![], log_chances: vec![], taught: vec![] };
        let (mut actions, mut candidates) = (Vec::new(), &scratch.inputs.actions[..]);
        let rows = log_policy.chunks(step.positions.width).zip(&scratch.inputs.counts);
        for ((log_policy, &count), advice) in rows.zip(&advice) {
            let allowed = candidates.split_off(..count).unwrap_or_default();
            // Where the mask forbids the teacher's move, the net plays its own and learns nothing.
            let taught = allowed.iter().position(|action| Some(*action) == *advice);
            let chosen = taught.unwrap_or_else(|| sample(&log_policy[..count], &mut scratch.rng));
            actions.push(allowed[chosen]);
            step.chosen.push(chosen as i64);
            step.log_chances.push(log_policy[chosen]);
            step.taught.push(taught.is_some().into());
        }
        self.games.step(&actions, &mut scratch.buffers)?;

        let mut transitions = scratch.transitions(&values)?;
        for (slot, transition) in transitions.iter_mut().enumerate() {
            if advice[slot] == Some(Action::RESIGN) && transition.next == Next::Step {
                transition.next = Next::End;
                scratch.episodes.push(scratch.buffers.infos()[slot]);
                self.games.reset(slot);
            }
            if let Some(agents) =
                scratch.teachers.as_mut().filter(|_| transition.next != Next::Step)
            {
                agents.end_game(slot);
            }
        }
        if advice.contains(&Some(Action::RESIGN)) {
            self.games.observe(&mut scratch.buffers)?;
        }
        Ok((step, transitions))
    }
}

impl Scratch<'_> {
    /// Runs the net on these slots' observations, or on the last ones of their ended games.
    fn appraise(&mut self, slots: impl Iterator<Item = usize>, ended: bool) -> Result<Appraisal> {
        let (observations, masks) = match ended {
            true => (self.buffers.final_observations(), self.buffers.final_masks()),
            false => (self.buffers.observations(), self.buffers.masks()),
        };
        self.inputs.clear();
        for slot in slots {
            let (view, moves_left) =
                Compact::decode(observations.row(slot).as_slice().unwrap_or_default())?;
            self.inputs.push(&view, moves_left, &Mask::try_from(masks.row(slot))?);
        }
        let positions = Positions::new(&self.inputs, self.net.device);
        let output = self.net.forward(&positions);
        let log_policy = output.logits.log_softmax(1, Kind::Float).view(-1).try_into()?;
        Ok(Appraisal { positions, log_policy, values: output.values.try_into()? })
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
            for (&slot, value) in cut.iter().zip(self.appraise(cut.iter().copied(), true)?.values) {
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
