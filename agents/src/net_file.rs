//! A net as a safetensors file that says what it needs.

use std::path::{Path, PathBuf};

use std::collections::HashMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};
use spider_gym_io::{expand_home, read_binary};

use crate::{BotError, Options};

/// The name of the weights in a training run's folder.
pub const WEIGHTS_FILE: &str = "weights.safetensors";

/// The header is one entry, since the order of several is not fixed, and files are hashed.
const HEADER_KEY: &str = "spider-gym";
const FORMAT: u32 = 1;
/// The key of a hash of the rest of the header, and of the tensors.
const CHECKSUM: &str = "checksum";

/// Why bytes are not a net.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WeightsError {
    /// They can't be parsed, or fail their checksum.
    #[error("not a safetensors file, or a damaged one ({0})")]
    Damaged(String),
    /// Another program wrote them.
    #[error("a safetensors file, but not weights that `train` saved")]
    Foreign,
    /// They have another format, architecture or layout.
    #[error("the weights have {what} {found}, where {known} is needed")]
    Mismatch {
        /// Which of those.
        what: &'static str,
        /// The file's.
        found: String,
        /// This version's.
        known: String,
    },
    /// The named tensor doesn't fit the net.
    #[error("the tensor `{0}` is missing, or has the wrong type or shape")]
    Tensor(String),
    /// The named tensor holds an infinity or a NaN.
    #[error("the tensor `{0}` holds a value that is not a finite number")]
    NotFinite(String),
}

pub fn damaged(cause: impl ToString) -> WeightsError {
    WeightsError::Damaged(cause.to_string())
}

/// What a file must say of itself, beside its format.
pub type Versions = Vec<(&'static str, Value)>;

/// A tensor's name, shape and values.
pub type Entry<'a> = (String, Vec<usize>, &'a [f32]);

pub fn write(versions: Versions, header: impl Serialize, tensors: &[Entry<'_>]) -> Vec<u8> {
    let mut header = serde_json::json!(header);
    header["format"] = FORMAT.into();
    versions.into_iter().for_each(|(key, value)| header[key] = value);
    let bytes: Vec<Vec<u8>> = tensors
        .iter()
        .map(|(.., values)| values.iter().flat_map(|value| value.to_le_bytes()).collect())
        .collect();
    let views = tensors.iter().zip(&bytes).map(|((name, shape, _), bytes)| {
        let view = TensorView::new(Dtype::F32, shape.clone(), bytes);
        (name.clone(), view.expect("a net checks its sizes when it is made"))
    });
    let views: Vec<_> = views.collect();
    header[CHECKSUM] = checksum(&header, views.clone()).into();
    let metadata = HashMap::from([(HEADER_KEY.to_owned(), header.to_string())]);
    safetensors::serialize(views, Some(metadata)).expect("the header is small")
}

fn checksum(header: &Value, mut tensors: Vec<(String, TensorView<'_>)>) -> String {
    let mut header = header.clone();
    header.sort_all_objects();
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let start = Sha256::new_with_prefix(header.to_string());
    let hash = tensors.iter().fold(start, |hash, (_, tensor)| hash.chain_update(tensor.data()));
    format!("{:x}", hash.finalize())
}

/// A file of the known format.
pub struct WeightsFile<'a> {
    header: Value,
    tensors: SafeTensors<'a>,
}

impl<'a> WeightsFile<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, WeightsError> {
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let header = metadata.metadata().as_ref().and_then(|entries| entries.get(HEADER_KEY));
        let header = serde_json::from_str(header.ok_or(WeightsError::Foreign)?).map_err(damaged)?;
        let file = Self { header, tensors: SafeTensors::deserialize(bytes).map_err(damaged)? };
        file.expect("format", &FORMAT.into())?;
        Ok(file)
    }

    pub fn architecture(&self) -> &Value {
        &self.header["architecture"]
    }

    /// The header, if the file is whole and has these versions.
    pub fn header<T: DeserializeOwned>(&self, versions: Versions) -> Result<T, WeightsError> {
        versions.iter().try_for_each(|(key, known)| self.expect(key, known))?;
        let mut header = self.header.clone();
        let stated = header.as_object_mut().and_then(|entries| entries.remove(CHECKSUM));
        if stated != Some(checksum(&header, self.tensors.tensors()).into()) {
            return Err(damaged("its contents don't match their checksum"));
        }
        serde_json::from_value(header).map_err(damaged)
    }

    /// There is none if it has another type or shape.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Option<Vec<f32>> {
        let tensor = self.tensors.tensor(name).ok()?;
        let values = tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes);
        (tensor.dtype() == Dtype::F32 && tensor.shape() == shape).then(|| values.collect())
    }

    fn expect(&self, what: &'static str, known: &Value) -> Result<(), WeightsError> {
        let found = &self.header[what];
        if found == known {
            return Ok(());
        }
        Err(WeightsError::Mismatch { what, found: found.to_string(), known: known.to_string() })
    }
}

/// Passes on a tensor's values, if there are so many and all are finite.
pub fn checked(
    name: &str,
    values: Option<Vec<f32>>,
    length: usize,
) -> Result<Vec<f32>, WeightsError> {
    match values.filter(|values| values.len() == length) {
        Some(values) if values.iter().all(|value| value.is_finite()) => Ok(values),
        Some(_) => Err(WeightsError::NotFinite(name.to_owned())),
        None => Err(WeightsError::Tensor(name.to_owned())),
    }
}

/// Reads a weights file, or that in a run's folder, with `parse`.
pub fn read_weights<T>(
    path: &Path,
    parse: impl FnOnce(&[u8]) -> Result<T, WeightsError>,
) -> Result<T, BotError> {
    Options::default().read(&weights_path(path), read_binary, parse)
}

pub(crate) fn weights_path(path: &Path) -> PathBuf {
    let path = expand_home(path);
    if path.is_dir() { path.join(WEIGHTS_FILE) } else { path }
}
