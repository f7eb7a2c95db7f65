//! What judges a plan.

pub mod net;
