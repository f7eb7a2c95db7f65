//! Where a game starts: an id or a position.

use derive_more::Display;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use spider_gym_env::{DealId, Dealing, Game, Position, PositionError, Suits};
use spider_gym_io::from_json;

use crate::input::{InputError, check_format};
use crate::records::hash;

/// Where a game starts.
#[derive(Clone, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(untagged, try_from = "Value")]
pub enum Deal {
    /// A numbered deal.
    #[display("deal {_0}")]
    Id(DealId),
    /// Any position.
    #[display("a position")]
    Position(Box<Position>),
}

impl TryFrom<Value> for Deal {
    type Error = InputError;

    fn try_from(value: Value) -> Result<Self, InputError> {
        let deal = match value {
            Value::Object(_) => {
                // Positions have no `format` yet, so only a number there is taken for one.
                if value["format"].is_u64() {
                    check_format("the position", &value).map_err(InputError::new)?;
                }
                from_json(value).map(Self::Position)
            }
            Value::Number(_) => from_json(value).map(|number| Self::Id(DealId::Own(number))),
            id => from_json(id).map(Self::Id),
        };
        deal.map_err(InputError::new)
    }
}

impl Deal {
    /// A position has none.
    pub fn id(&self) -> Option<DealId> {
        if let Self::Id(id) = self { Some(*id) } else { None }
    }

    /// Equal deals have equal ones, within one run of the program.
    pub(crate) fn digest(&self) -> u64 {
        match self {
            Self::Id(id) => hash(id),
            Self::Position(at) => hash((&at.columns, &at.face_down, &at.stock)),
        }
    }

    /// The game that starts here. A position has a mode of its own, and ignores `suits`.
    pub fn game(&self, suits: Suits, dealing: Dealing) -> Result<Game, PositionError> {
        match self {
            Self::Id(id) => Ok(Game::new(*id, suits, dealing)),
            Self::Position(position) => Game::from_position(position, dealing),
        }
    }

    /// Every card's place at the start.
    pub fn position(&self, suits: Suits) -> Position {
        match self {
            Self::Id(id) => Position::dealt(*id, suits),
            Self::Position(position) => (**position).clone(),
        }
    }

    /// A position becomes the id that it names if it is that deal's start, and else loses the id.
    pub(crate) fn simplified(self) -> Self {
        let Self::Position(mut position) = self else { return self };
        match position.deal {
            Some(id) if *position == Position::dealt(id, position.suits) => Self::Id(id),
            _ => {
                position.deal = None;
                Self::Position(position)
            }
        }
    }
}
