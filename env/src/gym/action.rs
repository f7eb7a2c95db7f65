//! One discrete action space for all modes.

use crate::rules::{COLUMNS, RANKS};
use crate::{IllegalMove, Move, View};

/// A block of 13 would have left as a run.
pub const LONGEST_BLOCK: usize = RANKS - 1;
/// The first action that moves cards to an empty column.
pub const TO_EMPTY: usize = COLUMNS * COLUMNS;

/// One of 222 actions. Columns are numbered from 0.
///
/// | index | meaning |
/// | --- | --- |
/// | `10 × from + to` | the cards of `from` that fit go on the last card of `to` |
/// | `100 + 12 × from + count − 1` | `count` cards of `from` go to the leftmost empty column |
/// | `220` | deal |
/// | `221` | resign |
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Action(pub(crate) u8);

impl Action {
    /// The version of the layout above.
    pub const VERSION: u32 = 1;
    /// How many actions there are.
    pub const COUNT: usize = TO_EMPTY + COLUMNS * LONGEST_BLOCK + 2;
    /// Deals from the stock.
    pub const DEAL: Self = Self(Self::COUNT as u8 - 2);
    /// Gives up the game.
    pub const RESIGN: Self = Self(Self::COUNT as u8 - 1);

    /// The action with this index, if it is below [`COUNT`](Self::COUNT).
    #[inline(always)]
    pub fn new(index: usize) -> Option<Self> {
        (index < Self::COUNT).then_some(Self(index as u8))
    }

    /// The action's place in a mask.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The action that plays a move. Moves that differ only in their empty column share one.
    pub fn from_move(chosen: Move, view: &View) -> Result<Self, IllegalMove> {
        view.check(chosen)?;
        Ok(match chosen {
            Move::Deal => Self::DEAL,
            Move::Shift { from, to, count } if view.tableau().column(to.into()).is_empty() => {
                Self(TO_EMPTY as u8 + from * LONGEST_BLOCK as u8 + count - 1)
            }
            Move::Shift { from, to, .. } => Self(from * COLUMNS as u8 + to),
        })
    }

    /// The legal move that this action plays. Resigning is no move, nor is an illegal action.
    #[inline(always)]
    pub fn to_move(self, view: &View) -> Option<Move> {
        let meant = self.meaning(view)?;
        view.check(meant).is_ok().then_some(meant)
    }

    /// The move that it would play if it were legal.
    #[inline(always)]
    pub(crate) fn meaning(self, view: &View) -> Option<Move> {
        let (index, tableau) = (self.index(), view.tableau());
        Some(match self {
            Self::RESIGN => return None,
            Self::DEAL => Move::Deal,
            _ if index < TO_EMPTY => {
                let (from, to) = (index / COLUMNS, index % COLUMNS);
                Move::shift(from, to, tableau.rank_gap(from, to))
            }
            _ => {
                let (from, count) =
                    ((index - TO_EMPTY) / LONGEST_BLOCK, (index - TO_EMPTY) % LONGEST_BLOCK + 1);
                Move::shift(from, tableau.empty_columns().next()?, count)
            }
        })
    }
}

/// Whether each action is allowed.
pub type Flags = [bool; Action::COUNT];
