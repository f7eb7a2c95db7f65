//! What a run needs to go on, beside its replay buffer, in one safetensors file.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use spider_gym_io::later_format;
use spider_gym_selfplay::Sample;

use super::pace::Pace;
use super::replay_files::ReplayFiles;
use super::validation::Score;
use crate::algorithm::State;
use crate::td;

const FORMAT: u32 = 2;
/// Tensors of bytes: a JSON object, and two weights files.
const HEADER: &str = "header";
const FIRST_WEIGHTS: &str = "first_weights";
const KEPT_WEIGHTS: &str = "kept_weights";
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
    /// The hash of its pools of deals, if it has any.
    #[serde(default)]
    pub pools: Option<String>,
    #[serde(default)]
    pub pace: Pace,
    #[serde(default)]
    pub replay: ReplayFiles,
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
    #[serde(default)]
    minibatches: usize,
    algorithm: Value,
}

impl Checkpoint {
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let header = Header {
            format: FORMAT,
            progress: self.progress,
            minibatches: self.state.minibatches_kept,
            algorithm: self.state.rest,
        };
        let mut parts = vec![
            (HEADER.to_owned(), Dtype::U8, serde_json::to_vec(&header)?),
            (FIRST_WEIGHTS.to_owned(), Dtype::U8, self.weights.first),
            (KEPT_WEIGHTS.to_owned(), Dtype::U8, self.weights.kept),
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

    /// Its replay buffer is in `replay_folder`, and has minibatches of `batch` samples.
    pub fn read(bytes: &[u8], replay_folder: &Path, batch: usize) -> Result<Self> {
        let file = SafeTensors::deserialize(bytes).context("the checkpoint is damaged")?;
        let (_, metadata) = SafeTensors::read_metadata(bytes)?;
        let hash = checksum(file.iter().map(|(name, tensor)| (name, tensor.data())));
        ensure!(
            metadata.metadata().as_ref().is_none_or(|entries| entries.get(CHECKSUM) == Some(&hash)),
            "the checkpoint is damaged: its contents don't match their checksum"
        );
        let header: Value = serde_json::from_slice(file.tensor(HEADER)?.data())?;
        let format = &header["format"];
        ensure!(*format == 1 || *format == FORMAT, later_format("it", format, FORMAT));
        let Header { format, progress, minibatches, algorithm } = serde_json::from_value(header)?;
        let floats = file.iter().filter(|(_, tensor)| tensor.dtype() == Dtype::F32);
        let tensors = floats.map(|(name, tensor)| {
            let values = tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes);
            (name.to_owned(), values.collect())
        });
        let bytes = |name| file.tensor(name).map(|tensor| tensor.data().to_vec());
        let weights =
            Weights { first: bytes(FIRST_WEIGHTS).unwrap_or_default(), kept: bytes(KEPT_WEIGHTS)? };
        let mut state = State {
            tensors: tensors.collect(),
            minibatches: progress.replay.read(replay_folder, minibatches)?,
            minibatches_kept: minibatches,
            rest: algorithm,
        };
        if format == 1 {
            convert_format_1(&mut state, &bytes("replay").unwrap_or_default(), batch)?;
        }
        Ok(Self { progress, weights, state })
    }
}

/// It held the whole replay buffer, if there was one, and for PPO no running mean.
fn convert_format_1(state: &mut State, replay: &[u8], batch: usize) -> Result<()> {
    let parameters = state.tensors.get("parameters").cloned().unwrap_or_default();
    state.tensors.entry("average".into()).or_insert(parameters);
    let (samples, fresh): (Vec<Sample>, usize) = match replay {
        [] => Default::default(),
        _ => rmp_serde::from_slice(replay).context("its replay buffer is damaged")?,
    };
    let (old, new) = samples.split_at(samples.len().saturating_sub(fresh));
    state.minibatches =
        old.chunks(batch).chain(new.chunks(batch)).map(td::pack).collect::<Result<_>>()?;
    state
        .rest
        .as_object_mut()
        .context("the checkpoint is damaged")?
        .insert("fresh".into(), new.chunks(batch).len().into());
    Ok(())
}

fn checksum<'a>(tensors: impl Iterator<Item = (&'a str, &'a [u8])>) -> String {
    let by_name = tensors.collect::<BTreeMap<_, _>>().into_iter();
    let hash = by_name
        .fold(Sha256::new(), |hash, (name, data)| hash.chain_update(name).chain_update(data));
    format!("{:x}", hash.finalize())
}
