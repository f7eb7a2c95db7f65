//! The local search around a value function's favourite plans.

mod common;

use common::*;
use spider_gym_agents::hand_made::*;
use spider_gym_agents::planner::*;
use spider_gym_agents::search::*;
use spider_gym_agents::value::*;
use spider_gym_agents::{Candidates, Estimate, ValueError, ValueFunction};
use spider_gym_env::*;

const LIMITS: Limits = Limits { patience: Patience::HEURISTIC, breadth: Breadth::QUICK };

/// The moves and the advantage of the best plan in each view.
fn favourites(value: impl ValueFunction, rounds: usize) -> Vec<(Vec<Move>, f64)> {
    let mut lookahead = Lookahead::new(Weights::shipped(Suits::Four), value);
    let search = LocalSearch { starts: 2, rounds, neighbours: 30, patience: 2, kept: 3 };
    let favourite = |view| {
        let (candidates, estimates) = lookahead
            .improved((view, &[]), LIMITS, LedSearch { searches: 0, limits: LIMITS }, search)
            .unwrap();
        assert_eq!(candidates.len(), estimates.len());
        let best = ranking(&estimates)[0];
        (candidates.get(best).unwrap().moves, estimates[best].advantage)
    };
    views_before_plans().iter().map(favourite).collect()
}

/// Likes long plans, which the planner doesn't. Its level rises by `drift` with each call.
#[derive(Default)]
struct ByLength {
    level: f64,
    drift: f64,
}

impl ValueFunction for ByLength {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        self.level += self.drift;
        let lengths = positions.iter().flat_map(Candidates::iter).map(|plan| plan.moves.len());
        Ok(lengths.map(|length| Estimate::new(0.0, self.level + length as f64)).collect())
    }
}

#[test]
fn each_round_finds_plans_that_the_value_function_likes_better() {
    let totals = [0, 1, 3].map(|rounds| {
        let found = favourites(ByLength::default(), rounds);
        assert!(found.iter().all(|(moves, advantage)| moves.len() as f64 == *advantage));
        found.iter().map(|(moves, _)| moves.len()).sum::<usize>()
    });
    assert!(totals[0] + 10 < totals[1] && totals[1] + 10 < totals[2], "{totals:?}");
}

#[test]
fn only_differences_within_one_call_count() {
    let [steady, rising, falling] = [0.0, 64.0, -64.0].map(|drift| {
        let found = favourites(ByLength { level: 0.0, drift }, 3);
        found.into_iter().map(|(moves, _)| moves).collect::<Vec<_>>()
    });
    assert!(steady == rising && steady == falling);
}

#[test]
fn neural_takes_it_as_a_setting_and_then_rates_its_plans_higher() {
    let [plain, improved] =
        [0, 1].map(|effort| best_advantages(&format!("neural:effort=0.01,local_search={effort}")));
    let pairs = plain.iter().zip(&improved);
    assert!(pairs.clone().all(|(plain, improved)| plain <= improved));
    assert!(pairs.filter(|(plain, improved)| plain < improved).count() > 3);
}
