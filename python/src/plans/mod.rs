//! The plan environment, and plans as arrays.

mod batch;
mod env;
mod policy_games;
mod rows;

pub use batch::PlanBatch;
pub use env::PlanEnv;
pub use policy_games::PlanPolicyGames;
pub use rows::{expand_plans, plan_rows};
