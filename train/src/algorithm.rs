//! What a way of learning must offer, to get configs, logs, checkpoints and evaluation for free.

use anyhow::Result;
use spider_gym_agents::Bot;
use spider_gym_env::Suits;
use tch::Device;

use crate::checkpoint::State;
use crate::config::{AlgorithmName, Config};
use crate::ppo::Ppo;

/// Where the schedule stands.
pub struct Lesson {
    /// From 0 to 1.
    pub progress: f64,
    /// The mode of new games.
    pub suits: Suits,
    /// A bot to imitate.
    pub teacher: Option<Bot>,
}

/// What one update did.
pub struct Update {
    pub steps: u64,
    pub scalars: Vec<(&'static str, f64)>,
}

/// Given the same config, state and lessons, an algorithm must do the same, bit for bit.
pub trait Algorithm {
    /// Plays some games, and learns from them.
    fn update(&mut self, lesson: &Lesson) -> Result<Update>;

    /// The agent as it is now, and the contents of its weights file.
    fn export(&self) -> Result<(Bot, Vec<u8>)>;

    fn save(&self) -> Result<State>;

    fn restore(&mut self, state: State) -> Result<()>;
}

pub fn new(config: &Config, device: Device) -> Result<Box<dyn Algorithm>> {
    Ok(match config.algorithm {
        AlgorithmName::Ppo => Box::new(Ppo::new(config, device)),
    })
}
