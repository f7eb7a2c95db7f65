//! The built-in bots. To add one, give it a file here and a line in [`Registry::standard`].

pub(crate) mod ahead;
mod exec;
mod follower;
mod greedy;
mod heuristic;
mod neural;
pub mod policy;
mod random;
mod random_plan;
mod search;
mod strategy;

use greedy::Greedy;
use random::Random;

use crate::api::{Bot, Registry};

impl Registry {
    /// `random`, `greedy`, `random_plan`, `heuristic`, `search`, `neural` and `exec`.
    pub fn standard() -> Self {
        Self { makers: Default::default() }
            .with_built_in("random", |_| Ok(Bot::new("random", Random::new)))
            .with_built_in("greedy", |_| Ok(Bot::new("greedy", |_| Greedy::default())))
            .with_built_in("random_plan", |_| Ok(Bot::new("random_plan", random_plan::agent)))
            .with_built_in("heuristic", heuristic::from_options)
            .with_built_in("search", search::from_options)
            .with_built_in("neural", neural::from_options)
            .with_built_in("exec", exec::from_options)
    }
}
