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
    rivals: Rivals,
    /// For each candidate: its target, its weights for the value and among rivals, the square of
    /// the error at which it is an outlier, and one over that.
    columns: Tensor,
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
        let (mut candidates, mut columns) = (Vec::<SparseFeatures>::new(), Vec::new());
        for sample in samples {
            let weight = (USUAL_NOISE / sample.noise).powf(1.5);
            let of_rivals = RIVALS_WEIGHT * config.determinizations.0 as f32;
            let count = sample.plans.len();
            let value_weight = if count == 1 { weight } else { of_rivals / count as f32 };
            let (rival_weight, outlier) =
                (slope(sample) * weight, (OUTLIER * sample.noise).powi(2));
            for (row, target) in &sample.plans {
                candidates.push(encoder.encode(&row.candidate()?));
                columns.extend([*target, value_weight, rival_weight, outlier, 1.0 / outlier]);
            }
        }
        Ok(Self {
            inputs: Inputs::new(&config.net, &candidates, device),
            rivals: Rivals::new(samples, device),
            columns: Tensor::new(columns, 5, device),
        })
    }

    /// The value learns each candidate's chance. Both outputs also learn the differences between
    /// rivals, which are far less noisy, since luck cancels in them. [`scalars`] reads the results.
    pub fn measure(&self, parameters: &mut Parameters<'_>, config: &TdConfig) -> Vec<Tensor> {
        let [targets, value_weights, rival_weights, outliers, per_outlier] =
            std::array::from_fn(|at| self.columns.column(at));
        let outputs = net::forward(&config.net, parameters, &self.inputs);
        let (values, advantages) = (outputs.column(0), outputs.column(1));
        let cross_entropy =
            ((values.softplus() - &(targets.clone() * &values)) * &value_weights).sum();
        let squares =
            [values, advantages].map(|output| self.rivals.errors(output, &targets).square());
        let [first, second] =
            squares.clone().map(|squares| (squares * &per_outlier + 1.0).sqrt() - 1.0);
        let pseudo_huber = ((first + &second) * &outliers * &rival_weights).sum();
        let loss = pseudo_huber * config.rival_weight.0 as f32 + &cross_entropy;
        let errors = squares
            .into_iter()
            .chain([self.rivals.leads(targets).square()])
            .map(|squares| (squares * &rival_weights).sum());
        [loss * (1.0 / config.batch.0 as f32), cross_entropy].into_iter().chain(errors).collect()
    }
}

/// How the candidates of each sample are compared.
struct Rivals {
    samples: Bags,
    /// For each candidate: 1 if it is the chosen one, that one's log-odds, and one over its [`slope`].
    columns: Tensor,
}

impl Rivals {
    fn new(samples: &[Sample], device: Device) -> Self {
        let (mut lists, mut columns) = (Lists::default(), Vec::new());
        for sample in samples {
            lists.push_next(sample.plans.len());
            let chance = sample.expected.clamp(1e-4, 1.0 - 1e-4);
            let (log_odds, scale) = ((chance / (1.0 - chance)).ln(), 1.0 / slope(sample));
            let row = |at| [f32::from(at == 0), log_odds, scale];
            columns.extend((0..sample.plans.len()).flat_map(row));
        }
        Self { samples: lists.to(device), columns: Tensor::new(columns, 3, device) }
    }

    /// How far each chance is above its sample's mean, in about the units of log-odds.
    fn leads(&self, chances: Tensor) -> Tensor {
        let means = self.samples.repeat(&self.samples.mean(&chances));
        (chances - &means) * &self.columns.column(2)
    }

    /// Outputs are compared with their targets as chances. To turn the targets into log-odds by one
    /// slope would stretch each gap towards even odds, and bootstrapping would compound that.
    fn errors(&self, output: Tensor, targets: &Tensor) -> Tensor {
        let chosen = self.samples.sum(&(self.columns.column(0) * &output));
        let log_odds = output - &self.samples.repeat(&chosen) + &self.columns.column(1);
        self.leads(log_odds.sigmoid() - targets)
    }
}

/// How far the chosen plan's chance moves with its log-odds.
fn slope(sample: &Sample) -> f32 {
    (sample.expected * (1.0 - sample.expected)).max(0.01)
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

    /// Two rivals with these targets.
    fn rivals(targets: [f32; 2], expected: f32, noise: f32) -> Sample {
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
        let task = Task {
            config,
            starts: vec![Start { seed: 0, suits: Suits::Four, origin: Origin::Random }],
        };
        let mut plans = task.play(ValueNet::shipped()).unwrap().samples.remove(0).plans;
        (plans[0].1, plans[1].1) = targets.into();
        Sample { plans, expected, noise }
    }

    #[test]
    fn the_true_log_odds_of_rivals_have_no_error_however_far_from_even_they_are() {
        for targets in [[0.9, 0.6], [0.2, 0.05], [0.97, 0.99]] {
            let rivals = Rivals::new(&[rivals(targets, targets[0], 0.1)], Device::Host);
            let column = |values: [f32; 2]| Tensor::new(values.into(), 1, Device::Host);
            let error = |outputs| rivals.errors(column(outputs), &column(targets)).to_vec()[0];
            // An advantage has no level of its own.
            assert!(error(targets.map(|own| (own / (1.0 - own)).ln() + 3.0)).abs() < 1e-4);
            assert!(error([0.0; 2]).abs() > 0.3);
        }
    }

    /// How hard two rivals pull at the advantages of a net that calls them equal.
    fn pull(gap: f32, noise: f32, device: Device) -> f32 {
        let shipped = ValueNet::shipped();
        let (shape, sample) =
            (shipped.shape(), rivals([0.5 + gap / 2.0, 0.5 - gap / 2.0], 0.5, noise));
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
