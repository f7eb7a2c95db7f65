//! What tells one player from another.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// A player's name, its settings and the hashes of what it is made of. Records state all of it, and
/// games with different identities are never pooled, nor one resumed as the other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Identity {
    /// The name that it was asked for by.
    pub name: String,
    /// All its settings, defaults too.
    pub settings: BTreeMap<String, Value>,
    /// The SHA-256 of its weights, if it has any.
    pub weights: Option<String>,
    /// The SHA-256 of whatever else of its user's it runs: a program's files, or Python code.
    pub content: Option<String>,
    /// A seed of its own, in place of the evaluation's.
    pub seed: Option<u64>,
    /// Why it can't be told from other players of its name, if it can't, and what to do about that.
    pub doubt: Option<String>,
}

/// The SHA-256 of some files' hashes, in turn.
pub(crate) fn hash_of_files(paths: &[impl AsRef<Path>]) -> io::Result<String> {
    let mut all = Sha256::new();
    for path in paths {
        let mut one = Sha256::new();
        io::copy(&mut File::open(path)?, &mut one)?;
        all.update(one.finalize());
    }
    Ok(format!("{:x}", all.finalize()))
}
