//! What `heuristic` and `search` make of hard positions, and the autopsy of games.

mod common;

use common::*;
use spider_gym_agents::Choice;
use spider_gym_env::*;

const PLANNERS: [&str; 3] = ["heuristic", "heuristic:effort=0.01", "search:effort=0.05"];

fn assert_all_win(start: &Game) {
    for name in PLANNERS {
        let mut game = start.clone();
        play_out(&named(name), &mut game);
        assert_eq!(game.view().status(), Status::Won, "{name}");
    }
}

#[test]
fn a_run_is_held_back_if_too_few_cards_would_be_left_to_deal() {
    assert_all_win(&a_run_to_hold_back());
}

#[test]
fn mixed_suits_are_untangled() {
    assert_all_win(&tangled_suits());
}

#[test]
fn no_game_is_given_up_while_there_is_stock() {
    // One-suit games come to a deal with up to eight columns empty.
    for (number, suits) in (0..240).zip([Suits::One, Suits::One, Suits::Two].into_iter().cycle()) {
        let mut game = dealt(number, suits);
        play_out(&named("heuristic:effort=0.05"), &mut game);
        assert_eq!(game.view().deals_left(), 0, "deal {number}");
    }
}

#[test]
fn a_plan_holds_when_actions_send_cards_to_another_empty_column() {
    let (mut game, bot) = (tangled_suits(), named("heuristic"));
    let expected = play_out(&bot, &mut game.clone()).len() as u32;
    let mut agent = bot.agent(game.view(), 0);
    while game.view().status() == Status::Playing {
        let action = agent.choose(game.view()).action(game.view()).unwrap();
        game.play(action.to_move(game.view()).unwrap()).unwrap();
    }
    assert_eq!((game.view().status(), game.view().moves()), (Status::Won, expected));
}

#[test]
fn search_tells_of_the_plan_that_it_follows_and_of_its_rivals() {
    let mut game = dealt(1_000_000, Suits::Four);
    let mut agent = named("search:effort=0.1").agent(game.view(), 0);
    let mut most = 0;
    for _ in 0..20 {
        let first = agent.choose(game.view());
        let prospects = agent.prospects().to_vec();
        assert!(prospects.is_sorted_by(|a, b| a.chance >= b.chance));
        assert!(prospects.iter().all(|prospect| (0.0..=1.0).contains(&prospect.chance)));
        for (at, &planned) in prospects[0].plan.iter().enumerate() {
            assert_eq!(
                if at == 0 { first.clone() } else { agent.choose(game.view()) },
                Choice::Play(planned)
            );
            game.play(planned).unwrap();
        }
        most = most.max(prospects.len());
    }
    assert!(most > 2);
}
