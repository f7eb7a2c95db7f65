//! Bots and games for tests.
#![allow(dead_code, reason = "each test file uses a part")]

use spider_gym_agents::hand_made::Weights;
use spider_gym_agents::planner::{Patience, Planner};
use spider_gym_agents::{Bot, Choice, Registry};
use spider_gym_env::*;

pub const MOVE_LIMIT: usize = 600;

pub fn named(name: &str) -> Bot {
    Registry::standard().bot(name).unwrap()
}

pub fn dealt(number: u64, suits: Suits) -> Game {
    Game::new(DealId::Own(number), suits, Dealing::Strict)
}

/// Panics at an illegal move.
pub fn play_out(bot: &Bot, game: &mut Game) -> Vec<Move> {
    let (mut agent, mut moves) = (bot.agent(game.view(), 0), Vec::new());
    while game.view().status() == Status::Playing && moves.len() < MOVE_LIMIT {
        let Choice::Play(chosen) = agent.choose(game.view()) else { break };
        game.play(chosen).unwrap();
        moves.push(chosen);
    }
    moves
}

pub fn laid_out(columns: &str, stock: &str) -> Game {
    let words = |text: &str| {
        text.split_whitespace().map(|card| card.parse().unwrap()).collect::<Vec<Card>>()
    };
    let mut columns: Vec<_> = columns.split('/').map(words).collect();
    columns.resize(COLUMNS, Vec::new());
    let suits = if columns.concat().iter().any(|card| card.suit() == Suit::Hearts) {
        Suits::Two
    } else {
        Suits::One
    };
    let position =
        Position { deal: None, suits, columns, face_down: vec![0; COLUMNS], stock: words(stock) };
    Game::from_position(&position, Dealing::Strict).unwrap()
}

/// The views of a few four-suit games in which a plan was due.
pub fn views_before_plans() -> Vec<View> {
    let (mut planner, mut views) = (Planner::new(Weights::shipped(Suits::Four)), Vec::new());
    for mut game in (1_000_000..1_000_006).map(|number| dealt(number, Suits::Four)) {
        while let Some(plan) = planner.plan(game.view(), Patience::QUICK) {
            views.push(*game.view());
            plan.into_iter().for_each(|planned| _ = game.play(planned).unwrap());
        }
    }
    views
}

/// In each of those views, the greatest advantage among the plans that a bot compares.
pub fn best_advantages(name: &str) -> Vec<f64> {
    let bot = named(name);
    let best = |view: &View| {
        let plans = bot.agent(view, 0).analyse(view).unwrap();
        plans.iter().map(|plan| plan.estimate.advantage).fold(f64::MIN, f64::max)
    };
    views_before_plans().iter().map(best).collect()
}

/// Playing the Ace onto the Two loses: three cards would be left to fill ten columns.
pub fn a_run_to_hold_back() -> Game {
    laid_out("KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S / AS / KS QS JS", "TS 9S 8S 7S 6S 5S 4S 3S 2S AS")
}

pub fn tangled_suits() -> Game {
    laid_out("KS QH JS TH 9S 8H 7S 6H 5S 4H 3S 2H AS / KH QS JH TS 9H 8S 7H 6S 5H 4S 3H 2S AH", "")
}
