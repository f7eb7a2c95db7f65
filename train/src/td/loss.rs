//! What the net is pushed towards.

use anyhow::Result;
use derive_more::{Add, Sum};
use spider_gym_agents::NetValue;
use spider_gym_selfplay::Sample;
use tch::{Device, Reduction, Tensor};

use super::net::{Minibatch, Net};
use crate::config::TdConfig;

/// A sample with this much noise has a weight of 1. Without weights, the luck of deals and
/// endgames would drown the small differences between ways to turn a card.
const USUAL_NOISE: f32 = 0.3;
/// For the level of the rivals' values, for each of their rollouts. The game itself teaches it too.
const RIVALS_WEIGHT: f32 = 0.25;

/// Past about so many times a sample's noise, an error pulls no harder. Most such errors are lines
/// that the planner found after only one of the rivals, which no input foretells.
const OUTLIER: f32 = 1.0;

/// Sums over some samples.
#[derive(Clone, Copy, Default, Add, Sum)]
pub struct Losses {
    value: f64,
    /// The squared errors of the differences between rivals: by the values, by the advantages, and
    /// by calling them all equal.
    by_value: f64,
    by_advantage: f64,
    all: f64,
    samples: usize,
}

impl Losses {
    /// The two `foreseen` scalars are the R² of the differences between rival plans.
    pub fn scalars(self) -> [(&'static str, f64); 3] {
        let Self { by_value, by_advantage, all, .. } = self;
        let share = |error: f64| if all > 0.0 { 1.0 - error / all } else { 0.0 };
        [
            ("loss/value", self.value / self.samples.max(1) as f64),
            ("rivals/foreseen_by_value", share(by_value)),
            ("rivals/foreseen_by_merit", share(by_advantage)),
        ]
    }
}

/// The value learns each candidate's chance. Both outputs also learn the differences between rivals,
/// which are far less noisy, since luck cancels in them. The gradient is a sum over the samples.
pub fn gradient(
    net: &Net<'_>,
    mut encoder: NetValue,
    samples: &[&Sample],
    config: &TdConfig,
) -> Result<(Vec<f32>, Losses)> {
    let (rival_weight, rollouts) = (config.rival_weight.0, config.determinizations.0 as f32);
    let device = net.device.unwrap_or(Device::Cpu);
    let (mut owners, mut facts) = (Vec::new(), Vec::new());
    for (owner, sample) in (0i64..).zip(samples) {
        let share = 1.0 / sample.plans.len() as f32;
        let mean = share * sample.plans.iter().map(|(_, target)| target).sum::<f32>();
        // How far the chance moves with the log-odds.
        let slope = (sample.expected * (1.0 - sample.expected)).max(0.01);
        let weight = (USUAL_NOISE / sample.noise).powf(1.5);
        let value_weight =
            share * if sample.plans.len() == 1 { weight } else { RIVALS_WEIGHT * rollouts };
        for &(_, target) in &sample.plans {
            owners.push(owner);
            let (lead, outlier) = ((target - mean) / slope, OUTLIER * sample.noise);
            facts.extend([share, target, value_weight, lead, slope * weight, outlier * outlier]);
        }
    }
    let owners = Tensor::from_slice(&owners).to(device);
    let facts = Tensor::from_slice(&facts).view([-1, 6]).to(device);
    let [shares, targets, value_weights, leads, lead_weights, outliers] =
        [0, 1, 2, 3, 4, 5].map(|at| facts.narrow(1, at, 1));
    let plans = samples.iter().flat_map(|sample| &sample.plans);
    let batch: Minibatch =
        plans.map(|(row, _)| Ok(encoder.encode(&row.candidate()?))).collect::<Result<_>>()?;

    let pass = net.forward(&batch);
    let values = pass.outputs.narrow(1, 0, 1);
    let value = values.binary_cross_entropy_with_logits(
        &targets,
        Some(&value_weights),
        None,
        Reduction::Sum,
    );
    let zeros = Tensor::zeros([samples.len() as i64, 2], (facts.kind(), device));
    let means = zeros.index_add(0, &owners, &(&pass.outputs * shares)).index_select(0, &owners);
    let squares = (&pass.outputs - means - &leads).square();
    let pseudo_huber = ((&squares / &outliers + 1.0).sqrt() - 1.0) * outliers;
    let gradient =
        pass.gradient(&value + (pseudo_huber * &lead_weights).sum(None) * rival_weight)?;

    let errors = (squares * &lead_weights).sum_dim_intlist(0, false, None);
    let all = (leads.square() * lead_weights).sum(None);
    let [by_value, by_advantage, all] =
        [errors.get(0), errors.get(1), all].map(|sum| sum.double_value(&[]));
    Ok((
        gradient,
        Losses {
            value: value.double_value(&[]),
            by_value,
            by_advantage,
            all,
            samples: samples.len(),
        },
    ))
}

#[cfg(test)]
mod tests {
    use spider_gym_agents::value::net::ValueNet;
    use spider_gym_env::{Dealing, Suits};
    use spider_gym_selfplay::{SelfPlayConfig, Start, Task};

    use super::*;

    /// How hard two rivals pull at the advantages of a net that calls them equal.
    fn pull(gap: f32, noise: f32) -> f32 {
        let config = SelfPlayConfig {
            suits: Suits::Four,
            dealing: Dealing::Strict,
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
        let shipped = ValueNet::shipped(Suits::Four);
        let task = Task { config, starts: vec![Start { seed: 0, after: None }] };
        let mut plans = task.play(shipped).unwrap().samples.remove(0).plans;
        (plans[0].1, plans[1].1) = (0.5 + gap / 2.0, 0.5 - gap / 2.0);
        let (shape, sample) = (shipped.shape(), Sample { plans, expected: 0.5, noise });
        let net = Net { shape, parameters: &vec![0.0; shape.weights()], device: None };
        let (slopes, _) =
            gradient(&net, shipped.value_function(), &[&sample], &TdConfig::default()).unwrap();
        let output = shape.layers().iter().position(|(name, _)| name == "output").unwrap();
        shape.split(&slopes)[output].chunks(2).map(|pair| pair[1].abs()).sum()
    }

    #[test]
    fn a_gap_pulls_in_proportion_within_the_noise_and_no_harder_far_beyond_it() {
        for (noise, ratio) in [(10.0, 2.0), (0.01, 1.0)] {
            let found = pull(0.4, noise) / pull(0.2, noise);
            assert!((found - ratio).abs() < 0.02, "{noise}: {found}");
        }
    }
}
