//! A position for a test suite: a doubtful choice, with each of its plans rolled out.

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use spider_gym_env::{Game, Status, View};
use spider_gym_io::from_json;

use crate::input::Cause;
use crate::{GamePhase, Judge};
use spider_gym_agents::PlanSettings;
use spider_gym_agents::planner::{Breadth, Candidate, Candidates, Limits, Patience, PlanEnd};
use spider_gym_agents::search::{Horizon, JudgedPlan, Lookahead, Rollouts};
use spider_gym_agents::value::net::NetValue;
use spider_gym_agents::value::{ValueError, ValueFunction, checked, ranking};

const PLANS: usize = 5;
/// For the games that positions are taken from, and for their rollouts.
const LIMITS: Limits =
    Limits { patience: Patience { usual: 30, last_resort: 100 }, breadth: Breadth::QUICK };
/// A choice is doubtful if the game is this far from decided, and the net's two favourites are this
/// close in log-odds.
const OPEN: f64 = 0.05;
const CLOSE: f64 = 0.15;

/// A view, and the chance of winning after each of the planner's best few plans.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuitePosition {
    pub(super) view: View,
    plans: Vec<RolledOut>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RolledOut {
    /// With a space between each two.
    moves: String,
    chance: f64,
}

impl SuitePosition {
    /// Plays a game, and takes a doubtful choice from each phase that has one. Each plan is rolled out
    /// `rollouts` times on the same cards: through the next deal and up to the one after, or to the end.
    pub fn from_game(start: &Game, judge: &Judge, rollouts: usize) -> Vec<Self> {
        let mut rng = ChaCha8Rng::seed_from_u64(start.view().fingerprint());
        let mut lookahead = judge.lookahead(start.view().suits());
        let views = choices(start.clone(), &mut lookahead);
        let position = |phase| {
            let of_phase = views.iter().filter(|view| GamePhase::of(view) == phase);
            let view =
                *of_phase.filter(|view| is_doubtful(view, lookahead.value())).choose(&mut rng)?;
            let plans = rolled_out(&view, &mut lookahead, rollouts, &mut rng).ok()?;
            Some(Self { view, plans })
        };
        GamePhase::ALL.into_iter().filter_map(position).collect()
    }

    /// Reads one from a user's file.
    pub(super) fn from_json(json: Value) -> Result<Self, Cause> {
        let position: Self = from_json(json)?;
        if position.plans.iter().any(|plan| !(0.0..=1.0).contains(&plan.chance)) {
            Err("a plan's `chance` must be from 0 to 1".into())
        } else if candidates_in(&position.view).iter().all(|own| position.place_of(&own).is_none())
        {
            Err("none of its plans is one that the planner finds in its view".into())
        } else {
            Ok(position)
        }
    }

    /// The winning chance that the plan at this place gives up, against the one that rolled out best.
    pub(super) fn regret(&self, pick: usize) -> f64 {
        self.plans.iter().map(|plan| plan.chance).fold(0.0, f64::max) - self.plans[pick].chance
    }

    /// For each position, the place of the plan with the greatest advantage. It calls `value` once.
    pub(super) fn picks_of(
        positions: &[Self],
        value: &mut (impl ValueFunction + ?Sized),
    ) -> Result<Vec<usize>, ValueError> {
        let found: Vec<_> = positions.iter().map(|own| candidates_in(&own.view)).collect();
        let estimates = checked(value, &found)?;
        let mut rest = &estimates[..];
        let pick = |(position, candidates): (&Self, &Candidates)| {
            let own = rest.split_off(..candidates.len()).unwrap_or_default();
            let place = |at| position.place_of(&candidates.get(at)?);
            ranking(own).into_iter().find_map(place).unwrap_or(0)
        };
        Ok(positions.iter().zip(&found).map(pick).collect())
    }

    fn place_of(&self, candidate: &Candidate) -> Option<usize> {
        let moves = candidate.moves.iter().join(" ");
        self.plans.iter().position(|plan| plan.moves == moves)
    }
}

fn candidates_in(view: &View) -> Candidates {
    let mut settings = PlanSettings::default();
    settings.plans = PLANS;
    settings.candidates_in(view)
}

/// The views in which the lookahead chooses, as it plays a game.
fn choices(mut game: Game, lookahead: &mut Lookahead<NetValue>) -> Vec<View> {
    let mut views = Vec::new();
    while game.view().status() == Status::Playing
        && let Ok(Some(plan)) = lookahead.best_plan(game.view(), LIMITS)
    {
        views.push(*game.view());
        plan.moves.into_iter().for_each(|planned| _ = game.play(planned));
    }
    views
}

fn is_doubtful(view: &View, net: &mut NetValue) -> bool {
    let found = [candidates_in(view)];
    let estimates = net.estimates(&found);
    let [best, second, ..] = ranking(&estimates)[..] else { return false };
    (OPEN..1.0 - OPEN).contains(&estimates[best].chance())
        && estimates[best].advantage - estimates[second].advantage < CLOSE
        && found[0].iter().all(|plan| matches!(plan.end, PlanEnd::Turn | PlanEnd::Deal))
}

fn rolled_out(
    view: &View,
    lookahead: &mut Lookahead<NetValue>,
    count: usize,
    rng: &mut ChaCha8Rng,
) -> Result<Vec<RolledOut>, ValueError> {
    let candidates = candidates_in(view);
    let plans = candidates.neutral_order().into_iter().flat_map(|at| candidates.get(at));
    let plans: Vec<_> = plans.map(|plan| JudgedPlan::unjudged(plan.moves)).collect();
    let horizon = Horizon { deals_left: view.deals_left().saturating_sub(1), turns: None };
    let (mut rollouts, mut totals) =
        (Rollouts::new(lookahead, LIMITS, horizon), vec![0.0; plans.len()]);
    for world in view.determinizations(rng).take(count) {
        let chances = rollouts.play(&world, &plans.iter().collect::<Vec<_>>())?;
        totals.iter_mut().zip(chances).for_each(|(total, chance)| *total += chance);
    }
    let plan = |(plan, total): (&JudgedPlan, f64)| RolledOut {
        moves: plan.moves.iter().join(" "),
        chance: (1e4 * total / count as f64).round() / 1e4,
    };
    Ok(plans.iter().zip(totals).map(plan).collect())
}
