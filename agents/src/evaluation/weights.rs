//! The weights for one mode.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::Terms;

/// What `heuristic` and `search` judge positions by, in one mode. It displays as its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Weights {
    /// While stock remains.
    pub(crate) play: Staged,
    /// The log-odds of winning from a position that is dealt on.
    pub(crate) outlook: Staged,
    /// Added to the outlook in the search for a deal, which may turn a card instead.
    pub(crate) deal: Terms,
    /// Once the stock is gone.
    pub(crate) endgame: Terms,
}

/// Terms that change as the stock runs out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[repr(C)]
pub struct Staged {
    /// With three deals left.
    pub middle: Terms,
    /// The change over two deals.
    pub trend: Terms,
}

impl Staged {
    /// How many deals after the middle it is.
    pub fn lateness(deals_left: usize) -> i16 {
        3 - deals_left as i16
    }

    pub fn at(&self, deals_left: usize) -> Terms {
        let lateness = Self::lateness(deals_left);
        self.middle.zip(&self.trend, |middle, trend| {
            middle.saturating_add(trend.saturating_mul(lateness) / 2)
        })
    }
}

/// Which terms a choice is made by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Play,
    Deal,
}

impl Weights {
    pub(crate) fn terms(&self, stage: Stage, deals_left: usize) -> Terms {
        match stage {
            _ if deals_left == 0 => self.endgame,
            Stage::Play => self.play.at(deals_left),
            Stage::Deal => self.outlook.at(deals_left).zip(&self.deal, i16::saturating_add),
        }
    }
}

/// Weights as one list of numbers.
pub trait Flat: Pod {
    const COUNT: usize = size_of::<Self>() / size_of::<i16>();

    fn numbers(&self) -> &[i16] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    fn from_numbers(numbers: impl IntoIterator<Item = i16>) -> Self {
        let mut weights = Self::zeroed();
        let places: &mut [i16] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut weights));
        places.iter_mut().zip(numbers).for_each(|(place, number)| *place = number);
        weights
    }

    fn zip(&self, other: &Self, combine: impl Fn(i16, i16) -> i16) -> Self {
        Self::from_numbers(self.numbers().iter().zip(other.numbers()).map(|(&a, &b)| combine(a, b)))
    }
}

impl Flat for Terms {}
impl Flat for Staged {}
impl Flat for Weights {}
