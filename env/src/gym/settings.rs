//! An environment's settings.

use std::num::NonZeroU16;

use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::{Dealing, Layout, MaskSettings, Potential, Reward, Suits, View};

/// How an [`Env`](crate::Env) or a [`Batch`](crate::Batch) plays. Start from the default and
/// change fields, or read them with serde, which refuses unknown keys.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The mode of new games. One suit by default.
    #[default(Suits::One)]
    pub suits: Suits,
    /// The dealing rule of new games. Strict by default.
    pub dealing: Dealing,
    /// How new games are laid out. The standard way by default.
    #[serde(skip_serializing_if = "Layout::is_standard")]
    pub layout: Layout,
    /// An episode is truncated after this many moves. 1,000 by default.
    #[default(NonZeroU16::new(1000).unwrap())]
    pub move_limit: NonZeroU16,
    /// What a step earns. Only the win by default.
    pub reward: Reward,
    /// The weights of [`Reward::Shaped`].
    pub potential: Potential,
    /// Taken from each move's reward, so that stalling doesn't pay. 0 by default.
    #[serde(deserialize_with = "cost")]
    pub move_cost: f32,
    /// What the mask allows.
    pub mask: MaskSettings,
}

impl Settings {
    /// What a move earns that leads from one view to the other.
    pub fn reward_of_move(&self, before: &View, after: &View) -> f32 {
        let value = |view| self.reward.value(view, &self.potential);
        value(after) - value(before) - self.move_cost
    }
}

/// A negative cost would pay for moving a card back and forth.
fn cost<'de, D: serde::Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    let cost = Some(f32::deserialize(input)?).filter(|cost| (0.0..f32::INFINITY).contains(cost));
    cost.ok_or_else(|| serde::de::Error::custom("expected a finite number, 0 or more"))
}
