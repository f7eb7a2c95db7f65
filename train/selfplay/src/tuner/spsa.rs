//! One step of SPSA: the same stretch of a game twice, with many weights nudged in opposite ways.

use rand::Rng;
use spider_gym_agents::hand_made::{Flat, Weights};
use spider_gym_agents::planner::{Breadth, Limits, Patience, Planner};
use spider_gym_agents::search::{Horizon, JudgedPlan, Lookahead, Rollouts};
use spider_gym_agents::value::HandMade;
use spider_gym_env::{Move, View};

const LIMITS: Limits = Limits { patience: Patience::QUICK, breadth: Breadth::FAVOURITE };

/// The weights that a perturbation nudges.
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
    /// Perturbations at each chance of one.
    pub fn perturbations(self) -> usize {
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

pub struct Perturbation {
    /// Its part, and whether it was played to the end. Perturbations of one kind are about equally noisy.
    pub kind: (Part, bool),
    pub nudge: Weights,
    /// The chance of winning with the nudge added, less that with it taken away.
    pub gain: f64,
}

impl Perturbation {
    pub fn run(
        usual: &Weights,
        part: Part,
        view: &View,
        spreads: &Weights,
        rng: &mut impl Rng,
    ) -> Self {
        let either_way = |size: i16| if size != 0 && rng.random() { -size } else { size };
        let nudge = Weights::from_numbers(&mut part.of(spreads).numbers().map(either_way));
        let world = view.determinize(rng);
        let sides =
            [i16::saturating_add, i16::saturating_sub].map(|apply| usual.zip(&nudge, apply));
        let deals_left = view.deals_left() - usize::from(part == Part::Deal);
        let rollout = |weights: Weights, first: Vec<Move>| {
            let mut lookahead = Lookahead::new(weights, HandMade);
            let mut rollouts =
                Rollouts::new(&mut lookahead, LIMITS, Horizon { deals_left, turns: None });
            rollouts
                .play(&world, &[&JudgedPlan::unjudged(first)])
                .expect("the evaluation can't fail")[0]
        };

        let [ahead, behind] = if part == Part::Deal {
            let plans = sides.map(|weights| Planner::new(weights).plan(view, LIMITS.patience));
            let play_on = |plan: Option<_>| plan.map_or(0.0, |plan| rollout(*usual, plan));
            if plans[0] == plans[1] { [0.0; 2] } else { plans.map(play_on) }
        } else {
            sides.map(|weights| rollout(weights, Vec::new()))
        };
        Self { kind: (part, deals_left == 0), nudge, gain: ahead - behind }
    }
}
