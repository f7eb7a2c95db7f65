//! The value net of `spider_gym_agents` on `tch`.

use anyhow::Result;
use rand::Rng;
use rand_distr::StandardNormal;
use spider_gym_agents::unstable::{SparseFeatures, ValueNet, Weights};
use spider_gym_env::COLUMNS;
use tch::{Device, Tensor};

use super::bags::Bags;

/// The spread of each layer's first weights. With `output` at 0 the net adds nothing to its hints.
const SPREADS: [f32; 4] = [0.1, 0.03, 0.05, 0.0];

pub fn initial_parameters(rng: &mut impl Rng) -> Vec<f32> {
    let mut parameters = Vec::new();
    for ((_, [inputs, outputs]), spread) in ValueNet::LAYERS.into_iter().zip(SPREADS) {
        let draw = |_| spread * rng.sample::<f32, _>(StandardNormal);
        parameters.extend((0..inputs * outputs).map(draw));
    }
    let hand_made = ValueNet::HAND_MADE.as_flattened();
    parameters.truncate(parameters.len() - hand_made.len());
    parameters.extend(hand_made);
    parameters
}

pub fn export(guide: Weights, mut parameters: &[f32]) -> Result<ValueNet> {
    let layer = |_: &str, [inputs, outputs]: [usize; 2]| {
        parameters.split_off(..inputs * outputs).map(<[f32]>::to_vec)
    };
    Ok(ValueNet::new(guide, layer)?)
}

/// [`SparseFeatures`] as tensors.
pub struct Minibatch {
    columns: Bags,
    tables: Bags,
    /// For each candidate, the numbers of the positions beyond it and at its afterstate.
    beyond: Tensor,
    afterstates: Tensor,
    hints: Tensor,
}

impl Minibatch {
    pub fn new<'a>(features: impl Iterator<Item = &'a SparseFeatures>, device: Device) -> Self {
        let (mut columns, mut tables) = (Vec::new(), Vec::new());
        let (mut beyond, mut afterstates, mut hints) = (Vec::new(), Vec::new(), Vec::new());
        for features in features {
            beyond.push((columns.len() / COLUMNS) as i64);
            let mut inputs = &features.column_inputs[..];
            let lengths = features.column_lengths.iter();
            columns.extend(lengths.flat_map(|&length| inputs.split_off(..usize::from(length))));
            afterstates.push((columns.len() / COLUMNS) as i64 - 1);
            tables.push(&features.table_inputs[..]);
            hints.extend(features.hints);
        }
        let [column_inputs, table_inputs, ..] = ValueNet::LAYERS.map(|(_, [inputs, _])| inputs);
        Self {
            columns: Bags::new(&columns, column_inputs, device),
            tables: Bags::new(&tables, table_inputs, device),
            hints: Tensor::from_slice(&hints).view([beyond.len() as i64, -1]).to(device),
            beyond: Tensor::from_slice(&beyond).to(device),
            afterstates: Tensor::from_slice(&afterstates).to(device),
        }
    }
}

/// The layers, in the order of [`ValueNet::LAYERS`].
pub struct Net([Tensor; 4]);

/// The sums of the two sparse layers, and the weights of the two dense ones.
type Leaves = [Tensor; 4];

/// A forward pass that can be run backwards.
pub struct Pass<'a> {
    pub outputs: Tensor,
    batch: &'a Minibatch,
    leaves: Leaves,
}

impl Net {
    pub fn new(mut parameters: &[f32], device: Device) -> Self {
        Self(ValueNet::LAYERS.map(|(_, [inputs, outputs])| {
            let values = parameters.split_off(..inputs * outputs).unwrap_or_default();
            Tensor::from_slice(values).view([inputs as i64, outputs as i64]).to(device)
        }))
    }

    /// A value and an advantage for each candidate.
    pub fn outputs(&self, batch: &Minibatch) -> Tensor {
        Self::above(&self.leaves(batch), batch)
    }

    pub fn forward<'a>(&self, batch: &'a Minibatch) -> Pass<'a> {
        let leaves = self.leaves(batch).map(|leaf| leaf.set_requires_grad(true));
        Pass { outputs: Self::above(&leaves, batch), batch, leaves }
    }

    fn leaves(&self, batch: &Minibatch) -> Leaves {
        let Self([column, table, hidden, output]) = self;
        [batch.columns.sums(column), batch.tables.sums(table), hidden.detach(), output.detach()]
    }

    fn above([columns, tables, hidden, output]: &Leaves, batch: &Minibatch) -> Tensor {
        let units = columns.clamp(0.0, ValueNet::CAP);
        let sums =
            units.view([-1, COLUMNS as i64, units.size()[1]]).sum_dim_intlist(1, false, None);
        let [beyond, afterstate] =
            [&batch.beyond, &batch.afterstates].map(|numbers| sums.index_select(0, numbers));
        let pooled = Tensor::cat(&[&beyond - ValueNet::CENTRE, afterstate - &beyond], 1);
        let hidden = tables.addmm(&pooled, hidden).relu();
        Tensor::cat(&[&pooled, &hidden, &batch.hints], 1).mm(output)
    }
}

impl Pass<'_> {
    /// The slope of `loss` along each parameter.
    pub fn gradient(&self, loss: Tensor) -> Result<Vec<f32>> {
        let mut slopes = Tensor::f_run_backward(&[loss], &self.leaves, false, false)?;
        slopes[0] = self.batch.columns.spread(&slopes[0]);
        slopes[1] = self.batch.tables.spread(&slopes[1]);
        let flat: Vec<_> = slopes.iter().map(|slopes| slopes.reshape(-1)).collect();
        Ok(Tensor::cat(&flat, 0).try_into()?)
    }
}

#[cfg(test)]
mod tests {
    use spider_gym_env::Suits;

    use super::*;
    use crate::td::probe::Probe;

    #[test]
    fn the_search_s_whole_numbers_agree_with_tch() {
        for suits in Suits::ALL {
            let shipped = ValueNet::shipped(suits);
            let probe = Probe::shipped(suits, 3, |value| value);
            let batch = Minibatch::new(probe.features.iter(), Device::Cpu);
            let theirs = Net::new(&shipped.parameters(), Device::Cpu).outputs(&batch);
            let ours = Tensor::from_slice(probe.outputs.as_flattened()).view([-1, 2]);
            assert!(probe.outputs.len() > 100 && ours.std(true).double_value(&[]) > 0.3);
            let errors = (ours - theirs).abs();
            let [mean, most] =
                [errors.mean(None), errors.max()].map(|error| error.double_value(&[]));
            assert!(mean < 0.01 && most < 0.1, "{suits}: {mean}, {most}");
        }
    }

    #[test]
    fn the_gradient_is_the_slope_of_the_outputs() {
        let shipped = ValueNet::shipped(Suits::Two);
        let features = Probe::shipped(Suits::Two, 1, |value| value).features;
        let (batch, parameters) =
            (Minibatch::new(features.iter(), Device::Cpu), shipped.parameters());
        let pass = Net::new(&parameters, Device::Cpu).forward(&batch);
        let gradient = pass.gradient(pass.outputs.mean(None)).unwrap();
        let mut start = 0;
        for (name, [inputs, outputs]) in ValueNet::LAYERS {
            let layer = start..start + inputs * outputs;
            let norm =
                gradient[layer.clone()].iter().map(|slope| slope * slope).sum::<f32>().sqrt();
            let [behind, ahead] = [-0.002, 0.002].map(|step| {
                let mut moved = parameters.clone();
                layer.clone().for_each(|at| moved[at] += step * gradient[at] / norm);
                Net::new(&moved, Device::Cpu).outputs(&batch).mean(None).double_value(&[]) as f32
            });
            assert!(((ahead - behind) / 0.004 / norm - 1.0).abs() < 0.05, "{name}");
            start = layer.end;
        }
    }
}
