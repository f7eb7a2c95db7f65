//! What the net is pushed towards.

use anyhow::Result;
use spider_gym_agents::SparseFeatures;
use spider_gym_agents::value::net::ValueNet;
use spider_gym_selfplay::Sample;

use super::net::{self, Inputs};
use crate::config::TdConfig;
use crate::learner::Learner;
use crate::tensor::{Bags, Device, Lists, Parameters, Tensor};

/// A sample with this much noise has a weight of 1. Without weights, the luck of deals and
/// endgames would drown the small differences between ways to turn a card.
const USUAL_NOISE: f32 = 0.3;
/// For the level of the rivals' values, for each of their rollouts. The game itself teaches it too.
const RIVALS_WEIGHT: f32 = 0.25;

/// Past about so many times a sample's noise, an error pulls no harder. Most such errors are lines
/// that the planner found after only one of the rivals, which no input foretells.
const OUTLIER: f32 = 2.0;

/// Some samples, encoded for the net and on its device.
pub struct Part {
    inputs: Inputs,
    /// The candidates of each sample.
    rivals: Bags,
    /// A row for each candidate.
    targets: Tensor,
}

impl Part {
    /// `net` has the config's shape, and its guides give the hints.
    pub fn new(
        samples: &[Sample],
        net: &ValueNet,
        config: &TdConfig,
        device: Device,
    ) -> Result<Self> {
        let mut encoder = net.value_function();
        let (mut rivals, mut targets) = (Lists::default(), Vec::new());
        let mut candidates = Vec::<SparseFeatures>::new();
        for sample in samples {
            rivals.push_next(sample.plans.len());
            let share = 1.0 / sample.plans.len() as f32;
            let mean = share * sample.plans.iter().map(|(_, target)| target).sum::<f32>();
            // How far the chance moves with the log-odds.
            let slope = (sample.expected * (1.0 - sample.expected)).max(0.01);
            let weight = (USUAL_NOISE / sample.noise).powf(1.5);
            let of_rivals = RIVALS_WEIGHT * config.determinizations.0 as f32;
            let value_weight = share * if sample.plans.len() == 1 { weight } else { of_rivals };
            let outlier = (OUTLIER * sample.noise).powi(2);
            for (row, target) in &sample.plans {
                let (candidate, lead) = (row.candidate()?, (target - mean) / slope);
                candidates.push(encoder.encode(&candidate));
                targets.extend([
                    share,
                    *target,
                    value_weight,
                    lead,
                    slope * weight,
                    outlier,
                    1.0 / outlier,
                ]);
            }
        }
        let inputs = Inputs::new(&config.net, &candidates, device);
        Ok(Self { inputs, rivals: rivals.to(device), targets: Tensor::new(targets, 7, device) })
    }

    /// The value learns each candidate's chance. Both outputs also learn the differences between
    /// rivals, which are far less noisy, since luck cancels in them. [`scalars`] reads the results.
    pub fn measure(&self, parameters: &mut Parameters<'_>, config: &TdConfig) -> Vec<Tensor> {
        let [shares, targets, value_weights, leads, lead_weights, outliers, per_outlier] =
            std::array::from_fn(|at| self.targets.column(at));
        let outputs = net::forward(&config.net, parameters, &self.inputs);
        let (values, advantages) = (outputs.column(0), outputs.column(1));
        let cross_entropy = ((values.softplus() - &(targets * &values)) * &value_weights).sum();
        let squares = [values, advantages].map(|output| {
            let means = self.rivals.repeat(&self.rivals.sum(&(shares.clone() * &output)));
            (output - &means - &leads).square()
        });
        let [first, second] =
            squares.clone().map(|squares| (squares * &per_outlier + 1.0).sqrt() - 1.0);
        let pseudo_huber = ((first + &second) * &outliers * &lead_weights).sum();
        let loss = pseudo_huber * config.rival_weight.0 as f32 + &cross_entropy;
        let errors = squares
            .into_iter()
            .chain([leads.square()])
            .map(|squares| (squares * &lead_weights).sum());
        [loss * (1.0 / config.batch.0 as f32), cross_entropy].into_iter().chain(errors).collect()
    }
}

/// Of the steps just made, on so many samples.
pub fn scalars(learner: &mut Learner, samples: usize) -> Result<Vec<(&'static str, f64)>> {
    let [_, cross_entropy, by_value, by_advantage, all, _] = learner.take_totals()?;
    let foreseen = |error: f64| if all > 0.0 { 1.0 - error / all } else { 0.0 };
    Ok(vec![
        ("loss/value", cross_entropy / samples.max(1) as f64),
        ("rivals/foreseen_by_value", foreseen(by_value)),
        ("rivals/foreseen_by_merit", foreseen(by_advantage)),
    ])
}

#[cfg(test)]
mod tests {
    use spider_gym_env::{Dealing, Layout, Suits};
    use spider_gym_selfplay::{Origin, SelfPlayConfig, Start, Task};

    use super::*;

    /// How hard two rivals pull at the advantages of a net that calls them equal.
    fn pull(gap: f32, noise: f32, device: Device) -> f32 {
        let config = SelfPlayConfig {
            dealing: Dealing::Strict,
            layout: Layout::STANDARD,
            effort: 0.5,
            perturbations: 0,
            local_search: 0,
            lambda: 1.0,
            open_variance: 0.125,
            paired_rollouts: 1.0,
            rivals: 2,
            lookahead: 1,
            determinizations: 1,
        };
        let shipped = ValueNet::shipped();
        let task = Task {
            config,
            starts: vec![Start { seed: 0, suits: Suits::Four, origin: Origin::Random }],
        };
        let mut plans = task.play(shipped).unwrap().samples.remove(0).plans;
        (plans[0].1, plans[1].1) = (0.5 + gap / 2.0, 0.5 - gap / 2.0);
        let (shape, sample) = (shipped.shape(), Sample { plans, expected: 0.5, noise });
        let config = TdConfig { net: shape.clone(), ..TdConfig::default() };
        let part = Part::new(&[sample], shipped, &config, device).unwrap();
        let zeros = Tensor::new(vec![0.0; shape.weights()], shape.weights(), device);
        let mut parameters = Parameters::new(&zeros);
        let loss = part.measure(&mut parameters, &config).remove(0);
        let slopes = parameters.gradient(&loss).to_vec();
        let output = shape.layers().iter().position(|(name, _)| name == "output").unwrap();
        shape.split(&slopes)[output].chunks(2).map(|pair| pair[1].abs()).sum()
    }

    #[test]
    fn a_gap_pulls_in_proportion_within_the_noise_and_no_harder_far_beyond_it() {
        for (noise, ratio) in [(10.0, 2.0), (0.005, 1.0)] {
            let [ours, theirs] = Device::BOTH.map(|device| pull(0.4, noise, device));
            assert!((ours / theirs - 1.0).abs() < 0.001, "{ours} is not {theirs}");
            let found = ours / pull(0.2, noise, Device::Host);
            assert!((found - ratio).abs() < 0.02, "{noise}: {found}");
        }
    }
}
