//! The settings of each way of learning. `docs/training.md` explains them.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;
use spider_gym_agents::policy::Sizes;
use spider_gym_agents::value::net::NetShape;
use spider_gym_env::Suits;

use super::checked::{Amount, Count, Effort, Share};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub struct TdConfig {
    /// The most games in an update.
    #[default(Count(1000))]
    pub games: Count<100_000>,
    /// The modes that new games are drawn from, if not the run's own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suits: Vec<Suits>,
    #[default(Effort(1.0))]
    pub effort: Effort,
    /// Searches that the net leads, at each choice.
    pub perturbations: u8,
    /// The most rounds of it at each choice.
    pub local_search: u8,
    #[default(Share(0.4))]
    pub lambda: Share,
    #[default(Share(0.125))]
    pub open_variance: Share,
    // Stored configs may call it so.
    #[serde(alias = "trials")]
    #[default(Share(0.4))]
    pub paired_rollouts: Share,
    #[default(Count(4))]
    pub rivals: Count<64>,
    #[default(Count(2))]
    pub lookahead: Count<44>,
    #[default(Count(1))]
    pub determinizations: Count<1000>,
    /// The share of games that start from a stored position.
    pub restarts: Share,
    /// The samples that are kept. Those of the last update always are.
    pub replay: u32,
    #[default(Count(2))]
    pub epochs: Count<100>,
    /// Samples in a step of the optimiser.
    #[default(Count(256))]
    pub batch: Count<1_000_000>,
    /// The steps between renewals of SOAP's axes. With 0 the optimiser is Adam.
    pub precondition_every: u32,
    // Stored configs may have it.
    #[serde(skip_serializing)]
    pub workers: IgnoredAny,
    #[default(Share(0.0015))]
    pub learning_rate: Share,
    #[default(Share(0.00005))]
    pub final_learning_rate: Share,
    #[default(Amount(4.0))]
    pub rival_weight: Amount,
    #[default(Share(0.05))]
    pub weight_decay: Share,
    /// How far the weights that play move towards those that learn, at each step.
    #[default(Share(0.01))]
    pub averaging: Share,
    #[serde(deserialize_with = "possible_shape")]
    pub net: NetShape,
}

fn possible_shape<'de, D: serde::Deserializer<'de>>(input: D) -> Result<NetShape, D::Error> {
    let shape = NetShape::deserialize(input)?;
    shape.check().map(|()| shape).map_err(serde::de::Error::custom)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub struct PpoConfig {
    #[default(Count(2))]
    pub workers: Count<256>,
    /// `workers` times so many are played at once, and one step of them all is a minibatch.
    #[default(Count(256))]
    pub games: Count<65_536>,
    /// Steps of each game in an update.
    #[default(Count(32))]
    pub horizon: Count<4096>,
    #[default(Count(1))]
    pub epochs: Count<100>,
    #[default(Share(0.002))]
    pub learning_rate: Share,
    #[default(Share(0.00005))]
    pub final_learning_rate: Share,
    #[default(Share(0.995))]
    pub discount: Share,
    #[default(Share(0.9))]
    pub gae_lambda: Share,
    #[default(Share(0.2))]
    pub clip: Share,
    #[default(Amount(0.02))]
    pub entropy_weight: Amount,
    #[default(Amount(0.005))]
    pub final_entropy_weight: Amount,
    #[default(Amount(2.0))]
    pub value_weight: Amount,
    #[default(Amount(1.0))]
    pub max_gradient_norm: Amount,
    pub net: Sizes,
}
