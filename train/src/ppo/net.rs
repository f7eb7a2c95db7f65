//! The agents' `Policy` on `tch`, with a critic beside it.

use std::collections::HashMap;

use anyhow::Result;
use rand::Rng;
use rand_distr::StandardNormal;
use spider_gym_agents::policy::{Inputs, Policy, Sizes};
use spider_gym_env::{COLUMNS, Settings};
use tch::{Device, Kind, Tensor};

/// Pads each position's logits to one width. Infinity would turn the entropy into NaN.
const IMPOSSIBLE: f64 = -1e9;

/// How one flat vector holds the net's parameters: each layer's weight, then its bias.
#[derive(Clone, Copy)]
pub struct Layout {
    pub sizes: Sizes,
    pub device: Device,
}

impl Layout {
    /// Each layer's name, inputs and outputs. Only training needs the last two.
    fn layers(self) -> impl Iterator<Item = (&'static str, usize, usize)> {
        let Sizes { context, candidate, .. } = self.sizes;
        self.sizes
            .layers()
            .into_iter()
            .chain([("critic", context + candidate, context), ("value", context, 1)])
    }

    pub fn initial_parameters(self, rng: &mut impl Rng) -> Vec<f32> {
        let mut parameters = Vec::new();
        for (_, inputs, outputs) in self.layers() {
            // Small outputs make the first policy nearly uniform.
            let gain = if outputs == 1 { 0.01 } else { 1.0 };
            let scale = gain * (2.0 / inputs as f32).sqrt();
            parameters.extend(
                (0..inputs * outputs).map(|_| scale * rng.sample::<f32, _>(StandardNormal)),
            );
            parameters.extend(std::iter::repeat_n(0.0, outputs));
        }
        parameters
    }

    pub fn net(self, parameters: &[f32]) -> Net {
        let flat = Tensor::from_slice(parameters).to(self.device).set_requires_grad(true);
        let lengths = self.layers().flat_map(|(_, inputs, outputs)| [inputs * outputs, outputs]);
        let parts = flat.split_with_sizes(lengths.map(|n| n as i64).collect::<Vec<_>>(), 0);
        let layer = |((name, inputs, _), pair): ((_, usize, _), &[Tensor])| {
            (
                name,
                Linear { weight: pair[0].view([inputs as i64, -1]), bias: pair[1].shallow_clone() },
            )
        };
        Net {
            layers: self.layers().zip(parts.chunks(2)).map(layer).collect(),
            flat,
            device: self.device,
        }
    }

    pub fn policy(self, mut parameters: &[f32], env: &Settings) -> Result<Policy> {
        let mut tensors = HashMap::new();
        for (name, inputs, outputs) in self.layers() {
            for (part, length) in [("weight", inputs * outputs), ("bias", outputs)] {
                tensors.insert(format!("{name}.{part}"), parameters.split_off(..length));
            }
        }
        let tensor = |name: &str| tensors.remove(name)?.map(<[f32]>::to_vec);
        Ok(Policy::new(self.sizes, env.mask, env.move_limit.get(), tensor)?)
    }
}

struct Linear {
    weight: Tensor,
    bias: Tensor,
}

impl Linear {
    fn of(&self, input: &Tensor) -> Tensor {
        self.bias.addmm(input, &self.weight)
    }
}

pub struct Net {
    pub flat: Tensor,
    pub device: Device,
    layers: HashMap<&'static str, Linear>,
}

/// [`Inputs`] as tensors.
pub struct Positions {
    columns: Tensor,
    tables: Tensor,
    facts: Tensor,
    /// For each candidate: its position, its two rows of `columns`, and whether it has them.
    owners: Tensor,
    touched: Tensor,
    moves_block: Tensor,
    /// Each candidate's place in a grid of one row for each position, `width` wide.
    places: Tensor,
    pub width: usize,
    /// One over each position's number of candidates.
    shares: Tensor,
}

impl Positions {
    pub fn new(inputs: &Inputs, device: Device) -> Self {
        let counts = &inputs.counts;
        let width = counts.iter().copied().max().unwrap_or(0).max(1);
        let (mut owners, mut places) = (Vec::new(), Vec::new());
        for (position, &count) in counts.iter().enumerate() {
            owners.extend(std::iter::repeat_n(position as i64, count));
            places.extend((0..count).map(|candidate| (position * width + candidate) as i64));
        }
        let candidates = owners.iter().zip(&inputs.touched);
        let row =
            |owner: i64, column: u8| owner * COLUMNS as i64 + i64::from(column) % COLUMNS as i64;
        let touched: Vec<_> =
            candidates.flat_map(|(&owner, columns)| columns.map(|c| row(owner, c))).collect();
        let moves_block: Vec<_> =
            inputs.touched.iter().map(|[from, to]| f32::from(from != to)).collect();
        let shares: Vec<_> = counts.iter().map(|&count| 1.0 / count.max(1) as f32).collect();

        let rows = |values: &[f32], width: usize| {
            Tensor::from_slice(values)
                .view([(values.len() / width) as i64, width as i64])
                .to(device)
        };
        let indices = |values: &[i64]| Tensor::from_slice(values).to(device);
        Self {
            columns: rows(&inputs.columns, Inputs::COLUMN),
            tables: rows(&inputs.tables, Inputs::TABLE),
            facts: rows(&inputs.facts, Inputs::FACTS),
            owners: indices(&owners),
            touched: indices(&touched),
            moves_block: rows(&moves_block, 1),
            places: indices(&places),
            width,
            shares: rows(&shares, 1),
        }
    }
}

pub struct Output {
    /// A row for each position, with its candidates first.
    pub logits: Tensor,
    pub values: Tensor,
}

impl Net {
    pub fn forward(&self, positions: &Positions) -> Output {
        let layer = |name: &str| &self.layers[name];
        let (count, candidates) = (positions.tables.size()[0], positions.facts.size()[0]);
        let options = (Kind::Float, self.device);

        let columns = layer("column").of(&positions.columns).relu_();
        let column_width = columns.size()[1];
        let mean = columns.view([count, COLUMNS as i64, -1]).mean_dim(1, false, None);
        let context = layer("context").of(&Tensor::cat(&[&mean, &positions.tables], 1)).relu_();

        // One layer over the columns and the facts, in two products: the facts need no gradient.
        let Linear { weight, bias } = layer("candidate");
        let weights = weight.split_with_sizes([2 * column_width, Inputs::FACTS as i64], 0);
        let pairs =
            columns.index_select(0, &positions.touched).view([candidates, 2 * column_width]);
        let hidden = (layer("advice").of(&context) + bias)
            .index_select(0, &positions.owners)
            .addmm_(&(pairs * &positions.moves_block), &weights[0])
            .addmm_(&positions.facts, &weights[1])
            .relu_();

        let logits = layer("logit").of(&layer("judge").of(&hidden).relu_()).view(-1);
        let grid = Tensor::full([count * positions.width as i64], IMPOSSIBLE, options);
        let logits = grid.scatter(0, &positions.places, &logits).view([count, -1]);

        let sums = Tensor::zeros([count, hidden.size()[1]], options).index_add_(
            0,
            &positions.owners,
            &hidden,
        );
        let summary = Tensor::cat(&[context, sums * &positions.shares], 1);
        let values = layer("value").of(&layer("critic").of(&summary).relu_()).view(-1);
        Output { logits, values }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::seq::IteratorRandom;
    use rand_chacha::ChaCha8Rng;
    use spider_gym_env::{Compact, Env, Start, Suits};

    use super::*;

    #[test]
    fn the_saved_policy_agrees_with_tch() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let layout = Layout { sizes: Sizes::default(), device: Device::Cpu };
        let mut parameters = layout.initial_parameters(&mut rng);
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

        let saved = layout.policy(&parameters, &settings).unwrap().to_bytes();
        let ours = Policy::from_bytes(&saved).unwrap().logits(&inputs);
        let grid = layout.net(&parameters).forward(&Positions::new(&inputs, Device::Cpu)).logits;
        let theirs = Vec::<f32>::try_from(grid.masked_select(&grid.gt(IMPOSSIBLE))).unwrap();
        assert_eq!(ours.len(), theirs.len());
        assert!(ours.iter().any(|logit| (logit - ours[0]).abs() > 0.1));
        for (ours, theirs) in ours.iter().zip(theirs) {
            assert!((ours - theirs).abs() < 1e-4, "{ours} is not {theirs}");
        }
    }
}
