//! What a person can ask for, in a game here or in one that is played elsewhere.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use spider_gym_env::{Move, View};

use crate::core::selection::Selection;

/// A missing `agent` is the controller's first, and a missing `count` the whole block. A `count`
/// of 0 is the felt below a column.
///
/// - `Touch` picks cards up, or puts down those in hand. `Send` finds the best place for them.
/// - `Winnable` asks the solver.
/// - The last three are for a game from elsewhere. `Follow`: a plan, counted from 0, was played to
///   its end. `Reveal`: these cards were seen, in the order in which they are asked for. `Correct`:
///   the card that is touched next is wrong, and will be named.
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
    Correct,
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
        let pick = |column, count| Selection::exactly(view, column, count);
        Ok(match (self, held) {
            (Self::Move { text }, _) => Handled::Plays(view.parse_move(&text)?),
            (Self::Touch { column, .. }, Some(held)) if column != held.column => {
                Handled::Plays(held.to(view, column)?)
            }
            (Self::Touch { count: Some(0), .. }, _) => Handled::Holds(None),
            // Touching what is in hand puts it back.
            (Self::Touch { column, count }, held) => {
                let new = Some(pick(column, count)?);
                Handled::Holds(new.filter(|_| held.is_none() || count.is_some() && new != held))
            }
            (Self::Select { column, count }, _) => {
                Handled::Holds(Some(Selection::new(view, column, count)?))
            }
            (Self::Send { column, count }, _) => {
                let best = pick(column, count)?.best_move(view);
                Handled::Plays(best.context("those cards have nowhere to go")?)
            }
            _ => bail!("that can't be done in this game"),
        })
    }
}
