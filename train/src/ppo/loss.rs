//! What the net is pushed towards.

use spider_gym_agents::policy::Sizes;

use super::net::{self, Encoded, Positions};
use crate::tensor::{Bags, Device, Lists, Parameters, Tensor};

/// One step of each of a group's games.
pub struct Steps {
    pub inputs: Encoded,
    pub targets: Vec<Target>,
}

pub struct Target {
    /// The candidate that was played, and its log-probability then.
    pub chosen: usize,
    pub log_chance: f32,
    /// The normalised advantage; in imitation, 1 where the teacher chose, and else 0.
    pub weight: f32,
    /// The discounted rewards from here on.
    pub earned: f32,
}

/// Some [`Steps`] on a device.
pub struct Part {
    positions: Positions,
    chosen: Bags,
    targets: Tensor,
}

impl Part {
    pub fn new(all: &[Steps], device: Device) -> Self {
        let (mut chosen, mut targets, mut first) = (Lists::default(), Vec::new(), 0);
        for (target, count) in
            all.iter().flat_map(|own| own.targets.iter().zip(&own.inputs.rest.counts))
        {
            chosen.push([first + target.chosen]);
            targets.extend([target.log_chance, target.weight, target.earned]);
            first += count;
        }
        let positions = Positions::new(all.iter().map(|own| &own.inputs), device);
        Self { positions, chosen: chosen.to(device), targets: Tensor::new(targets, 3, device) }
    }
}

pub struct Objective {
    pub sizes: Sizes,
    /// The positions in a minibatch.
    pub count: usize,
    pub imitate: bool,
    pub clip: f32,
    pub entropy_weight: f32,
    pub value_weight: f32,
}

impl Objective {
    /// What [`measure`](Self::measure) gives after the loss, and then what a step adds.
    pub const SCALARS: [&str; 5] =
        ["loss/policy", "loss/value", "loss/entropy", "loss/kl", "loss/gradient_norm"];

    /// A part's share of a minibatch's means.
    pub fn measure(&self, parameters: &mut Parameters<'_>, part: &Part) -> Vec<Tensor> {
        let [old_log_chances, weights, returns] = std::array::from_fn(|at| part.targets.column(at));
        let net::Output { log_policy, values } =
            net::forward(self.sizes, parameters, &part.positions);
        let mean = |values: Tensor| values.sum() * (1.0 / self.count as f32);
        let log_chances = part.chosen.sum(&log_policy);
        let entropy = mean(log_policy.exp() * &log_policy) * -1.0;
        let value_loss = mean((values - &returns).square());
        let log_ratio = log_chances.clone() - &old_log_chances;
        let ratio = log_ratio.exp();
        let gains = if self.imitate {
            log_chances * &weights
        } else {
            let clipped = ratio.clamp(1.0 - self.clip, 1.0 + self.clip) * &weights;
            (weights * &ratio).minimum(&clipped)
        };
        let policy_loss = mean(gains) * -1.0;
        let loss = value_loss.clone() * self.value_weight + &policy_loss
            - &(entropy.clone() * self.entropy_weight);
        vec![loss, policy_loss, value_loss, entropy, mean(ratio - 1.0 - &log_ratio)]
    }
}
