//! One step of SPSA: the same stretch of a game twice, with many weights nudged in opposite ways.

use rand::Rng;
use spider_gym_env::View;

use crate::hand_made::{Flat, Weights};
use crate::planner::Planner;

/// The weights that a trial nudges.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// They play until the next deal.
    Play,
    /// They make one plan, and the usual weights play on until the deal after next.
    Deal,
    /// They play to the end.
    Endgame,
}

impl Part {
    /// Trials at each chance of one.
    pub fn trials(self) -> usize {
        if self == Self::Deal { 1 } else { 2 }
    }

    fn of(self, all: &Weights) -> Weights {
        match self {
            Self::Play => Weights { play: all.play, ..Weights::default() },
            Self::Deal => Weights { deal: all.deal, ..Weights::default() },
            Self::Endgame => Weights { endgame: all.endgame, ..Weights::default() },
        }
    }
}

pub struct Trial {
    /// Its part, and whether it was played to the end. Trials of one kind are about equally noisy.
    pub kind: (Part, bool),
    pub nudge: Weights,
    /// The chance of winning with the nudge added, less that with it taken away.
    pub gain: f64,
}

impl Trial {
    pub fn run(
        planner: &mut Planner,
        part: Part,
        view: &View,
        spreads: &Weights,
        rng: &mut impl Rng,
    ) -> Self {
        let either_way = |size: i16| if size != 0 && rng.random() { -size } else { size };
        let nudge = Weights::from_numbers(&mut part.of(spreads).numbers().map(either_way));
        let (usual, world) = (planner.weights, view.determinize(rng));
        let sides =
            [i16::saturating_add, i16::saturating_sub].map(|apply| usual.zip(&nudge, apply));
        let horizon = view.deals_left() - usize::from(part == Part::Deal);

        let [ahead, behind] = if part == Part::Deal {
            let plans = sides.map(|weights| planner.with(weights, |planner| planner.plan(view)));
            let play_on = |plan: Option<Vec<_>>| {
                plan.map_or(0.0, |plan| planner.rollout(world.clone(), &plan, horizon))
            };
            if plans[0] == plans[1] { [0.0; 2] } else { plans.map(play_on) }
        } else {
            sides.map(|weights| {
                planner.with(weights, |planner| planner.rollout(world.clone(), &[], horizon))
            })
        };
        Self { kind: (part, horizon == 0), nudge, gain: ahead - behind }
    }
}

impl Planner {
    fn with<T>(&mut self, weights: Weights, work: impl FnOnce(&mut Self) -> T) -> T {
        let usual = std::mem::replace(&mut self.weights, weights);
        let result = work(self);
        self.weights = usual;
        result
    }
}
