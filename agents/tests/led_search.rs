//! The searches that a net leads, which add candidates to the planner's own.

mod common;

use std::collections::HashSet;

use common::*;
use rand::SeedableRng;
use spider_gym_agents::hand_made::*;
use spider_gym_agents::planner::*;
use spider_gym_agents::search::*;
use spider_gym_agents::value::net::*;
use spider_gym_agents::value::*;
use spider_gym_env::*;

const LIMITS: Limits = Limits { patience: Patience::HEURISTIC, breadth: Breadth::QUICK };

/// Each view's candidates, and the shipped net's best advantage among them.
fn found(leader: &NetValue, searches: usize) -> Vec<(Vec<Candidate>, f64)> {
    let (guide, net) = (Weights::shipped(Suits::Four), NetValue::shipped(Suits::Four));
    let mut lookahead = Lookahead::new(guide, net).led_by(leader.clone());
    let find = |view| {
        let led = LedSearch { searches, limits: LIMITS };
        let (candidates, estimates) =
            lookahead.improved((view, &[]), LIMITS, led, LocalSearch::NONE).unwrap();
        (candidates.iter().collect(), estimates[ranking(&estimates)[0]].advantage)
    };
    views_before_plans().iter().map(find).collect()
}

fn total(found: &[(Vec<Candidate>, f64)]) -> f64 {
    found.iter().map(|(_, advantage)| advantage).sum()
}

#[test]
fn the_net_finds_plans_that_it_likes_better_and_a_net_with_no_opinion_finds_few() {
    let (shipped, shape) = (NetValue::shipped(Suits::Four), NetShape::default());
    let blank = ValueNet::new(Weights::untuned(), &shape, vec![0.0; shape.weights()]).unwrap();
    let [plain, led, more] = [0, 1, 3].map(|searches| total(&found(&shipped, searches)));
    let unled = total(&found(&blank.value_function(), 1));
    assert!(
        led - plain > 2.0 * (unled - plain).abs() && more > led,
        "{plain} {unled} {led} {more}"
    );
}

#[test]
fn their_plans_are_legal_and_keep_their_hand_made_scores() {
    let net = NetValue::shipped(Suits::Four);
    let mut planner = std::sync::Arc::new(Planner::new(Weights::shipped(Suits::Four)));
    let mut scores = Vec::new();
    for (view, (plans, _)) in views_before_plans().iter().zip(found(&net, 2)) {
        for plan in &plans {
            let mut world = view.sample(&mut rand_chacha::ChaCha8Rng::seed_from_u64(0));
            plan.moves.iter().for_each(|&planned| _ = world.play(planned).unwrap());
            assert!(plan.score <= 0.0);
        }
        let limits = Limits { patience: LIMITS.patience.times(20.0), ..LIMITS };
        let best = planner.candidates(view, limits, &[]).get(0).unwrap();
        let same = plans.iter().find(|plan| plan.beyond == best.beyond && plan.moves == best.moves);
        scores.extend(same.map(|same| same.score));
    }
    // A patient search by the hand-made score alone is seldom beaten by much on that score.
    let beaten = scores.iter().filter(|&&score| score <= -0.2).count();
    assert!(scores.len() > 50 && beaten * 50 < scores.len(), "{beaten} of {}", scores.len());
}

#[test]
fn a_bot_lists_no_plan_twice() {
    for bot in ["heuristic", "neural:effort=0.01"].map(named) {
        for view in views_before_plans() {
            let plans = bot.agent(&view, 0).analyse(&view).unwrap();
            let moves: HashSet<_> = plans.iter().map(|plan| &plan.candidate.moves).collect();
            assert_eq!(moves.len(), plans.len());
        }
    }
}

#[test]
fn they_are_the_same_with_any_vector_instructions() {
    let net = NetValue::shipped(Suits::Four);
    assert_eq!(found(&net, 2), found(&net.clone().portable(), 2));
}

#[test]
fn perturbations_is_their_effort() {
    let [off, on] = [0, 1].map(|effort| {
        best_advantages(&format!("neural:effort=0.01,local_search=0,perturbations={effort}"))
    });
    assert!(off.iter().zip(&on).filter(|(off, on)| on > off).count() > 3);
    let refusal = spider_gym_agents::Registry::standard().bot("neural:perturbations=-1").err();
    assert!(refusal.unwrap().to_string().contains("`perturbations` must be from 0 to"));
}
