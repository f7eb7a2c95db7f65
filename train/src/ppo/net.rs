//! The agents' `Policy` in floats that can be differentiated, with a critic beside it.

use std::collections::HashMap;

use anyhow::Result;
use rand::Rng;
use rand_distr::StandardNormal;
use spider_gym_agents::policy::{Inputs, Policy, Sizes};
use spider_gym_env::{COLUMNS, Settings};

use crate::tensor::{Bags, Device, Lists, Parameters, Tensor};

/// No logit counts as further than this from its position's mean, so that none overflows.
const MAX_LEAD: f32 = 60.0;

/// Each layer's name, inputs and outputs. The parameters hold its weight, and then its bias. Only
/// training needs the last two.
fn layers(sizes: Sizes) -> impl Iterator<Item = (&'static str, usize, usize)> {
    let Sizes { context, candidate, .. } = sizes;
    sizes
        .layers()
        .into_iter()
        .chain([("critic", context + candidate, context), ("value", context, 1)])
}

pub fn initial_parameters(sizes: Sizes, rng: &mut impl Rng) -> Vec<f32> {
    let mut parameters = Vec::new();
    for (_, inputs, outputs) in layers(sizes) {
        // Small outputs make the first policy nearly uniform.
        let gain = if outputs == 1 { 0.01 } else { 1.0 };
        let scale = gain * (2.0 / inputs as f32).sqrt();
        parameters
            .extend((0..inputs * outputs).map(|_| scale * rng.sample::<f32, _>(StandardNormal)));
        parameters.extend(std::iter::repeat_n(0.0, outputs));
    }
    parameters
}

pub fn policy(sizes: Sizes, mut parameters: &[f32], env: &Settings) -> Result<Policy> {
    let mut tensors = HashMap::new();
    for (name, inputs, outputs) in layers(sizes) {
        for (part, length) in [("weight", inputs * outputs), ("bias", outputs)] {
            tensors.insert(format!("{name}.{part}"), parameters.split_off(..length));
        }
    }
    let tensor = |name: &str| tensors.remove(name)?.map(<[f32]>::to_vec);
    Ok(Policy::new(sizes, env.mask, env.move_limit.get(), tensor)?)
}

/// [`Inputs`] whose floats have moved into tensors on the processor, for play and fitting to share.
pub struct Encoded {
    pub rest: Inputs,
    rows: [Tensor; 3],
}

impl From<Inputs> for Encoded {
    fn from(mut rest: Inputs) -> Self {
        let rows = [
            (&mut rest.columns, Inputs::COLUMN),
            (&mut rest.tables, Inputs::TABLE),
            (&mut rest.facts, Inputs::FACTS),
        ];
        Self {
            rows: rows
                .map(|(values, width)| Tensor::new(std::mem::take(values), width, Device::Host)),
            rest,
        }
    }
}

/// Some of those together, on a device.
pub struct Positions {
    columns: Tensor,
    tables: Tensor,
    facts: Tensor,
    /// Each position's columns, and its candidates.
    own_columns: Bags,
    candidates: Bags,
    /// The column that each candidate moves from, and the one that it moves to. A deal has neither.
    touched: [Bags; 2],
}

impl Positions {
    pub fn new<'a>(all: impl Iterator<Item = &'a Encoded> + Clone, device: Device) -> Self {
        let [mut own_columns, mut candidates, mut sources, mut targets] = <[Lists; 4]>::default();
        for Encoded { rest: inputs, .. } in all.clone() {
            let mut touched = inputs.touched.iter();
            for &count in &inputs.counts {
                let first = COLUMNS * candidates.len();
                let row = |column: u8| {
                    Some(first + usize::from(column)).filter(|&row| row < first + COLUMNS)
                };
                for &[from, to] in touched.by_ref().take(count) {
                    sources.push(row(from));
                    targets.push(row(to));
                }
                own_columns.push_next(COLUMNS);
                candidates.push_next(count);
            }
        }
        let [columns, tables, facts] = [0, 1, 2].map(|at| {
            Tensor::stack(&all.clone().map(|own| &own.rows[at]).collect::<Vec<_>>(), device)
        });
        Self {
            columns,
            tables,
            facts,
            own_columns: own_columns.to(device),
            candidates: candidates.to(device),
            touched: [sources, targets].map(|lists| lists.to(device)),
        }
    }
}

pub struct Output {
    /// The log of each candidate's chance of being played.
    pub log_policy: Tensor,
    /// One for each position.
    pub values: Tensor,
}

/// The layers are those of [`Sizes::layers`].
pub fn forward(sizes: Sizes, parameters: &mut Parameters<'_>, positions: &Positions) -> Output {
    let Positions { columns, tables, facts, own_columns, candidates, touched: [from, to] } =
        positions;
    let mut layer = |inputs: &[Tensor], outputs| parameters.linear(inputs, outputs, true);
    let columns = layer(std::slice::from_ref(columns), sizes.column).relu();
    let context = layer(&[own_columns.mean(&columns), tables.clone()], sizes.context).relu();
    let advice = candidates.repeat(&layer(std::slice::from_ref(&context), sizes.candidate));
    let own = [from.sum(&columns), to.sum(&columns), facts.clone()];
    let hidden = (layer(&own, sizes.candidate) + &advice).relu();
    let judged = layer(std::slice::from_ref(&hidden), sizes.judge).relu();
    let logits = layer(&[judged], 1);
    let critic = layer(&[context, candidates.mean(&hidden)], sizes.context).relu();

    let means = candidates.repeat(&candidates.mean(&logits.detach()));
    let leads = (logits - &means).clamp(-MAX_LEAD, MAX_LEAD);
    let totals = candidates.repeat(&candidates.sum(&leads.exp()).ln());
    Output { log_policy: leads - &totals, values: layer(&[critic], 1) }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::seq::IteratorRandom;
    use rand_chacha::ChaCha8Rng;
    use spider_gym_env::{Compact, Env, Start, Suits};

    use super::*;
    use crate::tensor::tests::assert_close;

    #[test]
    fn the_saved_policy_agrees_with_the_net_that_learns_on_both_devices() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let sizes = Sizes::default();
        let mut parameters = initial_parameters(sizes, &mut rng);
        parameters.iter_mut().for_each(|value| *value += rng.random_range(-0.2..0.2));

        let (mut inputs, mut settings) = (Inputs::default(), Settings::default());
        settings.mask.forbid_repeats = true;
        for suits in Suits::ALL {
            settings.suits = suits;
            let mut env = Env::<Compact>::new(settings, 0);
            for moves_left in 0..400 {
                inputs.push(env.view(), moves_left, &env.mask());
                let action = env.mask().allowed().choose(&mut rng).unwrap();
                if env.step(action).unwrap().info.ending.is_some() {
                    env.reset(Start::Next).unwrap();
                }
            }
        }

        let saved = policy(sizes, &parameters, &settings).unwrap().to_bytes();
        let mut logits = &Policy::from_bytes(&saved).unwrap().logits(&inputs)[..];
        assert!(logits.iter().any(|logit| (logit - logits[0]).abs() > 0.1));
        let mut expected = Vec::new();
        for &count in &inputs.counts {
            let own = logits.split_off(..count).unwrap();
            let total = own.iter().map(|logit| logit.exp()).sum::<f32>().ln();
            expected.extend(own.iter().map(|logit| logit - total));
        }
        let [ours, theirs] = Device::BOTH.map(|device| {
            let all = Tensor::new(parameters.clone(), parameters.len(), device);
            let (mut parameters, positions) = (
                Parameters::new(&all),
                Positions::new([&inputs.clone().into()].into_iter(), device),
            );
            let Output { log_policy, values } = forward(sizes, &mut parameters, &positions);
            assert_close(&log_policy.to_vec(), &expected);
            parameters.gradient(&(log_policy.sum() + &values.square().sum())).to_vec()
        });
        assert_close(&ours, &theirs);
    }
}
