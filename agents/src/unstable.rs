//! The parts that training builds on. They change with the nets, so they are outside the promise
//! that programs keep working. To play a net, name it as `neural:PATH`.

pub use crate::bots::neural::read_weights;
pub use crate::bots::policy::{Inputs, LayerShape, Policy, Sizes};
pub use crate::hand_made::Weights;
pub use crate::net_file::{WEIGHTS_FILE, WeightsError};
pub use crate::tuning::Tuner;
pub use crate::value::net::{
    Drill, Example, Instructions, Practice, Probe, SparseFeatures, ValueNet,
};
