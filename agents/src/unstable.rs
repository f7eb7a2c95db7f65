//! The parts that training builds on. They change with the nets, so they are outside the promise
//! that programs keep working. To play a net, name it as `neural:PATH`.

pub use crate::bots::loops::without_loops;
pub use crate::bots::neural::read_weights;
pub use crate::bots::policy::{Inputs, Policy, Sizes};
pub use crate::hand_made::{FeatureCounts, Flat, Phase, Tapered, Weights, chance, log_odds};
pub use crate::net_file::{WEIGHTS_FILE, WeightsError};
pub use crate::planner::{Breadth, Limits, Patience, Planner};
pub use crate::search::{Horizon, LocalSearch, Lookahead, Rollouts, Step};
#[cfg(target_family = "wasm")]
pub use crate::value::net::shipped::FETCHED_NETS;
pub use crate::value::net::{NetShape, NetValue, Set, SparseFeatures, ValueNet};
pub use crate::value::{HandMade, ranking};
