//! The value net of `spider_gym_agents`, in floats that can be differentiated.

use std::collections::HashMap;

use rand::Rng;
use rand_distr::StandardNormal;
use spider_gym_agents::value::net::{NetShape, Set, ValueNet};
use spider_gym_agents::{Input, SparseFeatures};

use crate::tensor::{Bags, Device, Lists, Parameters, Tensor};

/// With the output layers at 0 but for the hints, the net adds nothing to those.
pub fn initial_parameters(shape: &NetShape, rng: &mut impl Rng) -> Vec<f32> {
    let mut parameters = Vec::new();
    for (name, [inputs, outputs]) in shape.layers() {
        let spread = match name.as_str() {
            "column" | "rank" | "suit" | "table" => 0.03,
            "output" | "heads" | "modes" => 0.0,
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

/// Each parameter's weight decay. `output` has none: if it shrank the values, then so would the targets
/// that come from them, again and again.
pub fn decays(shape: &NetShape, decay: f32) -> Vec<f32> {
    let layer = |(name, [inputs, outputs]): (String, [usize; 2])| {
        vec![if name == "output" { 0.0 } else { decay }; inputs * outputs]
    };
    shape.layers().into_iter().flat_map(layer).collect()
}

/// The [`SparseFeatures`] of some candidates, on a device.
pub struct Inputs {
    /// For each set that the net has: the inputs of each member, and the members that each candidate
    /// has in the position beyond it, and in its afterstate.
    sets: Vec<(usize, [Bags; 3])>,
    table: Bags,
    hints: Tensor,
    /// Each candidate's own among the outputs of all heads, and among those of all modes.
    heads: Bags,
    modes: Option<Bags>,
}

impl Inputs {
    pub fn new(shape: &NetShape, candidates: &[SparseFeatures], device: Device) -> Self {
        let sets = (0..Set::ALL.len()).filter(|&set| shape.widths()[set] > 0);
        let tables = candidates.iter().map(|own| own.table.iter().map(|&input| input.into()));
        let heads = candidates.iter().enumerate().map(|(at, own)| [at * shape.heads + own.head]);
        let modes =
            candidates.iter().enumerate().map(|(at, own)| [at * NetShape::MODES + own.mode]);
        let hints = candidates.iter().flat_map(|own| own.hints).collect();
        Self {
            sets: sets
                .map(|set| (set, members(candidates, set).map(|lists| lists.to(device))))
                .collect(),
            table: tables.collect::<Lists>().to(device),
            hints: Tensor::new(hints, ValueNet::HAND_MADE.len(), device),
            heads: heads.collect::<Lists>().to(device),
            modes: shape.modes.then(|| modes.collect::<Lists>().to(device)),
        }
    }
}

/// Rivals share many of their columns, so each that differs is listed only once.
fn members(candidates: &[SparseFeatures], set: usize) -> [Lists; 3] {
    let [mut distinct, mut beyond, mut afterstates] = <[Lists; 3]>::default();
    let (mut places, mut members) = (HashMap::new(), vec![Vec::new(); Set::ALL[set].members]);
    let mut found = Vec::new();
    for candidate in candidates {
        for (number, position) in candidate.positions.iter().enumerate() {
            members.iter_mut().for_each(Vec::clear);
            for &Input { member, number } in &position[set] {
                members[usize::from(member)].push(number);
            }
            found.clear();
            found.extend(members.iter().map(|inputs| {
                places.get(inputs).copied().unwrap_or_else(|| {
                    distinct.push(inputs.iter().map(|&input| input.into()));
                    *places.entry(inputs.clone()).or_insert(distinct.len() - 1)
                })
            }));
            if number == 0 {
                beyond.push(found.iter().copied());
            }
        }
        afterstates.push(found.iter().copied());
    }
    [distinct, beyond, afterstates]
}

/// A value and an advantage for each candidate.
pub fn forward(shape: &NetShape, parameters: &mut Parameters<'_>, inputs: &Inputs) -> Tensor {
    let layers = shape.layers();
    let (mut units, mut changes) = (Vec::new(), Vec::new());
    for (set, [members, beyond, afterstates]) in &inputs.sets {
        let Set { cap, centre, .. } = Set::ALL[*set];
        let members = members.sum(&parameters.take(layers[*set].1)).clamp(0.0, cap.into());
        let beyond = beyond.sum(&members);
        changes.push(afterstates.sum(&members) - &beyond);
        units.push(beyond - f32::from(centre));
    }
    units.extend(changes);
    let table = inputs.table.sum(&parameters.take(layers[Set::ALL.len()].1));
    let mut hidden = (parameters.linear(&units, shape.hidden[0], false) + &table).relu();
    for &width in &shape.hidden[1..] {
        hidden = parameters.linear(&[hidden], width, false).relu();
    }
    units.extend([hidden, inputs.hints.clone()]);
    let mut outputs = parameters.linear(&units, 2, false);
    let heads = (shape.heads > 1).then_some((&inputs.heads, shape.heads));
    for (own, count) in heads.into_iter().chain(inputs.modes.as_ref().zip(Some(NetShape::MODES))) {
        outputs = outputs + &own.sum(&parameters.linear(&units, 2 * count, false).reshape(2));
    }
    outputs
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;
    use spider_gym_agents::hand_made::Weights;
    use spider_gym_env::Suits;

    use super::*;
    use crate::td::probe::Probe;
    use crate::tensor::tests::assert_close;

    /// The shipped net in each mode, and a random one that has every part.
    fn nets() -> Vec<(Suits, ValueNet)> {
        let shape = NetShape {
            columns: 96,
            ranks: 64,
            suits: 32,
            chains: true,
            hidden: vec![64, 32],
            heads: 5,
            modes: true,
        };
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut parameters = initial_parameters(&shape, &mut rng);
        parameters.iter_mut().for_each(|weight| *weight += rng.random_range(-0.05..0.05));
        let random = ValueNet::new(Weights::shipped(Suits::Two), &shape, parameters).unwrap();
        let shipped = Suits::ALL.map(|suits| (suits, ValueNet::shipped().clone()));
        shipped.into_iter().chain([(Suits::Two, random)]).collect()
    }

    /// The outputs in some games, and the gradient of their squares.
    fn pass(net: &ValueNet, probe: &Probe, device: Device) -> [Vec<f32>; 2] {
        let all = Tensor::new(net.parameters(), net.shape().weights(), device);
        let (mut parameters, inputs) =
            (Parameters::new(&all), Inputs::new(net.shape(), &probe.features, device));
        let outputs = forward(net.shape(), &mut parameters, &inputs);
        [outputs.to_vec(), parameters.gradient(&outputs.square().sum()).to_vec()]
    }

    #[test]
    fn the_search_s_whole_numbers_agree_with_the_floats_that_learn() {
        for (suits, net) in nets() {
            let probe = Probe::of(&net, suits, 3, |value| value);
            assert_eq!(probe.outputs, Probe::of(&net, suits, 3, |value| value.portable()).outputs);
            let [floats, _] = pass(&net, &probe, Device::Host);
            assert!(floats.len() > 200 && floats.iter().any(|output| output.abs() > 1.0));
            let pairs = probe.outputs.as_flattened().iter().zip(&floats);
            let errors: Vec<_> =
                pairs.map(|(&whole, float)| (whole as f32 - float).abs()).collect();
            let mean = errors.iter().sum::<f32>() / errors.len() as f32;
            assert!(mean < 0.01 && errors.iter().all(|&error| error < 0.1), "{suits}: {mean}");
        }
    }

    #[test]
    fn our_passes_agree_with_libtorch_s() {
        for (suits, net) in nets() {
            let probe = Probe::of(&net, suits, 1, |value| value);
            let [[_, ours], [_, theirs]] = Device::BOTH.map(|device| pass(&net, &probe, device));
            assert_eq!(ours.len(), net.shape().weights());
            for (ours, theirs) in
                net.shape().split(&ours).into_iter().zip(net.shape().split(&theirs))
            {
                assert_close(ours, theirs);
            }
        }
    }
}
