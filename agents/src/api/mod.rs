//! What a bot is, and how one is found by name.

mod agent;
mod batch_agent;
mod error;
mod guarded;
mod identity;
mod options;
mod registry;

pub use agent::{Agent, AnalysedCandidate, Bot, Choice, Note, Prospect};
pub use batch_agent::BatchAgent;
pub use error::BotError;
pub use guarded::{AgentFault, GuardedAgent};
pub use identity::Identity;
pub(crate) use identity::hash_of_files;
pub use options::Options;
pub use registry::Registry;
