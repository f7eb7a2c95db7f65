//! An environment's settings.

use std::num::NonZeroU16;

use serde::{Deserialize, Serialize};

use crate::{Dealing, MaskSettings, Potential, Reward, Suits};

/// How an [`Env`](crate::Env) or a [`Batch`](crate::Batch) plays. Start from the default and
/// change fields, or read them with serde, which refuses unknown keys.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The mode of new games. One suit by default.
    pub suits: Suits,
    /// The dealing rule of new games. Strict by default.
    pub dealing: Dealing,
    /// An episode is truncated after this many moves. 1,000 by default.
    pub move_limit: NonZeroU16,
    /// What a step earns. Only the win by default.
    pub reward: Reward,
    /// The weights of [`Reward::Shaped`].
    pub potential: Potential,
    /// What the mask allows.
    pub mask: MaskSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            suits: Suits::One,
            dealing: Dealing::default(),
            move_limit: const { NonZeroU16::new(1000).unwrap() },
            reward: Reward::default(),
            potential: Potential::default(),
            mask: MaskSettings::default(),
        }
    }
}
