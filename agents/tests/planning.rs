//! What `heuristic` and `search` make of hard positions, and the autopsy of games.

mod common;

use common::*;
use spider_gym_agents::{Autopsy, Choice};
use spider_gym_env::*;

const PLANNERS: [&str; 3] = ["heuristic", "heuristic:effort=0.01", "search:effort=0.05"];

/// Playing the Ace onto the Two loses: three cards would be left to fill ten columns.
fn a_run_to_hold_back() -> Game {
    laid_out("KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S / AS / KS QS JS", "TS 9S 8S 7S 6S 5S 4S 3S 2S AS")
}

fn tangled_suits() -> Game {
    laid_out("KS QH JS TH 9S 8H 7S 6H 5S 4H 3S 2H AS / KH QS JH TS 9H 8S 7H 6S 5H 4S 3H 2S AH", "")
}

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

fn autopsy() -> Autopsy {
    let mut autopsy = Autopsy::default();
    autopsy.samples = 40;
    autopsy
}

#[test]
fn an_autopsy_finds_the_move_that_threw_a_game_away() {
    let blunder = Move::shift(1, 0, 1);
    let regrets = autopsy().examine(&a_run_to_hold_back(), &[blunder], true).unwrap();
    let [regret] = &regrets[..] else { panic!("{regrets:?}") };
    assert_eq!((regret.at, &regret.played[..], regret.chances[0]), (0, &[blunder][..], 0.0));
    assert!(0.7 < regret.interval[0] && regret.interval[0] < regret.cost);
    assert_eq!(regret.rival.last(), Some(&Move::Deal));
}

#[test]
fn an_autopsy_blames_resigning_a_won_game_but_not_stopping_or_winning_it() {
    let start = tangled_suits();
    let costs = |moves: &[Move], gave_up| {
        let regrets = autopsy().examine(&start, moves, gave_up).unwrap();
        regrets.iter().map(|regret| regret.cost).sum::<f64>()
    };
    let win = play_out(&named("heuristic"), &mut start.clone());
    assert_eq!(
        [costs(&win[..3], true), costs(&win[..3], false), costs(&win, false)],
        [1.0, 0.0, 0.0]
    );
    assert_eq!(autopsy().examine(&start, &[Move::Deal], true), Err(IllegalMove::NoStock));
}

#[test]
fn an_autopsy_s_rival_goes_on_past_a_run_that_leaves_to_the_deal() {
    let start = laid_out(
        "KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S / AS / KS QS JS TS 9S / 8S / 7S / 6S / KS QS JS / 5S 4S 3S 2S AS",
        "TS 9S 8S 7S 6S 5S 4S 3S 2S AS",
    );
    // Dealing at once is illegal, so this fills the two empty columns, and leaves the run where it is.
    let careless = [Move::shift(7, 8, 1), Move::shift(7, 9, 1), Move::Deal];
    let regrets = autopsy().examine(&start, &careless, false).unwrap();
    let [regret] = &regrets[..] else { panic!("{regrets:?}") };
    let mut game = start.clone();
    careless[..regret.at]
        .iter()
        .chain(&regret.rival)
        .for_each(|&next| _ = game.play(next).unwrap());
    assert!(game.view().runs() > start.view().runs() && game.view().deals_left() == 0);
}

#[test]
fn an_autopsy_sees_no_hidden_card() {
    let start = dealt(1_000_001, Suits::Four);
    let mut position = start.position();
    position.stock.reverse();
    let twin = Game::from_position(&position, Dealing::Strict).unwrap();
    let [ours, theirs] =
        [start, twin].map(|game| autopsy().examine(&game, &[Move::Deal], false).unwrap());
    assert_eq!((ours.len(), ours), (1, theirs));
}
