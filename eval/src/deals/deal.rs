//! Where a game starts: an id or a position.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use spider_gym_env::{DealId, Dealing, Game, Layout, Position, PositionError, Suits};
use spider_gym_io::from_json;

use crate::input::{InputError, check_format};
use crate::records::hash;

/// Where a game starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, try_from = "Value")]
pub enum Deal {
    /// A numbered deal.
    Id(DealId),
    /// Any position. A numbered deal in another layout is one, which names its id.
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

impl fmt::Display for Deal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.number(), self.layout()) {
            (None, _) => f.write_str("a position"),
            (Some(id), Layout::STANDARD) => write!(f, "deal {id}"),
            (Some(id), layout) => write!(f, "deal {id} ({layout})"),
        }
    }
}

impl Deal {
    /// A numbered deal in any layout.
    pub fn laid_out(id: DealId, suits: Suits, layout: Layout) -> Self {
        match layout {
            Layout::STANDARD => Self::Id(id),
            _ => Self::Position(Position::laid_out(id, suits, layout).into()),
        }
    }

    /// The layout that it is dealt in. A position from the middle of a game counts as standard.
    pub fn layout(&self) -> Layout {
        let Self::Position(position) = self else { return Layout::STANDARD };
        let game = Game::from_position(position, Dealing::Strict).ok();
        game.and_then(|game| Layout::of(game.view())).unwrap_or_default()
    }

    /// The id that gives it in its [`layout`](Self::layout), if one does.
    pub fn number(&self) -> Option<DealId> {
        let Self::Position(position) = self else { return self.id() };
        position.deal.filter(|&id| Self::laid_out(id, position.suits, self.layout()) == *self)
    }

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

    /// A position becomes the id that it names if it is that deal's start. It keeps the id if it is
    /// that in another layout, and else loses it.
    pub(crate) fn simplified(self) -> Self {
        let number = self.number();
        let Self::Position(mut position) = self else { return self };
        match position.deal {
            Some(id) if *position == Position::dealt(id, position.suits) => Self::Id(id),
            _ => {
                position.deal = number;
                Self::Position(position)
            }
        }
    }
}
