//! Plays games to learn from. It needs no libtorch, so any machine can do it.
//!
//! A [`Task`] makes the samples that `train` fits a value net to, and [`Tuner`] fits the
//! hand-made evaluation. Both change with the bots, so this crate promises no stable interface.

mod config;
mod rivals;
mod sample;
mod task;
mod trajectory;
mod tuner;

pub use config::SelfPlayConfig;
pub use sample::{Row, Sample, Shard};
pub use task::{Origin, Start, Task};
pub use tuner::Tuner;
