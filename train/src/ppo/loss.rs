//! What the net is pushed towards.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::net::{Net, Positions};

/// One step of all of a worker's games.
pub struct Minibatch {
    pub positions: Positions,
    /// The candidate that was played, and its log-probability then.
    pub chosen: Tensor,
    pub log_chances: Tensor,
    /// The normalised advantage; in imitation, 1 where the teacher chose, and else 0.
    pub weights: Tensor,
    pub returns: Tensor,
}

pub struct Objective {
    pub imitate: bool,
    pub clip: f64,
    pub entropy_weight: f64,
    pub value_weight: f64,
}

/// The parts of one minibatch's loss, and how far the policy had moved.
pub struct Losses(Vec<f32>);

impl Losses {
    pub fn scalars(all: &[Self]) -> impl Iterator<Item = (&'static str, f64)> {
        let mean = |at: usize| {
            all.iter().map(|losses| f64::from(losses.0[at])).sum::<f64>() / all.len() as f64
        };
        let names = ["loss/policy", "loss/value", "loss/entropy", "loss/kl"];
        names.into_iter().enumerate().map(move |(at, name)| (name, mean(at)))
    }
}

impl Objective {
    pub fn gradient(&self, net: &Net, batch: &Minibatch) -> Result<(Vec<f32>, Losses)> {
        let output = net.forward(&batch.positions);
        let log_policy = output.logits.log_softmax(1, Kind::Float);
        let log_chances = log_policy.gather(1, &batch.chosen, false).view(-1);
        let entropy = -(log_policy.exp() * &log_policy).sum_dim_intlist(1, false, None).mean(None);
        let value_loss = (output.values - &batch.returns).square().mean(None);
        let log_ratio = &log_chances - &batch.log_chances;
        let ratio = log_ratio.exp();

        let policy_loss = if self.imitate {
            -(log_chances * &batch.weights).mean(None)
        } else {
            let clipped = ratio.clamp(1.0 - self.clip, 1.0 + self.clip);
            -(&ratio * &batch.weights).minimum(&(clipped * &batch.weights)).mean(None)
        };
        let loss = &policy_loss + &value_loss * self.value_weight - &entropy * self.entropy_weight;
        let gradient = Tensor::f_run_backward(&[loss], &[&net.flat], false, false)?;

        let divergence = (ratio - 1.0 - log_ratio).mean(None);
        let parts = Tensor::stack(&[policy_loss, value_loss, entropy, divergence], 0);
        Ok(((&gradient[0]).try_into()?, Losses(parts.try_into()?)))
    }
}
