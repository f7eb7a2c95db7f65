//! Honest Spider Solitaire bots on one trait.
//!
//! An [`Agent`] plays one game from its [`View`](spider_gym_env::View)s. A [`Bot`] makes a fresh
//! agent for each game, and a [`Registry`] finds bots by name.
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

mod agent;
mod autopsy;
mod cards;
mod error;
mod evaluation;
mod exec;
mod files;
mod follower;
mod greedy;
mod heuristic;
#[doc(hidden)]
pub mod neural;
mod options;
mod planner;
mod race;
mod random;
mod registry;
mod search;
mod team;
#[doc(hidden)]
pub mod text;
mod tuning;

pub use agent::{Agent, Bot, Choice, Prospect};
pub use autopsy::{Autopsy, Regret};
pub use error::BotError;
pub use options::Options;
pub use registry::Registry;
pub use team::Team;
// These serve `spider tune` and `train`, and are not part of the library's promise.
#[doc(hidden)]
pub use {evaluation::Weights, tuning::Tuner};
