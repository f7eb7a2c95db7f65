//! The plan environment, and plans as arrays.

pub mod env;
pub mod rows;

pub use env::PlanEnv;
pub use rows::{expand_plans, plan_rows};
