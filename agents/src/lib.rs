//! Honest Spider Solitaire bots on one trait.
//!
//! An [`Agent`] plays one game from its [`View`](spider_gym_env::View)s. A [`Bot`] makes a fresh
//! agent for each game, and a [`Registry`] finds bots by name.
//!
//! The modules hold what bots are made of, and what training and analysis build on. From the bottom
//! up, they are [`hand_made`], [`planner`], [`value`] and [`search`].
//!
//! ```
//! use spider_gym_agents::{Choice, Registry};
//! use spider_gym_env::{DealId, Dealing, Game, Status, Suits};
//!
//! let bot = Registry::standard().bot("heuristic")?;
//! let mut game = Game::new(DealId::Own(17), Suits::One, Dealing::Strict);
//! let mut agent = bot.agent(game.view(), 0);
//! while game.view().status() == Status::Playing {
//!     let Choice::Play(chosen) = agent.choose(game.view()) else { break };
//!     game.play(chosen)?;
//! }
//! assert!(game.view().runs() > 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod bots;
mod cards;
mod fit;
pub mod hand_made;
mod net_file;
mod plan_env;
pub mod planner;
pub mod search;
pub mod value;

pub use api::{
    Agent, AgentFault, AnalysedCandidate, BatchAgent, Bot, BotError, Choice, GuardedAgent,
    Identity, Note, Options, Prospect, Registry,
};
pub use bots::policy;
pub use bots::python::serve_python_player;
pub use net_file::{WEIGHTS_FILE, WeightsError, read_weights};
pub use plan_env::{
    PlanBatch, PlanEnv, PlanObservation, PlanRows, PlanSettings, PlanStep, PlannerKind, RefusedPlan,
};
pub use planner::{Candidate, Candidates, PlanEnd};
pub use search::{Search, SearchParams};
pub use value::net::{Input, NetValue, SparseFeatures};
pub use value::{Estimate, SharedValue, ValueError, ValueFunction, in_lock_step};
