//! What all front ends share: a game, the commands that change it, and words for what happens.

pub mod controller;
pub mod deals;
pub mod inspect;
mod oracle;
pub mod selection;
pub mod session;
#[cfg(test)]
mod tests;
pub mod words;
