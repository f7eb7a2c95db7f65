//! The plan environment, and plans as arrays.

mod batch;
mod env;
pub mod rows;

pub use batch::PlanBatch;
pub use env::PlanEnv;
pub use rows::{expand_plans, plan_rows};
