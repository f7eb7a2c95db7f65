//! What all front ends share: a game, the commands that change it, and words for what happens.

pub mod attempt;
pub mod coach;
pub mod command;
pub mod consultation;
pub mod controller;
pub mod deals;
pub mod history;
pub mod player;
pub mod selection;
pub mod session;
pub mod standing;
pub mod statistics;
pub mod store;
#[cfg(test)]
mod tests;
pub mod words;
