//! The terminal and browser front ends of the `spider` command, over one game session.
//!
//! This crate serves that command alone, and promises no stable interface.

mod core;
pub mod plain;
mod saves;
pub mod server;
pub mod terminal;

pub use saves::Saves;

pub use crate::core::controller::{Controller, Earlier};
pub use crate::core::deals::Deals;
pub use crate::core::inspect::Showing;
pub use crate::core::session::Session;
pub use crate::core::words::brief;
