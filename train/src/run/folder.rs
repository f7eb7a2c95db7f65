//! A run's folder, and the care that keeps runs from harming each other.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use spider_gym_agents::WEIGHTS_FILE;
use spider_gym_io::command::note;
use spider_gym_io::{Staged, keep_copy, read_text};

use crate::config::Config;

const RUNS: &str = "runs";
pub const CONFIG: &str = "config.toml";
pub const CHECKPOINT: &str = "checkpoint.safetensors";
pub const SCALARS: &str = "scalars.csv";
pub const CURVE: &str = "curve.svg";
pub const REPLAY: &str = "replay";
pub const TENSORBOARD: &str = "tensorboard";
const LOCK: &str = ".lock";
const FILES: [&str; 5] = [CHECKPOINT, WEIGHTS_FILE, SCALARS, CURVE, CONFIG];

pub struct RunFolder {
    path: PathBuf,
    /// Held while the run lives, and let go even by a kill.
    _lock: File,
}

impl RunFolder {
    /// A folder for a new run.
    pub fn create(path: &Path, overwrite: bool) -> Result<Self> {
        fs::create_dir_all(path).with_context(|| format!("can't create {}", path.display()))?;
        let folder = Self::lock(path)?;
        let mut names = FILES.into_iter().chain([TENSORBOARD]);
        if let Some(file) =
            names.find_map(|name| Some(path.join(name)).filter(|file| file.exists()))
        {
            ensure!(
                overwrite,
                "{} is already there: use --resume to go on with that run, --overwrite to \
                 replace it, or another --out",
                file.display()
            );
            // Only `train` writes every setting out.
            let is_written_out = |text| {
                Config::read(&folder.file(CONFIG))
                    .and_then(|own| own.to_toml())
                    .is_ok_and(|own| own == text)
            };
            let is_run = folder.file(CHECKPOINT).exists()
                || read_text(&folder.file(CONFIG)).is_ok_and(is_written_out);
            ensure!(
                is_run || file.is_dir(),
                "{} is not part of a run, so it is not replaced: use another --out",
                file.display()
            );
        }
        Ok(folder)
    }

    /// Puts a new run in the place of any old one, which stays until the new one is on disk.
    pub fn begin(&self, config: &str, checkpoint: &[u8]) -> Result<()> {
        let config = Staged::write(&self.file(CONFIG), |out| out.write_all(config.as_bytes()))?;
        let checkpoint = Staged::write(&self.file(CHECKPOINT), |out| out.write_all(checkpoint))?;
        // The old events go when the new log opens.
        for file in FILES.map(|name| self.path.join(name)).iter().filter(|file| file.exists()) {
            fs::remove_file(file).with_context(|| format!("can't remove {}", file.display()))?;
        }
        Ok(config.commit().and_then(|()| checkpoint.commit())?)
    }

    /// The next of `runs/NAME-1`, `runs/NAME-2` and so on.
    pub fn create_next(config: &Path) -> Result<Self> {
        fs::create_dir_all(RUNS).with_context(|| format!("can't create {RUNS}"))?;
        let mut number = latest_number(config);
        loop {
            number += 1;
            let path = numbered(config, number);
            // Another run may be taking the same number just now.
            if !fs::create_dir(&path)
                .is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists)
            {
                return Self::create(&path, false);
            }
        }
    }

    pub fn reopen(path: &Path) -> Result<Self> {
        let found = path.join(CONFIG).try_exists();
        let found = found.with_context(|| format!("can't read {}", path.display()))?;
        ensure!(found, "{} holds no run to resume", path.display());
        Self::lock(path)
    }

    pub fn reopen_latest(config: &Path) -> Result<Self> {
        Self::reopen(&numbered(config, latest_number(config).max(1)))
    }

    fn lock(path: &Path) -> Result<Self> {
        let lock = File::create(path.join(LOCK))
            .with_context(|| format!("can't write in {}", path.display()))?;
        // Some network file systems have no locks, which is no reason not to train.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another run is using {}", path.display());
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    /// A run that was killed before its first checkpoint has nothing to lose by starting again.
    pub fn has_checkpoint(&self) -> Result<bool> {
        let exists = self.file(CHECKPOINT).exists();
        ensure!(
            exists || !self.file(WEIGHTS_FILE).exists(),
            "{} is missing, so the run can't go on",
            self.file(CHECKPOINT).display()
        );
        Ok(exists)
    }

    /// Keeps a copy of weights that a checkpoint doesn't hold, before the run replaces them.
    pub fn set_aside_other_weights(&self, known: &[u8], steps: u64) -> Result<()> {
        match fs::read(self.file(WEIGHTS_FILE)) {
            Ok(weights) if weights != known => {
                let copy =
                    keep_copy(&self.path.join(format!("weights-{steps}.safetensors")), &weights)?;
                note(format_args!("The weights that were there are kept in {}", copy.display()));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }
}

fn prefix(config: &Path) -> String {
    format!("{}-", config.file_stem().unwrap_or_default().display())
}

fn numbered(config: &Path, number: u64) -> PathBuf {
    Path::new(RUNS).join(format!("{}{number}", prefix(config)))
}

fn latest_number(config: &Path) -> u64 {
    let names = fs::read_dir(RUNS).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let numbers =
        names.filter_map(|name| name.to_str()?.strip_prefix(&prefix(config))?.parse::<u32>().ok());
    numbers.max().map_or(0, u64::from)
}
