//! The terminal and browser front ends of the `spider` command, over one game session.
//!
//! This crate serves that command alone, and promises no stable interface.

mod deals;
mod house;
mod inspect;
mod oracle;
pub mod plain;
mod saves;
mod selection;
mod session;
#[cfg(test)]
mod session_tests;
pub mod terminal;
pub mod web;
mod words;

pub use deals::Deals;
pub use house::{Earlier, House};
pub use inspect::Showing;
pub use saves::Saves;
pub use session::Session;
pub use words::brief;
