//! Rewards. Each is the change in a value of the position, so no cycle of moves earns anything.

use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::View;
use crate::rules::RUNS;

/// What a step earns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reward {
    /// 1 for the move that wins, else 0.
    #[default]
    Win,
    /// The change in the game's score.
    Score,
    /// The change in the [`Potential`].
    Shaped,
}

/// What each good thing in a position is worth to [`Reward::Shaped`].
///
/// A game that ends keeps its potential, so progress pays even when it is lost.
#[serde_with::apply(f32 => #[serde(deserialize_with = "finite")])]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Potential {
    /// Each face-down card fewer.
    #[default(0.02)]
    pub turned_card: f32,
    /// Each card on the next higher one of its suit.
    #[default(0.01)]
    pub suited_link: f32,
    /// Each card on a next higher one of another suit.
    #[default(0.004)]
    pub mixed_link: f32,
    /// Each empty column.
    #[default(0.02)]
    pub empty_column: f32,
    /// Each run that has left. It takes twelve suited links with it.
    #[default(0.2)]
    pub run: f32,
    /// The win.
    #[default(1.0)]
    pub win: f32,
}

fn finite<'de, D: serde::Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    let number = Some(f32::deserialize(input)?).filter(|number| number.is_finite());
    number.ok_or_else(|| serde::de::Error::custom("expected a finite number"))
}

impl Potential {
    /// The potential of a position.
    #[inline(always)]
    pub fn of(&self, view: &View) -> f32 {
        let tableau = view.tableau();
        let (mut suited, mut ordered) = (0, 0);
        for column in tableau.columns() {
            let links = column.links();
            suited += links.suited.count_ones();
            ordered += links.ordered.count_ones();
        }
        self.suited_link * suited as f32 + self.mixed_link * (ordered - suited) as f32
            - self.turned_card * tableau.face_down_count() as f32
            + self.empty_column * tableau.empty_columns().len() as f32
            + self.run * view.runs() as f32
            + self.win * f32::from(view.runs() == RUNS)
    }
}

impl Reward {
    /// The value whose change is the reward.
    #[inline(always)]
    pub(crate) fn value(self, view: &View, potential: &Potential) -> f32 {
        match self {
            Self::Win => f32::from(view.runs() == RUNS),
            Self::Score => view.score(0) as f32,
            Self::Shaped => potential.of(view),
        }
    }
}
