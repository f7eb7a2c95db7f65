//! The Gym-style layer over the rules: actions, masks, rewards and episodes.

pub mod action;
pub mod env;
pub mod episode;
mod format;
pub mod mask;
pub mod reward;
pub mod settings;
