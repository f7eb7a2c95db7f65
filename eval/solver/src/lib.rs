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
//!
//! # How it works
//!
//! - **Stages.** A sweep goes through the game once. Before each deal it digs, and then prepares the table
//!   for the ten cards that it knows are coming. Each stage is a best-first search with a budget of its
//!   own, and starts from all the positions that the stage before it visited.
//! - **Evaluation.** It likes long blocks, empty columns, turned cards, and many different ranks to build on.
//! - **Families.** Positions that differ only by shuffling sequences about are one family. A family's cost
//!   rises each time its visits double, so the budget goes to plans that really differ.
//! - **Widening.** After a sweep fails, the next draws some weights afresh, and every third one is twice as wide. Only every third tries all moves before a deal. At the
//!   memory cap, only the weights change. Threads run the next sweeps side by side, and the earliest win in that order counts.
//! - **Proof.** If a sweep runs out of positions, or the widest fails, a breadth-first search plays every legal move, and
//!   compares positions card by card, not by a hash. Only that search can say `unwinnable`. It takes together the positions that
//!   reversible moves join, and then remembers only those in which no such move puts cards on a higher pile.
//! - **Memory.** A position is stored as the move that led to it, and one game walks the tree. Each search
//!   sets aside all of its memory before it starts.
//!
//! In 1 GiB a proof can remember 3.6 million positions, none more than 998 moves away.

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
