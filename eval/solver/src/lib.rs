//! Finds out whether a game of Spider Solitaire can be won.
//!
//! The solver sees every card, so it is no player: its wins say what a deal allows, not what
//! anyone could have known.
//!
//! ```
//! use spider_gym_env::{Dealing, Game, Status, Suits};
//! use spider_gym_solver::{Solver, Verdict};
//!
//! let mut game = Game::new("17".parse()?, Suits::Two, Dealing::Strict);
//! if let Verdict::Won(moves) = Solver::default().solve(&game) {
//!     for chosen in moves {
//!         game.play(chosen)?;
//!     }
//!     assert_eq!(game.view().status(), Status::Won);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attempts;
mod clock;
mod detours;
mod evaluation;
mod frontier;
mod hindsight;
mod layout;
mod memo;
mod moves;
#[cfg(test)]
mod positions;
mod proof;
mod shuffling;
mod solver;
mod stage;
mod sweep;
#[cfg(test)]
mod tests;
mod tree;
mod weights;

pub use hindsight::Hindsight;
pub use solver::{Solver, Verdict};
