//! The built-in bots. To add one, give it a file here and a line in [`Registry::standard`].

mod exec;
mod follower;
mod greedy;
mod heuristic;
pub mod loops;
pub mod neural;
pub mod policy;
mod random;
mod random_plan;
mod search;

use greedy::Greedy;
use random::Random;

use crate::api::Registry;

impl Registry {
    /// `random`, `greedy`, `random_plan`, `heuristic`, `search`, `neural` and `exec`.
    pub fn standard() -> Self {
        Self::empty()
            .with("random", Random::new)
            .with("greedy", |_| Greedy::default())
            .with("random_plan", random_plan::agent)
            .with_options("heuristic", heuristic::from_options)
            .with_options("search", search::from_options)
            .with_options("neural", neural::from_options)
            .with_options("exec", exec::from_options)
    }
}
