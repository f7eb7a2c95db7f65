//! The stages of a game: before each deal a dig and a preparation, and after the last the endgame.

/// What a stage is after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Turning cards, joining suits and emptying columns.
    Dig,
    /// A table on which the next deal is legal, and lands well.
    Deal,
}

#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub deals_left: usize,
    pub aim: Aim,
}

impl Stage {
    pub fn first(deals_left: usize) -> Self {
        Self { deals_left, aim: Aim::Dig }
    }

    pub fn next(self) -> Option<Self> {
        match self.aim {
            _ if self.deals_left == 0 => None,
            Aim::Dig => Some(Self { aim: Aim::Deal, ..self }),
            Aim::Deal => Some(Self::first(self.deals_left - 1)),
        }
    }

    /// This stage and those after it.
    pub fn onwards(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |stage| stage.next())
    }

    /// How many positions it may visit in a sweep of this width.
    pub fn visits(self, width: usize) -> usize {
        match self.aim {
            _ if self.deals_left == 0 => 2 * width,
            Aim::Dig => width,
            Aim::Deal => width / 2,
        }
    }
}
