//! A policy's weights file.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use spider_gym_env::{Action, Features, MaskSettings, Observation};

use super::{Policy, Sizes};
use crate::net_file::{self as file, Versions, WeightsError, WeightsFile};

/// What its weights files call it.
pub const ARCHITECTURE: &str = "candidate-policy-1";

#[derive(Serialize, Deserialize)]
struct Header {
    sizes: Sizes,
    mask: MaskSettings,
    move_limit: u16,
}

fn versions() -> Versions {
    vec![
        ("architecture", ARCHITECTURE.into()),
        ("observation", Features::NAME.into()),
        ("observation_version", Features::VERSION.into()),
        ("action_version", Action::VERSION.into()),
    ]
}

fn shapes(sizes: Sizes) -> impl Iterator<Item = (String, Vec<usize>)> {
    sizes.layers().into_iter().flat_map(|(name, inputs, outputs)| {
        [(format!("{name}.weight"), vec![inputs, outputs]), (format!("{name}.bias"), vec![outputs])]
    })
}

impl Policy {
    /// The contents of its weights file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { sizes, mask, move_limit, .. } = *self;
        let values = self.layers.iter().flat_map(|layer| [&layer.weight[..], &layer.bias]);
        let tensors =
            shapes(sizes).zip(values).map(|((name, shape), values)| (name, shape, values));
        file::write(versions(), Header { sizes, mask, move_limit }, &tensors.collect::<Vec<_>>())
    }

    /// Reads the contents of a weights file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        let file = WeightsFile::open(bytes)?;
        let Header { sizes, mask, move_limit } = file.header(versions())?;
        let shapes: HashMap<_, _> = shapes(sizes).collect();
        Self::new(sizes, mask, move_limit, |name| file.tensor(name, &shapes[name]))
    }
}
