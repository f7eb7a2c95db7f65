//! What all front ends share: a game, the commands that change it, and words for what happens.

pub mod coach;
pub mod command;
pub mod consultation;
pub mod controller;
pub mod deals;
pub mod player;
pub mod selection;
pub mod session;
pub mod store;
#[cfg(test)]
mod tests;
pub mod words;
