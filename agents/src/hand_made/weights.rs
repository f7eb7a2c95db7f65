//! The weights for one mode.

use std::slice;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use serde::{Deserialize, Serialize};
use spider_gym_env::View;

use super::{Evaluator, Terms, chance, log_odds};

/// What `heuristic` and `search` judge positions by, in one mode. It displays as its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Weights {
    /// While stock remains.
    pub play: Tapered,
    /// For the leaf value: the log-odds of winning from a position that is about to be dealt on.
    pub leaf: Tapered,
    /// Added to those in the search for a deal, which may turn a card instead.
    pub deal: Terms,
    /// Once the stock is gone.
    pub endgame: Terms,
}

/// Terms that change as the stock runs out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pod, Zeroable)]
#[serde(default, deny_unknown_fields)]
#[repr(C)]
pub struct Tapered {
    /// With three deals left.
    pub middle: Terms,
    /// The change over two deals.
    pub trend: Terms,
}

impl Tapered {
    /// How many deals after the middle it is.
    pub fn lateness(deals_left: usize) -> i16 {
        3 - deals_left as i16
    }

    /// The terms with so many deals left.
    pub fn at(&self, deals_left: usize) -> Terms {
        let lateness = Self::lateness(deals_left);
        self.middle.zip(&self.trend, |middle, trend| {
            middle.saturating_add(trend.saturating_mul(lateness) / 2)
        })
    }
}

/// Which terms a choice is made by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Looking for the best position of any kind.
    Play,
    /// Choosing between dealing and turning a card at a price.
    Deal,
}

impl Weights {
    /// The leaf value of a view: its chance of winning if the stock is dealt now.
    pub fn leaf_value(&self, view: &View) -> f64 {
        let mut score = 0;
        Evaluator::new(self.leaf.at(view.deals_left()), view).leaf(view, &mut score);
        chance(log_odds(score))
    }

    pub(crate) fn terms(&self, phase: Phase, deals_left: usize) -> Terms {
        match phase {
            _ if deals_left == 0 => self.endgame,
            Phase::Play => self.play.at(deals_left),
            Phase::Deal => self.leaf.at(deals_left).zip(&self.deal, i16::saturating_add),
        }
    }
}

/// Weights as one list of numbers.
pub trait Flat: Pod {
    /// The list.
    fn numbers(&self) -> impl Iterator<Item = i16> {
        cast_slice::<Self, i16>(slice::from_ref(self)).iter().copied()
    }

    /// Takes as many numbers as it needs.
    fn from_numbers(numbers: &mut impl Iterator<Item = i16>) -> Self {
        let mut flat = [Self::zeroed()];
        cast_slice_mut(&mut flat)
            .iter_mut()
            .zip(numbers)
            .for_each(|(place, number)| *place = number);
        flat[0]
    }

    /// Combines two lists, number by number.
    fn zip(&self, other: &Self, combine: impl Fn(i16, i16) -> i16) -> Self {
        let mut flat = [*self];
        let pairs = cast_slice_mut(&mut flat).iter_mut().zip(cast_slice(slice::from_ref(other)));
        pairs.for_each(|(ours, &theirs)| *ours = combine(*ours, theirs));
        flat[0]
    }
}

impl Flat for Terms {}
impl Flat for Tapered {}
impl Flat for Weights {}

impl Terms {
    pub(crate) const COUNT: usize = size_of::<Self>() / size_of::<i16>();
}
