//! The Gym-style layer over the rules: actions, masks, rewards and episodes.

pub mod action;
pub mod env;
pub mod episode;
mod format;
mod hash_set;
mod history;
pub mod log;
pub mod mask;
pub mod reward;
pub mod settings;
pub mod successors;
