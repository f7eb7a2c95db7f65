//! Spider Solitaire: its rules, what a player may know, and a Gym-style environment.
//!
//! A [`Game`] holds the hidden cards. Its [`View`] is all that an honest player knows, and has no
//! hidden card in it. [`Env`] wraps a game in actions, observations and rewards, and [`Batch`]
//! steps many at once.
//!
//! ```
//! use spider_gym_env::{Env, Features, Settings, Start};
//!
//! let mut env = Env::<Features>::new(Settings::default(), 0);
//! let observation = env.reset(Start::Deal("17".parse()?))?;
//! let action = env.mask().allowed().next().expect("the mask is never empty");
//! let step = env.step(action)?;
//! assert_ne!(step.observation, observation);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod deal;
mod gym;
mod observation;
mod prefetch;
mod rules;

pub use batch::{
    Autoreset, Batch, BatchError, Buffers, BuffersMut, Destination, Environment, Slots, Stepped,
};
pub use deal::{DealId, DealPool, Layout, LayoutError, ParseDealError, PoolError};
pub use gym::action::Action;
pub use gym::env::{Env, Step};
pub use gym::episode::{Ending, Episode, FinishedStart, Info, RefusedAction, Start};
pub use gym::log::FinishedGame;
pub use gym::mask::{Mask, MaskSettings, Masker, Resign};
pub use gym::reward::{Potential, Reward};
pub use gym::settings::Settings;
pub use observation::{Compact, FeatureBytes, Features, Observation, ObservationError, State};
pub use rules::card::{Card, ParseCardError, Suit};
pub use rules::column::Column;
pub use rules::determinization::Determinization;
pub use rules::game::{Game, Undo};
pub use rules::mode::{Dealing, ParseSuitsError, Suits};
pub use rules::moves::{IllegalMove, Move};
pub use rules::position::{Position, PositionError};
pub use rules::reveal::RevealError;
pub use rules::tableau::Tableau;
pub use rules::view::{Loss, Status, View};
pub use rules::{COLUMNS, RANKS};
// Their types are in the interface, so a program needs these versions of them.
pub use {ndarray, rand, rand_chacha};
