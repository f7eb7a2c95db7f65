//! The game, played a plan at a time.

mod batch;
mod env;
mod observation;
mod plans;
mod teacher;

pub use batch::{PlanBatch, PlanRows};
pub use env::{PlanEnv, PlanStep, RefusedPlan};
pub use observation::PlanObservation;
pub use plans::{PlanSettings, PlannerKind};
