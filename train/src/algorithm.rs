//! What a way of learning must offer, to get configs, logs, checkpoints and evaluation for free.

use std::path::Path;

use anyhow::{Context, Result};
use spider_gym_agents::Bot;
use spider_gym_env::Suits;
use tch::Device;

use crate::checkpoint::State;
use crate::config::{AlgorithmName, Config};
use crate::ppo::Ppo;
use crate::td::Td;

/// Where the schedule stands.
pub struct Schedule {
    /// From 0 to 1.
    pub progress: f64,
    /// The mode of new games.
    pub suits: Suits,
    /// A bot to imitate.
    pub teacher: Option<Bot>,
}

impl Schedule {
    /// The value on a straight line from the schedule's start to its end.
    pub fn blend(&self, first: f64, last: f64) -> f64 {
        first + self.progress * (last - first)
    }
}

/// What one update did.
pub struct Update {
    pub steps: u64,
    pub scalars: Vec<(&'static str, f64)>,
}

/// Given the same config, state and lessons, an algorithm must do the same, bit for bit.
pub trait Algorithm {
    /// Says what it learns, and what it is given.
    fn credit(&self) -> &'static str;

    /// Takes its first weights from a weights file, or a run's folder.
    fn start_from(&mut self, path: &Path) -> Result<()>;

    /// Plays some games, and learns from them.
    fn update(&mut self, schedule: &Schedule) -> Result<Update>;

    /// The agent as it is now, and the contents of its weights file.
    fn export(&self) -> Result<(Bot, Vec<u8>)>;

    fn save(&self) -> Result<State>;

    fn restore(&mut self, state: State) -> Result<()>;
}

/// An untrained one, or with `is_fresh` one that has the config's first weights.
pub fn new(config: &Config, device: Device, is_fresh: bool) -> Result<Box<dyn Algorithm>> {
    config.check_algorithm()?;
    let mut algorithm: Box<dyn Algorithm> = match config.algorithm {
        AlgorithmName::Ppo => Box::new(Ppo::new(config, device)?),
        AlgorithmName::Td => Box::new(Td::new(config, device)),
    };
    if let Some(path) = config.start_from.as_ref().filter(|_| is_fresh) {
        algorithm.start_from(path).context("can't start from those weights")?;
    }
    Ok(algorithm)
}
