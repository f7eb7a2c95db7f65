//! Makes sure that a resumed run imitates what it began with.

use std::fs::File;
use std::io;

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};
use spider_gym_io::expand_home;

use crate::config::{Config, Teacher};

/// For each stage, the hash of the file that its teacher names.
pub fn hashes(config: &Config) -> Vec<Option<String>> {
    config.stages.iter().map(|stage| hash(stage.imitate.as_ref()?)).collect()
}

/// Stages that are over at this progress no longer need their teachers.
pub fn check(config: &Config, first_hashes: &[Option<String>], progress: f64) -> Result<()> {
    for (stage, first) in config.stages.iter().zip(first_hashes).skip(config.stage_number(progress))
    {
        if let Some(teacher) = stage.imitate.as_ref().filter(|_| first.is_some()) {
            ensure!(
                hash(teacher) == *first,
                "{teacher} is gone or has changed since the run began, and is still to be imitated: \
                 put it back, or start a new run"
            );
        }
    }
    Ok(())
}

fn hash(teacher: &Teacher) -> Option<String> {
    let mut hasher = Sha256::new();
    match teacher {
        Teacher::Bot(bot) => {
            hasher.update(Some(bot.files().concat()).filter(|all| !all.is_empty())?)
        }
        Teacher::Records(path) => {
            let path = Some(expand_home(path)).filter(|path| path.is_file())?;
            io::copy(&mut File::open(path).ok()?, &mut hasher).ok()?;
        }
    }
    Some(format!("{:x}", hasher.finalize()))
}
