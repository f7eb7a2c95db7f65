//! The weights for one mode.

use serde::{Deserialize, Serialize};
use spider_gym_env::View;

use super::{Evaluator, Terms, chance, log_odds};

/// What `heuristic` and `search` judge positions by, in one mode. It displays as its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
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
pub trait Flat: Sized {
    /// The list.
    fn numbers(&self) -> impl Iterator<Item = i16>;

    /// Takes as many numbers as it needs.
    fn from_numbers(numbers: &mut impl Iterator<Item = i16>) -> Self;

    /// Combines two lists, number by number.
    fn zip(&self, other: &Self, combine: impl Fn(i16, i16) -> i16) -> Self {
        Self::from_numbers(&mut self.numbers().zip(other.numbers()).map(|(a, b)| combine(a, b)))
    }
}

impl Terms {
    pub(crate) const COUNT: usize = size_of::<Self>() / size_of::<i16>();

    fn list(&self) -> &[i16; Self::COUNT] {
        bytemuck::cast_ref(self)
    }
}

impl Flat for Terms {
    fn numbers(&self) -> impl Iterator<Item = i16> {
        self.list().iter().copied()
    }

    fn from_numbers(numbers: &mut impl Iterator<Item = i16>) -> Self {
        bytemuck::cast([(); Self::COUNT].map(|()| numbers.next().unwrap_or(0)))
    }

    // Each search starts with this, and going by place lets it use vector instructions.
    fn zip(&self, other: &Self, combine: impl Fn(i16, i16) -> i16) -> Self {
        let combined: [i16; Self::COUNT] =
            std::array::from_fn(|at| combine(self.list()[at], other.list()[at]));
        bytemuck::cast(combined)
    }
}

impl Flat for Tapered {
    fn numbers(&self) -> impl Iterator<Item = i16> {
        self.middle.numbers().chain(self.trend.numbers())
    }

    fn from_numbers(numbers: &mut impl Iterator<Item = i16>) -> Self {
        Self { middle: Flat::from_numbers(numbers), trend: Flat::from_numbers(numbers) }
    }
}

impl Flat for Weights {
    fn numbers(&self) -> impl Iterator<Item = i16> {
        let tapered = self.play.numbers().chain(self.leaf.numbers());
        tapered.chain(self.deal.numbers()).chain(self.endgame.numbers())
    }

    fn from_numbers(numbers: &mut impl Iterator<Item = i16>) -> Self {
        Self {
            play: Flat::from_numbers(numbers),
            leaf: Flat::from_numbers(numbers),
            deal: Flat::from_numbers(numbers),
            endgame: Flat::from_numbers(numbers),
        }
    }
}
