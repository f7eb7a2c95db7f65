//! No plan that is played or shown goes there and back.

#[path = "../../agents/tests/common/mod.rs"]
mod common;

use std::collections::HashSet;

use common::*;
use spider_gym_agents::PlanSettings;
use spider_gym_env::{Game, Move, Suits, Tableau};
use spider_gym_eval::advise;

/// The tables that some moves pass through, up to the first new card and from each to the next.
fn stretches(mut game: Game, moves: &[Move]) -> Vec<Vec<Tableau>> {
    let mut stretches = vec![vec![*game.view().tableau()]];
    for &played in moves {
        let unseen = game.view().unseen_count();
        game.play(played).unwrap();
        stretches.extend((game.view().unseen_count() < unseen).then(Vec::new));
        stretches.last_mut().unwrap().push(*game.view().tableau());
    }
    stretches
}

fn assert_direct(game: &Game, moves: &[Move]) {
    for tables in stretches(game.clone(), moves) {
        let distinct: HashSet<_> = tables.iter().map(Tableau::fingerprint).collect();
        assert_eq!(distinct.len(), tables.len(), "{moves:?}");
    }
}

fn is_two_hops(pair: &[Move]) -> bool {
    matches!(*pair, [Move::Shift { to, count, .. }, Move::Shift { from, count: next, .. }] if (to, count) == (from, next))
}

#[test]
fn bots_meet_no_position_twice_in_any_order_of_its_columns() {
    for name in ["heuristic", "random_plan", "search:effort=0.01", "neural:effort=0.01"] {
        for (number, suits) in
            (1_000_000..1_000_024).zip([Suits::Two, Suits::Four].into_iter().cycle())
        {
            let start = dealt(number, suits);
            assert_direct(&start, &play_out(&named(name), &mut start.clone()));
        }
    }
}

#[test]
fn nor_do_advice_and_the_plans_that_are_weighed_or_listed() {
    let (bot, mut long_plans) = (named("neural:effort=0.01"), 0);
    for number in 1_000_000..1_000_003 {
        let mut game = dealt(number, Suits::Four);
        for played in play_out(&bot, &mut game.clone()) {
            let view = *game.view();
            game.play(played).unwrap();
            let (next, mut agent) = (game.view(), bot.agent(game.view(), 0));
            if next.unseen_count() == view.unseen_count() {
                continue;
            }
            agent.choose(next);
            for shown in advise(&bot, next, 0, 3).unwrap().iter().chain(agent.prospects()) {
                assert_direct(&game, &shown.plan);
                assert!(!shown.plan.windows(2).any(is_two_hops), "{shown:?}");
                long_plans += usize::from(shown.plan.len() > 10);
            }
            for listed in PlanSettings::default().plans_in(next) {
                let tables = stretches(game.clone(), &listed.moves).remove(0);
                assert!(
                    (0..tables.len()).all(|at| !tables[..at].contains(&tables[at])),
                    "{listed:?}"
                );
            }
        }
    }
    assert!(long_plans > 20, "{long_plans}");
}
