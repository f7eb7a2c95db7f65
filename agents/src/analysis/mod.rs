//! Looks back over games that have been played.

mod autopsy;

pub use autopsy::{Autopsy, Regret};
