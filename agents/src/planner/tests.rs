//! The search's short cuts, held against the rules.

use std::sync::Arc;

use spider_gym_env::{DealId, Dealing, Game, Move, Status, Suits, View};

use super::carry::moves_along;
use super::tree::{FreeSplits, Goal, ROOT, Tree};
use super::{Breadth, Limits, Packed, Patience, PlanEnd, Planner};
use crate::hand_made::{Phase, Weights};

const QUICK: Limits = Limits { patience: Patience::QUICK, breadth: Breadth::QUICK };

/// Where the planner made a plan, in a few games.
fn positions() -> Vec<Game> {
    let mut positions = Vec::new();
    for (number, suits) in (1_000_000..1_000_009).zip(Suits::ALL.into_iter().cycle()) {
        let mut planner = Planner::new(Weights::shipped(suits));
        let mut game = Game::new(DealId::Own(number), suits, Dealing::Strict);
        while let Some(plan) = planner.plan(game.view(), Patience::QUICK) {
            positions.push(game.clone());
            plan.into_iter().for_each(|planned| _ = game.play(planned).unwrap());
        }
    }
    positions
}

#[test]
fn each_node_is_reached_by_legal_moves_and_valued_as_if_from_scratch() {
    let (mut tree, mut fresh, mut checked) = (Tree::default(), Tree::default(), [0; 2]);
    for (start, goal) in
        positions().iter().zip([Goal::Improve, Goal::Deal, Goal::Escape].into_iter().cycle())
    {
        let terms =
            Weights::shipped(start.view().suits()).terms(Phase::Play, start.view().deals_left());
        tree.plant(start.view(), terms, goal, FreeSplits::Never);
        tree.grow(30);
        for (id, node) in tree.nodes.iter().enumerate() {
            let mut game = start.clone();
            for planned in moves_along(start.view(), &tree.path(id)) {
                if planned != Move::Deal {
                    game.play(planned).unwrap();
                }
            }
            let seen = |view: &View| (view.unseen_count(), view.runs());
            if seen(game.view()) != seen(start.view()) {
                // Else only a parked block that completes a run ends a plan.
                assert!(node.turn().is_some() || game.view().runs() > start.view().runs());
                continue;
            }
            fresh.plant(game.view(), terms, goal, FreeSplits::Never);
            let [found, expected] =
                [node, &fresh[ROOT]].map(|node| (node.sums.fingerprint, node.sums.score));
            assert_eq!((found, node.turn(), node.runs), (expected, None, 0));
            checked[usize::from(node.macro_move.swaps())] += 1;
        }
    }
    assert!(checked[0] > 1000 && checked[1] > 100, "{checked:?}");
}

#[test]
fn a_plan_does_not_depend_on_the_searches_before_it() {
    let weights = Weights::shipped(Suits::Four);
    let mut veteran = Arc::new(Planner::new(weights));
    for game in positions() {
        let plans = |planner: &mut Arc<Planner>| {
            let rivals: Vec<_> = planner.candidates(game.view(), QUICK, &[]).iter().collect();
            (rivals, Arc::make_mut(planner).plan(game.view(), Patience::QUICK))
        };
        assert_eq!(plans(&mut veteran), plans(&mut Planner::new(weights).into()));
    }
}

#[test]
fn a_candidate_tells_truly_where_its_moves_and_its_path_lead() {
    let (mut planner, mut ends) =
        (Arc::new(Planner::new(Weights::shipped(Suits::Two))), Vec::new());
    let mut with_neighbours = [false, true].into_iter().cycle();
    for start in positions() {
        let mut candidates = planner.candidates(start.view(), QUICK, &[]);
        if with_neighbours.next() == Some(true) {
            let last = candidates.len() - 1;
            candidates = planner.around(candidates, last, 20, 2);
        }
        for (candidate, packed) in candidates.iter().zip(candidates.packed.iter()) {
            let mut game = start.clone();
            candidate.moves.iter().for_each(|&planned| _ = game.play(planned).unwrap());
            let (before, after) = (start.view(), game.view());
            let end = match after.status() {
                _ if after.deals_left() < before.deals_left() => PlanEnd::Deal,
                _ if after.unseen_count() < before.unseen_count() => PlanEnd::Turn,
                Status::Won => PlanEnd::Win,
                _ => PlanEnd::Replan,
            };
            assert_eq!(candidate.end, end);
            assert!(candidate.score <= 0.0);
            assert!(
                end != PlanEnd::Replan || candidate.afterstate.fingerprint() == after.fingerprint()
            );
            for (column, pile) in candidate.beyond.tableau().columns().zip(packed.beyond.columns) {
                let cards = candidates.piles().cards(pile).map(|(card, _)| card);
                assert!(cards.eq(column.face_up().iter().rev().copied()));
            }
            ends.push(end);
        }
    }
    let all = [PlanEnd::Turn, PlanEnd::Deal, PlanEnd::Replan, PlanEnd::Win];
    assert!(all.iter().all(|end| ends.contains(end)));
}

#[test]
fn neighbours_are_new_plans_that_see_a_card_after_more_plays_or_fewer() {
    let mut planner = Arc::new(Planner::new(Weights::shipped(Suits::Four)));
    let (mut longer, mut shorter) = (0, 0);
    for start in positions() {
        let candidates = planner.candidates(start.view(), QUICK, &[]);
        let mut known: Vec<_> = candidates.packed.iter().map(Packed::key).collect();
        let around = planner.around(candidates, 0, 20, 2);
        let [candidate, neighbours @ ..] = &around.packed[..] else {
            panic!("the candidate comes first")
        };
        assert!(candidate.key() == known[0] && neighbours.len() <= 20);
        for neighbour in neighbours {
            assert!(neighbour.end != PlanEnd::Replan && !known.contains(&neighbour.key()));
            assert!(neighbour.afterstate.depth <= candidate.path.len() as u16 + 1);
            known.push(neighbour.key());
            longer += usize::from(neighbour.afterstate.depth > candidate.afterstate.depth);
            shorter += usize::from(neighbour.afterstate.depth < candidate.afterstate.depth);
        }
    }
    assert!(longer > 100 && shorter > 100, "{longer}, {shorter}");
}
