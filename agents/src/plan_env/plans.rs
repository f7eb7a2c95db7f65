//! The plans that a view offers.

use std::cell::RefCell;
use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use smart_default::SmartDefault;
use spider_gym_env::{Suits, View};

use crate::Options;
use crate::hand_made::{Weights, mode_index};
use crate::planner::{
    Breadth, Candidate, Candidates, Limits, Patience, PlanEnd, Planner, shortened,
};
use crate::search::{LedSearch, LocalSearch, Lookahead};
use crate::value::net::NetValue;

/// Which plans a [`PlanEnv`](crate::PlanEnv) offers. Start from the default and change fields, or
/// read them with serde, which refuses unknown keys and bad values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PlanSettings {
    /// The most plans in a position. 16 by default.
    #[default(16)]
    #[serde(deserialize_with = "plans")]
    pub plans: usize,
    /// Scales the planner's work. At 1, the default, the standard one is as patient as `heuristic`.
    #[default(1.0)]
    #[serde(deserialize_with = "effort")]
    pub effort: f64,
    /// Whether observations tell each plan's hand-made score. They don't by default.
    pub hints: bool,
    /// How widely the planner looks.
    #[serde(skip_serializing_if = "PlannerKind::is_standard")]
    pub planner: PlannerKind,
}

/// How widely a [`PlanEnv`](crate::PlanEnv) looks for plans.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PlannerKind {
    /// As `heuristic` does.
    #[default]
    Standard,
    /// As `neural` does: for longer late in a game, and again led by the shipped net.
    Wide,
}

impl PlannerKind {
    /// Whether it is [`Standard`](Self::Standard).
    pub fn is_standard(&self) -> bool {
        *self == Self::Standard
    }
}

/// The wide planner's patience, with 0 to 5 deals left.
const WIDE_PATIENCE: [usize; 6] = [650, 650, 400, 200, 100, 100];
const WIDE_LED_SEARCHES: usize = 2;
/// How many times in a row it lists all the ways on from a favourite that shows no card.
const WIDE_BRANCHES: usize = 8;

/// A listed plan. Those that a teacher likes better have lower ranks.
pub(super) struct Ranked {
    /// Boxed, since it is large and is moved often.
    pub plan: Box<Candidate>,
    /// One for each search that gave a part of it.
    pub ranks: Vec<usize>,
    /// Plans with the same one are twins.
    key: u64,
}

impl Ranked {
    fn new(plan: Box<Candidate>, ranks: Vec<usize>) -> Self {
        Self { key: plan.afterstate.tableau().fingerprint(), plan, ranks }
    }
}

/// Gives the places of some candidates, the best first. It may leave any out.
pub(super) type Order<'a> = dyn FnMut(&Candidates) -> Vec<usize> + 'a;

thread_local! {
    /// A planner for each mode. One for each game of a batch would never be in the cache.
    static PLANNERS: RefCell<[Arc<Planner>; 3]> =
        Suits::ALL.map(|suits| Planner::new(Weights::shipped(suits)).into()).into();
    /// The same for the wide planner.
    static LOOKAHEADS: RefCell<[Lookahead<NetValue>; 3]> =
        Suits::ALL.map(|suits| Lookahead::new(Weights::shipped(suits), NetValue::shipped(suits))).into();
}

impl PlanSettings {
    /// The version of the planner. Within one, a view's standard plans always have the same afterstates.
    pub const VERSION: u32 = 1;
    /// The most that [`plans`](Self::plans) can be.
    pub const MAX_PLANS: usize = 256;

    /// The wide planner, with room for 32 plans.
    pub fn wide() -> Self {
        Self { plans: 32, planner: PlannerKind::Wide, ..Self::default() }
    }

    /// The plans in a view, each of which turns a card, deals or wins. Their order tells nothing of
    /// their worth. There are none if the planner finds no way to a new card or a win.
    pub fn plans_in(&self, view: &View) -> Vec<Candidate> {
        with_short_moves(view, self.long_plans_in(view))
    }

    /// The same with their moves not yet shortened, which only a plan that is played or shown needs.
    pub(crate) fn long_plans_in(&self, view: &View) -> Vec<Candidate> {
        self.ranked(view, &mut |_| Vec::new()).into_iter().map(|listed| *listed.plan).collect()
    }

    /// The same, ranked by `order`, which has no say in what is listed.
    pub(super) fn ranked(&self, view: &View, order: &mut Order<'_>) -> Vec<Ranked> {
        let is_wide = self.planner == PlannerKind::Wide;
        let mut plans = self.found(view, order, if is_wide { WIDE_BRANCHES } else { 0 });
        let key = |listed: &Ranked| listed.key;
        plans.sort_by_key(key);
        plans.dedup_by(|twin, kept| {
            let is_twin = key(twin) == key(kept);
            if is_twin && twin.ranks < kept.ranks {
                std::mem::swap(&mut twin.ranks, &mut kept.ranks);
            }
            is_twin
        });
        if plans.len() > self.plans {
            plans.sort_by(|a, b| b.plan.score.total_cmp(&a.plan.score));
            plans.truncate(self.plans);
            plans.sort_by_key(key);
        }
        let best = plans.iter().map(|own| own.plan.score).fold(f64::NEG_INFINITY, f64::max);
        plans.iter_mut().for_each(|own| own.plan.score -= best);
        plans
    }

    /// The candidates, each taken on to a new card or a win.
    fn found(&self, view: &View, order: &mut Order<'_>, branches: usize) -> Vec<Ranked> {
        let candidates = self.candidates_in(view);
        let (order_here, starts) =
            (order(&candidates), Vec::from_iter(candidates.iter().map(Box::new)));
        // The planner would be copied if they were still held.
        drop(candidates);
        let (mut plans, patience) = (Vec::with_capacity(starts.len()), self.limits(view).patience);
        for (place, start) in starts.into_iter().enumerate() {
            let ranks = Vec::from_iter(
                (!order_here.is_empty())
                    .then(|| order_here.iter().position(|&at| at == place).unwrap_or(usize::MAX)),
            );
            if place == 0 && start.end == PlanEnd::Replan && branches > 0 {
                for next in self.found(&start.afterstate, order, branches - 1) {
                    let (score, phase) = (start.score + next.plan.score, next.plan.phase);
                    let plan = Candidate { score, phase, ..start.clone().then(*next.plan) };
                    plans.push(Ranked::new(plan.into(), [&ranks[..], &next.ranks].concat()));
                }
            } else if let Some(plan) = with_planner(view, |own| completed(start, own, patience)) {
                plans.push(Ranked::new(plan, ranks));
            }
        }
        plans
    }

    /// The candidates that the plans come from, as the planner gives them, for a value function.
    pub fn candidates_in(&self, view: &View) -> Candidates {
        let limits = self.limits(view);
        if self.planner.is_standard() {
            return with_planner(view, |planner| planner.candidates(view, limits, &[]));
        }
        let led = LedSearch { searches: WIDE_LED_SEARCHES, limits };
        let found = LOOKAHEADS.with_borrow_mut(|all| {
            all[mode_index(view.suits())].improved((view, &[]), limits, led, LocalSearch::NONE)
        });
        found.expect("a net can't fail").0
    }

    fn limits(&self, view: &View) -> Limits {
        let scaled = |count: usize| (count as f64 * self.effort.sqrt()).ceil() as usize;
        let (candidates, patience) = (self.plans, scaled(Breadth::QUICK.patience));
        let breadth = Breadth { candidates, turns: candidates, patience, ..Breadth::QUICK };
        match self.planner {
            PlannerKind::Standard => {
                Limits { patience: Patience::HEURISTIC.times(self.effort), breadth }
            }
            PlannerKind::Wide => {
                // The first search and the led ones share the room.
                let (usual, candidates) =
                    (WIDE_PATIENCE[view.deals_left()], candidates.div_ceil(2));
                Limits {
                    patience: Patience { usual, last_resort: 1000 }.times(self.effort),
                    breadth: Breadth { candidates, turns: candidates.div_ceil(2), ..breadth },
                }
            }
        }
    }
}

pub(super) fn with_short_moves(view: &View, mut plans: Vec<Candidate>) -> Vec<Candidate> {
    plans.iter_mut().for_each(|plan| plan.moves = shortened(view, &plan.moves));
    plans
}

fn with_planner<T>(view: &View, work: impl FnOnce(&mut Arc<Planner>) -> T) -> T {
    PLANNERS.with_borrow_mut(|planners| work(&mut planners[mode_index(view.suits())]))
}

/// Where a plan shows no card, as when it only completes a run, the planner's favourites follow.
fn completed(
    mut plan: Box<Candidate>,
    planner: &mut Arc<Planner>,
    patience: Patience,
) -> Option<Box<Candidate>> {
    let limits = Limits { patience, breadth: Breadth::FAVOURITE };
    while plan.end == PlanEnd::Replan {
        let next = planner.candidates(&plan.afterstate, limits, &[]).iter().next()?;
        *plan = plan.then(next);
    }
    Some(plan)
}

fn plans<'de, D: Deserializer<'de>>(input: D) -> Result<usize, D::Error> {
    let most = PlanSettings::MAX_PLANS;
    let plans = Some(usize::deserialize(input)?).filter(|plans| (1..=most).contains(plans));
    plans.ok_or_else(|| Error::custom(format!("expected a number from 1 to {most}")))
}

fn effort<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let most = Options::MAX_EFFORT;
    let effort = Some(f64::deserialize(input)?).filter(|&effort| effort > 0.0 && effort <= most);
    effort.ok_or_else(|| Error::custom(format!("expected a number above 0 and at most {most}")))
}
