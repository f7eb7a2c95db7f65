//! The terminal and browser front ends of the `spider` command, over one game session.
//!
//! `core` and `routes` do no I/O, so they also build for a browser. This crate serves the project
//! alone, and promises no stable interface.

// Some of its words are only for the terminal.
#[cfg_attr(target_family = "wasm", allow(dead_code))]
mod core;
mod routes;
#[cfg(not(target_family = "wasm"))]
mod saves;
#[cfg(not(target_family = "wasm"))]
pub mod server;
#[cfg(not(target_family = "wasm"))]
pub mod terminal;

pub use routes::{Failure, Routes};
#[cfg(not(target_family = "wasm"))]
pub use saves::Saves;

pub use crate::core::attempt::{Attempt, Origin};
pub use crate::core::controller::Controller;
pub use crate::core::deals::Deals;
pub use crate::core::session::Session;
pub use crate::core::store::{Shelf, Store};
