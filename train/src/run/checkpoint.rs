//! All that a run needs to go on, in one safetensors file.

use anyhow::{Context, Result, ensure};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use spider_gym_io::later_format;

use super::validation::Score;
use crate::algorithm::State;

const FORMAT: u32 = 1;
/// Two tensors of bytes: a JSON object, and the weights file that the run keeps.
const HEADER: &str = "header";
const KEPT_WEIGHTS: &str = "kept_weights";

/// How far a run has come.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    pub updates: u64,
    pub steps: u64,
    pub seconds: f64,
    /// The length of the CSV file. A resumed run drops the rows after it.
    pub scalars_bytes: u64,
    /// The validation of the untrained agent, and of the weights that the run keeps.
    pub first: Option<Score>,
    pub kept: Option<Score>,
}

pub struct Checkpoint {
    pub progress: Progress,
    pub kept_weights: Vec<u8>,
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
            (KEPT_WEIGHTS.to_owned(), Dtype::U8, self.kept_weights),
        ];
        parts.extend(self.state.tensors.into_iter().map(|(name, values)| {
            (name, Dtype::F32, values.into_iter().flat_map(f32::to_le_bytes).collect())
        }));
        let views = parts.iter().map(|(name, dtype, bytes)| {
            Ok((name, TensorView::new(*dtype, vec![bytes.len() * 8 / dtype.bitsize()], bytes)?))
        });
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>>>()?, None)?)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = SafeTensors::deserialize(bytes).context("the checkpoint is damaged")?;
        let header: Value = serde_json::from_slice(file.tensor(HEADER)?.data())?;
        let format = &header["format"];
        ensure!(*format == FORMAT, later_format("it", format, FORMAT));
        let Header { progress, algorithm, .. } = serde_json::from_value(header)?;
        let floats = file.iter().filter(|(_, tensor)| tensor.dtype() == Dtype::F32);
        let tensors = floats.map(|(name, tensor)| {
            let values = tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes);
            (name.to_owned(), values.collect())
        });
        let state = State { tensors: tensors.collect(), rest: algorithm };
        Ok(Self { progress, kept_weights: file.tensor(KEPT_WEIGHTS)?.data().to_vec(), state })
    }
}
