//! The built-in bots. To add one, give it a file here and a line in [`Registry::standard`].

pub(crate) mod ahead;
mod exec;
mod fewest_blocks;
mod follower;
mod greedy;
mod heuristic;
mod neural;
pub mod policy;
pub(crate) mod python;
mod random;
mod random_plan;
mod search;
mod strategy;

use greedy::Greedy;
use random::Random;

use crate::api::{Bot, Registry};

impl Registry {
    /// `random`, `greedy`, `random_plan`, `fewest_blocks`, `heuristic`, `search`, `neural`, `python`
    /// and `exec`.
    pub fn standard() -> Self {
        Self { makers: Default::default() }
            .with_built_in("random", |_| Ok(Bot::new("random", Random::new)))
            .with_built_in("greedy", |_| Ok(Bot::new("greedy", |_| Greedy::default())))
            .with_built_in("random_plan", |_| Ok(Bot::new("random_plan", random_plan::agent)))
            .with_built_in("fewest_blocks", |_| {
                Ok(Bot::new("fewest_blocks", |_| fewest_blocks::agent()))
            })
            .with_built_in("heuristic", heuristic::from_options)
            .with_built_in("search", search::from_options)
            .with_built_in("neural", neural::from_options)
            .with_built_in("python", python::from_options)
            .with_built_in("exec", exec::from_options)
    }
}
