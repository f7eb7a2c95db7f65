//! The short searches by perturbed weights, which add candidates to the planner's own.

mod common;

use std::sync::Arc;

use common::*;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use spider_gym_agents::hand_made::*;
use spider_gym_agents::planner::*;
use spider_gym_agents::{Candidate, PlanEnd};
use spider_gym_env::*;

fn planner() -> Arc<Planner> {
    Planner::new(Weights::shipped(Suits::Four)).into()
}

fn plans(planner: &mut Arc<Planner>, view: &View, count: usize, free: bool) -> Vec<Candidate> {
    let breadth = Breadth { perturbations: count, free_splits: free, ..Breadth::QUICK };
    let limits = Limits { patience: Patience::HEURISTIC, breadth };
    planner.candidates(view, limits, &[]).iter().collect()
}

fn moves(plans: Vec<Candidate>) -> Vec<Vec<Move>> {
    plans.into_iter().map(|plan| plan.moves).collect()
}

#[test]
fn more_of_them_find_more_plans_and_free_splits_find_others() {
    let [none, few, many, free] =
        [(0, false), (2, false), (8, false), (8, true)].map(|(count, free)| {
            let found = |view| moves(plans(&mut planner(), view, count, free));
            views_before_plans().iter().flat_map(found).collect::<Vec<_>>()
        });
    assert!(none.len() + 20 < few.len() && few.len() + 20 < many.len());
    assert!(free.iter().filter(|plan| !many.contains(plan)).count() > 20);
}

#[test]
fn their_plans_are_legal_and_get_somewhere() {
    for view in views_before_plans() {
        for plan in plans(&mut planner(), &view, 8, true) {
            let mut game = view.sample(&mut ChaCha8Rng::seed_from_u64(0));
            plan.moves.iter().for_each(|&planned| _ = game.play(planned).unwrap());
            let has_seen = game.view().unseen_count() < view.unseen_count();
            let has_run = game.view().runs() > view.runs();
            assert!(has_seen || has_run || plan.end == PlanEnd::Replan && view.deals_left() == 0);
        }
    }
}

#[test]
fn they_depend_on_the_view_alone_and_leave_no_trace() {
    let mut used = planner();
    for view in views_before_plans() {
        for (count, free) in [(4, true), (0, false)] {
            let fresh = plans(&mut planner(), &view, count, free);
            assert_eq!(moves(plans(&mut used, &view, count, free)), moves(fresh));
        }
    }
}

#[test]
fn neural_takes_them_as_a_setting_and_then_picks_plans_that_it_had_not_seen() {
    let [plain, varied] = [0, 1]
        .map(|effort| named(&format!("neural:effort=0.01,local_search=0,perturbations={effort}")));
    let picks_a_new_plan = |view: &&View| {
        let [known, found] = [&plain, &varied].map(|bot| bot.agent(view, 0).analyse(view).unwrap());
        known.iter().all(|plan| plan.candidate.moves != found[0].candidate.moves)
    };
    let new = views_before_plans().iter().filter(picks_a_new_plan).count();
    assert!(new > 1, "{new}");
}

#[test]
fn a_negative_effort_is_refused() {
    let refusal = spider_gym_agents::Registry::standard().bot("neural:perturbations=-1").err();
    assert!(refusal.unwrap().to_string().contains("`perturbations` must be from 0 to"));
}
