//! All that a run needs to go on, in one safetensors file.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use spider_gym_io::later_format;

use super::validation::Score;
use crate::algorithm::State;

const FORMAT: u32 = 1;
/// Tensors of bytes: a JSON object, two weights files, and the replay buffer.
const HEADER: &str = "header";
const FIRST_WEIGHTS: &str = "first_weights";
const KEPT_WEIGHTS: &str = "kept_weights";
const REPLAY: &str = "replay";
/// The key of the metadata that holds a hash of the tensors. Older checkpoints have none.
const CHECKSUM: &str = "checksum";

/// How far a run has come.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    pub updates: u64,
    pub steps: u64,
    pub seconds: f64,
    /// The length of the CSV file. A resumed run drops the rows after it.
    pub scalars_bytes: u64,
    /// The validation of the first weights, and of those that the run keeps.
    pub first: Option<Score>,
    pub kept: Option<Score>,
    /// For each stage, the hash of its teacher's file. Older checkpoints have none.
    #[serde(default)]
    pub teachers: Vec<Option<String>>,
}

/// The contents of two weights files.
#[derive(Clone, Default)]
pub struct Weights {
    /// What the run began with. Older checkpoints lack it.
    pub first: Vec<u8>,
    pub kept: Vec<u8>,
}

pub struct Checkpoint {
    pub progress: Progress,
    pub weights: Weights,
    pub state: State,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    progress: Progress,
    algorithm: Value,
}

impl Checkpoint {
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let header = Header { format: FORMAT, progress: self.progress, algorithm: self.state.rest };
        let mut parts = vec![
            (HEADER.to_owned(), Dtype::U8, serde_json::to_vec(&header)?),
            (FIRST_WEIGHTS.to_owned(), Dtype::U8, self.weights.first),
            (KEPT_WEIGHTS.to_owned(), Dtype::U8, self.weights.kept),
            (REPLAY.to_owned(), Dtype::U8, self.state.replay),
        ];
        parts.extend(self.state.tensors.into_iter().map(|(name, values)| {
            (name, Dtype::F32, values.into_iter().flat_map(f32::to_le_bytes).collect())
        }));
        let hash = checksum(parts.iter().map(|(name, _, bytes)| (&name[..], &bytes[..])));
        let views = parts.iter().map(|(name, dtype, bytes)| {
            Ok((name, TensorView::new(*dtype, vec![bytes.len() * 8 / dtype.bitsize()], bytes)?))
        });
        Ok(safetensors::serialize(
            views.collect::<Result<Vec<_>>>()?,
            Some([(CHECKSUM.to_owned(), hash)].into()),
        )?)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = SafeTensors::deserialize(bytes).context("the checkpoint is damaged")?;
        let (_, metadata) = SafeTensors::read_metadata(bytes)?;
        let hash = checksum(file.iter().map(|(name, tensor)| (name, tensor.data())));
        ensure!(
            metadata.metadata().as_ref().is_none_or(|entries| entries.get(CHECKSUM) == Some(&hash)),
            "the checkpoint is damaged: its contents don't match their checksum"
        );
        let header: Value = serde_json::from_slice(file.tensor(HEADER)?.data())?;
        let format = &header["format"];
        ensure!(*format == FORMAT, later_format("it", format, FORMAT));
        let Header { progress, algorithm, .. } = serde_json::from_value(header)?;
        let floats = file.iter().filter(|(_, tensor)| tensor.dtype() == Dtype::F32);
        let tensors = floats.map(|(name, tensor)| {
            let values = tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes);
            (name.to_owned(), values.collect())
        });
        let bytes = |name| file.tensor(name).map(|tensor| tensor.data().to_vec());
        let weights =
            Weights { first: bytes(FIRST_WEIGHTS).unwrap_or_default(), kept: bytes(KEPT_WEIGHTS)? };
        let replay = bytes(REPLAY).unwrap_or_default();
        Ok(Self {
            progress,
            weights,
            state: State { tensors: tensors.collect(), replay, rest: algorithm },
        })
    }
}

fn checksum<'a>(tensors: impl Iterator<Item = (&'a str, &'a [u8])>) -> String {
    let by_name = tensors.collect::<BTreeMap<_, _>>().into_iter();
    let hash = by_name
        .fold(Sha256::new(), |hash, (name, data)| hash.chain_update(name).chain_update(data));
    format!("{:x}", hash.finalize())
}
