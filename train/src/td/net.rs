//! The value net of `spider_gym_agents` on `tch`.

use anyhow::Result;
use rand::Rng;
use rand_distr::StandardNormal;
use spider_gym_agents::value::net::{NetShape, Set, ValueNet};
use spider_gym_agents::{Input, SparseFeatures};
use tch::{Device, Tensor};

use super::bags::{Bags, Pooled};

/// The layers before the dense ones: the sets and the table.
const SPARSE: usize = Set::ALL.len() + 1;

/// With `output` and `heads` at 0 but for the hints, the net adds nothing to those.
pub fn initial_parameters(shape: &NetShape, rng: &mut impl Rng) -> Vec<f32> {
    let mut parameters = Vec::new();
    for (name, [inputs, outputs]) in shape.layers() {
        let spread = match name.as_str() {
            "column" | "rank" | "suit" => 0.1,
            "table" => 0.03,
            "output" | "heads" => 0.0,
            "hidden" => 0.6 / (inputs as f32).sqrt(),
            _ => (2.0 / inputs as f32).sqrt(),
        };
        let draw = |_| spread * rng.sample::<f32, _>(StandardNormal);
        parameters.extend((0..inputs * outputs).map(draw));
        if name == "output" {
            let hand_made = ValueNet::HAND_MADE.as_flattened();
            parameters.truncate(parameters.len() - hand_made.len());
            parameters.extend(hand_made);
        }
    }
    parameters
}

/// The [`SparseFeatures`] of some candidates.
pub struct Minibatch {
    sparse: [Bags; SPARSE],
    /// For each candidate, the numbers of the positions beyond it and at its afterstate.
    beyond: Vec<i64>,
    afterstates: Vec<i64>,
    heads: Vec<i64>,
    hints: Vec<f32>,
}

impl FromIterator<SparseFeatures> for Minibatch {
    fn from_iter<I: IntoIterator<Item = SparseFeatures>>(candidates: I) -> Self {
        let mut sets = Set::ALL.map(|set| Bags::new(set.members, [0.0, set.cap.into()]));
        let mut tables = Bags::new(1, [f32::MIN, f32::MAX]);
        let (mut beyond, mut afterstates) = (Vec::new(), Vec::new());
        let (mut heads, mut hints, mut positions) = (Vec::new(), Vec::new(), 0);
        for features in candidates {
            beyond.push(positions);
            positions += features.positions.len() as i64;
            afterstates.push(positions - 1);
            for position in features.positions {
                sets.iter_mut().zip(position).for_each(|(bags, inputs)| bags.push(inputs));
            }
            tables.push(features.table.into_iter().map(|number| Input { member: 0, number }));
            heads.push(features.head as i64);
            hints.extend(features.hints);
        }
        let [columns, ranks, suits] = sets;
        Self { sparse: [columns, ranks, suits, tables], beyond, afterstates, heads, hints }
    }
}

pub struct Net<'a> {
    pub shape: &'a NetShape,
    pub parameters: &'a [f32],
    /// Where libtorch does all the work. With none, the sparse layers are done by hand on the processor.
    pub device: Option<Device>,
}

/// A forward pass that can be run backwards.
pub struct Pass<'a> {
    /// A value and an advantage for each candidate.
    pub outputs: Tensor,
    /// Each sparse layer that the net has, with its number of weights.
    sparse: Vec<(&'a Bags, Pooled, usize)>,
    dense: Vec<Tensor>,
}

impl Net<'_> {
    pub fn forward<'a>(&self, batch: &'a Minibatch) -> Pass<'a> {
        let device = self.device.unwrap_or(Device::Cpu);
        let (mut sparse, mut dense, mut centres) = (Vec::new(), Vec::new(), Vec::new());
        let layers = self.shape.layers().into_iter().zip(self.shape.split(self.parameters));
        for (at, ((_, [_, width]), weights)) in
            layers.enumerate().filter(|(_, (_, all))| !all.is_empty())
        {
            let Some(bags) = batch.sparse.get(at) else {
                let weights = Tensor::from_slice(weights).view([-1, width as i64]);
                dense.push(weights.to(device).set_requires_grad(true));
                continue;
            };
            let pooled = match self.device {
                Some(device) => bags.pool_on(device, weights, width),
                None => bags.pool(weights, width),
            };
            sparse.push((bags, pooled, weights.len()));
            centres
                .extend(Set::ALL.get(at).iter().flat_map(|set| vec![f32::from(set.centre); width]));
        }

        let sums: Vec<_> = sparse.iter().map(|(_, pooled, _)| &pooled.sums).collect();
        let (table, sets) = sums.split_last().expect("every net has a table");
        let sets = Tensor::cat(sets, 1);
        let [beyond, afterstate] = [&batch.beyond, &batch.afterstates]
            .map(|numbers| sets.index_select(0, &Tensor::from_slice(numbers).to(device)));
        let pooled = Tensor::cat(
            &[&beyond - Tensor::from_slice(&centres).to(device), afterstate - &beyond],
            1,
        );
        let (layers, outputs) = dense.split_at(self.shape.hidden.len());
        let first = table.addmm(&pooled, &layers[0]).relu();
        let hidden = layers[1..].iter().fold(first, |units, layer| units.mm(layer).relu());

        let count = batch.heads.len() as i64;
        let hints = Tensor::from_slice(&batch.hints).view([count, -1]).to(device);
        let last = Tensor::cat(&[&pooled, &hidden, &hints], 1);
        let outputs = match outputs {
            [shared, heads] => {
                let all = last.mm(&(heads + shared.repeat([1, self.shape.heads as i64])));
                let chosen = Tensor::from_slice(&batch.heads).to(device).view([-1, 1, 1]);
                all.view([count, -1, 2])
                    .gather(1, &chosen.expand([-1, 1, 2], false), false)
                    .squeeze_dim(1)
            }
            _ => last.mm(&outputs[0]),
        };
        Pass { outputs, sparse, dense }
    }
}

impl Pass<'_> {
    /// The slope of `loss` along each parameter.
    pub fn gradient(&self, loss: Tensor) -> Result<Vec<f32>> {
        let leaves = self.sparse.iter().map(|(_, pooled, _)| &pooled.leaf).chain(&self.dense);
        let slopes = Tensor::f_run_backward(&[loss], &leaves.collect::<Vec<_>>(), false, false)?;
        let (mut gradient, (sparse, dense)) = (Vec::new(), slopes.split_at(self.sparse.len()));
        for ((bags, pooled, weights), slopes) in self.sparse.iter().zip(sparse) {
            gradient.extend(bags.gradient(pooled, slopes, *weights)?);
        }
        for slopes in dense {
            gradient.extend(Vec::<f32>::try_from(slopes.reshape(-1))?);
        }
        Ok(gradient)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;
    use spider_gym_agents::hand_made::Weights;
    use spider_gym_env::Suits;

    use super::*;
    use crate::td::probe::Probe;

    /// The shipped nets, and a random one that has every part.
    fn nets() -> Vec<(Suits, ValueNet)> {
        let shape = NetShape {
            columns: 96,
            ranks: 64,
            suits: 32,
            chains: true,
            hidden: vec![64, 32],
            heads: 5,
        };
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut parameters = initial_parameters(&shape, &mut rng);
        parameters.iter_mut().for_each(|weight| *weight += rng.random_range(-0.05..0.05));
        let random = ValueNet::new(Weights::shipped(Suits::Two), &shape, parameters).unwrap();
        let shipped = Suits::ALL.map(|suits| (suits, ValueNet::shipped(suits).clone()));
        shipped.into_iter().chain([(Suits::Two, random)]).collect()
    }

    #[test]
    fn the_search_s_whole_numbers_agree_with_tch() {
        for (suits, net) in nets() {
            let probe = Probe::of(&net, suits, 3, |value| value);
            assert_eq!(probe.outputs, Probe::of(&net, suits, 3, |value| value.portable()).outputs);
            let (shape, parameters) = (net.shape(), &net.parameters());
            let batch = probe.features.into_iter().collect();
            let theirs = Net { shape, parameters, device: None }.forward(&batch).outputs;
            let ours = Tensor::from_slice(probe.outputs.as_flattened()).view([-1, 2]);
            assert!(probe.outputs.len() > 100 && ours.std(true).double_value(&[]) > 0.3);
            let errors = (ours - theirs).abs();
            let [mean, most] =
                [errors.mean(None), errors.max()].map(|error| error.double_value(&[]));
            assert!(mean < 0.01 && most < 0.1, "{suits}: {mean}, {most}");
        }
    }

    #[test]
    fn the_passes_by_hand_agree_with_those_that_a_gpu_would_make() {
        for (suits, net) in nets() {
            let (shape, parameters) = (net.shape(), &net.parameters());
            let batch = Probe::of(&net, suits, 1, |value| value).features.into_iter().collect();
            let [ours, theirs] = [None, Some(Device::Cpu)].map(|device| {
                let pass = Net { shape, parameters, device }.forward(&batch);
                pass.gradient(pass.outputs.square().mean(None)).unwrap()
            });
            assert_eq!(ours.len(), parameters.len());
            for (ours, theirs) in shape.split(&ours).into_iter().zip(shape.split(&theirs)) {
                let error: f32 = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).sum();
                let size: f32 = theirs.iter().map(|slope| slope.abs()).sum();
                assert!(ours.is_empty() || error < 0.002 * size, "{suits}: {error} of {size}");
            }
        }
    }
}
