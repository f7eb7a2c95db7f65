//! What a person can ask for, in a game here or in one that is played elsewhere.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use spider_gym_env::{Move, View};

use crate::core::selection::Selection;

/// A missing `agent` is the controller's first, and a missing `count` the whole block.
///
/// - `Touch` picks cards up, or puts down those in hand. `Send` finds the best place for them.
/// - `Winnable` asks the solver.
/// - `Follow` and `Reveal` are for a game from elsewhere: a plan, counted from 0, was played to its
///   end, and these cards were seen, in the order in which they are asked for.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Command {
    Move { text: String },
    Touch { column: usize, count: Option<usize> },
    Select { column: usize, count: Option<usize> },
    Send { column: usize, count: Option<usize> },
    Deselect,
    Back,
    Forward,
    Seek { to: usize },
    Hint { agent: Option<String> },
    Winnable,
    Resign,
    TakeOver,
    HandOver { agent: Option<String> },
    Follow { plan: usize },
    Reveal { cards: String },
}

/// What comes of handling the cards.
pub enum Handled {
    Holds(Option<Selection>),
    Plays(Move),
}

impl Command {
    pub fn deal() -> Self {
        Self::Move { text: "deal".to_owned() }
    }

    /// `held` are the cards that were in hand. A command that is not about cards is refused.
    pub fn handle(self, view: &View, held: Option<Selection>) -> Result<Handled> {
        let pick = |column, count| Selection::new(view, column, count);
        Ok(match (self, held) {
            (Self::Move { text }, _) => Handled::Plays(view.parse_move(&text)?),
            (Self::Touch { column, .. }, Some(held)) if column != held.column => {
                Handled::Plays(held.to(view, column)?)
            }
            // Touching what is in hand puts it back.
            (Self::Touch { column, count }, Some(held)) => Handled::Holds(
                Some(pick(column, count)?).filter(|&new| count.is_some() && new != held),
            ),
            (Self::Touch { column, count } | Self::Select { column, count }, _) => {
                Handled::Holds(Some(pick(column, count)?))
            }
            (Self::Send { column, count }, _) => {
                let best = pick(column, count)?.best_move(view);
                Handled::Plays(best.context("those cards have nowhere to go")?)
            }
            _ => bail!("that can't be done in this game"),
        })
    }
}
