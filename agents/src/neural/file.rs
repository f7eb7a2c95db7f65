//! A policy as a safetensors file that says what it needs.

use std::collections::HashMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use spider_gym_env::{Action, Features, MaskSettings, Observation};

use super::{Policy, Sizes};

/// The name of the best weights in a training run's folder.
pub const WEIGHTS_FILE: &str = "weights.safetensors";

/// The header is one entry, since the order of several is not fixed, and files are hashed.
const HEADER_KEY: &str = "spider-gym";
const FORMAT: u32 = 1;
const ARCHITECTURE: &str = "candidate-policy-1";

/// Why bytes are not a policy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum WeightsError {
    #[error("not a safetensors file, or a damaged one ({0})")]
    Damaged(String),
    #[error("a safetensors file, but not weights that `train` saved")]
    Foreign,
    #[error("the weights have {what} {found}, but this version reads {known}")]
    Mismatch { what: &'static str, found: String, known: String },
    #[error("the tensor `{0}` is missing, or has the wrong type or shape")]
    Tensor(String),
    #[error("the tensor `{0}` holds a value that is not a finite number")]
    NotFinite(String),
}

#[derive(Serialize, Deserialize)]
struct Header {
    sizes: Sizes,
    mask: MaskSettings,
    move_limit: u16,
}

/// What a file must say of itself.
fn versions() -> [(&'static str, serde_json::Value); 5] {
    [
        ("format", FORMAT.into()),
        ("architecture", ARCHITECTURE.into()),
        ("observation", Features::NAME.into()),
        ("observation_version", Features::VERSION.into()),
        ("action_version", Action::VERSION.into()),
    ]
}

fn shapes(sizes: Sizes) -> impl Iterator<Item = (String, Vec<usize>)> {
    sizes.layers().into_iter().flat_map(|layer| {
        let weight = (format!("{}.weight", layer.name), vec![layer.inputs, layer.outputs]);
        [weight, (format!("{}.bias", layer.name), vec![layer.outputs])]
    })
}

impl Policy {
    /// The contents of its weights file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { sizes, mask, move_limit, .. } = *self;
        let mut header = serde_json::json!(Header { sizes, mask, move_limit });
        versions().into_iter().for_each(|(key, value)| header[key] = value);
        let values = self.layers.iter().flat_map(|layer| [&layer.weight, &layer.bias]);
        let bytes: Vec<Vec<u8>> = values
            .map(|values| values.iter().flat_map(|value| value.to_le_bytes()).collect())
            .collect();
        let tensors = shapes(sizes).zip(&bytes).map(|((name, shape), bytes)| {
            (name, TensorView::new(Dtype::F32, shape, bytes).expect("`new` checked the sizes"))
        });
        let metadata = HashMap::from([(HEADER_KEY.to_owned(), header.to_string())]);
        safetensors::serialize(tensors, Some(metadata)).expect("the header is small")
    }

    /// Reads the contents of a weights file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        fn damaged(cause: impl ToString) -> WeightsError {
            WeightsError::Damaged(cause.to_string())
        }
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let header = metadata.metadata().as_ref().and_then(|entries| entries.get(HEADER_KEY));
        let header: serde_json::Value =
            serde_json::from_str(header.ok_or(WeightsError::Foreign)?).map_err(damaged)?;
        if let Some((what, known)) =
            versions().into_iter().find(|(key, known)| header[key] != *known)
        {
            let (found, known) = (header[what].to_string(), known.to_string());
            return Err(WeightsError::Mismatch { what, found, known });
        }
        let Header { sizes, mask, move_limit } = serde_json::from_value(header).map_err(damaged)?;
        let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
        let shapes: HashMap<_, _> = shapes(sizes).collect();
        Self::new(sizes, mask, move_limit, |name| {
            let tensor = tensors.tensor(name).ok()?;
            (tensor.dtype() == Dtype::F32 && tensor.shape() == shapes[name]).then(|| {
                tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
            })
        })
    }
}
