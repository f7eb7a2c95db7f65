//! What a way of learning must offer, to get configs, logs, checkpoints and evaluation for free.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use spider_gym_agents::Bot;
use spider_gym_env::{DealPool, Suits};

use crate::config::Teacher;
use crate::learner::Learner;

/// Where the schedule stands.
pub struct Schedule {
    /// The updates so far.
    pub updates: u64,
    /// How much of its fall the learning rate has behind it, from 0 to 1.
    pub fall: f64,
    /// The mode of new games.
    pub suits: Suits,
    /// Their deals, unless any training deal may come.
    pub pool: Option<Arc<DealPool>>,
    pub teacher: Option<Teacher>,
}

impl Schedule {
    /// The value of a setting that falls with the learning rate.
    pub fn blend(&self, first: f64, last: f64) -> f64 {
        first + self.fall * (last - first)
    }
}

/// What one update did.
pub struct Update {
    pub steps: u64,
    pub scalars: Vec<(&'static str, f64)>,
}

/// Given the same config, state and schedules, an algorithm must do the same, bit for bit.
pub trait Algorithm {
    /// Says what it learns, and what it is given.
    fn introduction(&self) -> &'static str;

    /// Plays some games, and learns from them.
    fn update(&mut self, schedule: &Schedule) -> Result<Update>;

    /// The contents of its weights file, as it is now.
    fn export(&self) -> Result<Vec<u8>>;

    /// The agent that plays with weights that it exported.
    fn bot(&self, weights: &[u8]) -> Result<Bot>;

    fn save(&mut self) -> Result<State>;

    fn restore(&mut self, state: State) -> Result<()>;
}

/// An algorithm's own state.
pub struct State {
    pub tensors: BTreeMap<String, Vec<f32>>,
    /// The replay buffer's. Only the new ones are saved, and all are restored.
    pub minibatches: Vec<Vec<u8>>,
    /// How many of the latest are, or are to be, in the run's files.
    pub minibatches_kept: usize,
    pub rest: Value,
}

impl State {
    pub fn new(learner: &Learner, rest: impl Serialize) -> Result<Self> {
        let (tensors, rest) = (learner.save().collect(), serde_json::to_value(rest)?);
        Ok(Self { tensors, minibatches: Vec::new(), minibatches_kept: 0, rest })
    }

    pub fn take_tensor(&mut self, name: &str, length: usize) -> Result<Vec<f32>> {
        let tensor = self.tensors.remove(name).filter(|values| values.len() == length);
        tensor.with_context(|| format!("the tensor `{name}` is missing, or doesn't fit the config"))
    }
}
