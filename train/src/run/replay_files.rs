//! The replay buffer on disk. Each checkpoint adds one file, with the minibatches that are new.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};
use sha2::{Digest, Sha256};
use spider_gym_io::replace;

use crate::algorithm::State;

const EXTENSION: &str = ".samples";

/// Each file's name and number of minibatches, the oldest first. A name is a hash of the contents, so
/// a new file never replaces one that the last checkpoint needs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ReplayFiles(Vec<(String, usize)>);

impl ReplayFiles {
    /// Writes the new minibatches, and forgets the files that hold only dropped ones.
    pub fn add(&mut self, folder: &Path, state: &State) -> Result<()> {
        if !state.minibatches.is_empty() {
            let minibatches: Vec<_> = state.minibatches.iter().map(|own| Bytes::new(own)).collect();
            let contents = rmp_serde::to_vec(&minibatches)?;
            let name = name_of(&contents);
            fs::create_dir_all(folder)
                .with_context(|| format!("can't create {}", folder.display()))?;
            replace(&folder.join(&name), &contents)?;
            self.0.push((name, minibatches.len()));
        }
        while self.0.split_first().is_some_and(|(_, later)| {
            later.iter().map(|file| file.1).sum::<usize>() >= state.minibatches_kept
        }) {
            self.0.remove(0);
        }
        Ok(())
    }

    /// For when a checkpoint that needs no others is safely on disk.
    pub fn remove_others(&self, folder: &Path) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(EXTENSION) && self.0.iter().all(|file| file.0 != name) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// The last `count` minibatches.
    pub fn read(&self, folder: &Path, count: usize) -> Result<Vec<Vec<u8>>> {
        let mut all = Vec::new();
        for (name, _) in &self.0 {
            let path = folder.join(name);
            let contents =
                fs::read(&path).with_context(|| format!("can't read {}", path.display()))?;
            ensure!(name_of(&contents) == *name, "{} is damaged", path.display());
            all.extend(
                rmp_serde::from_slice::<Vec<ByteBuf>>(&contents)?
                    .into_iter()
                    .map(ByteBuf::into_vec),
            );
        }
        let first = all.len().checked_sub(count).context("its replay buffer is not whole")?;
        Ok(all.split_off(first))
    }
}

fn name_of(contents: &[u8]) -> String {
    format!("{:.16x}{EXTENSION}", Sha256::digest(contents))
}
