//! Compares plans by rollouts.

pub mod lookahead;
pub mod neural;
pub mod race;
pub mod rollouts;
