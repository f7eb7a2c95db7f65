//! Put a value function inside the search: `cargo run --release --example value_function`

use std::error::Error;

use spider_gym::agents::{
    Bot, Candidates, Choice, Estimate, SearchParams, ValueError, ValueFunction,
};
use spider_gym::env::{DealId, Dealing, Game, Status, Suits};

/// Thinks that each empty column is worth five points of winning chance.
struct LikesEmptyColumns;

impl ValueFunction for LikesEmptyColumns {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        let estimates = positions.iter().flat_map(Candidates::iter).map(|candidate| {
            let empty = candidate.afterstate.tableau().empty_columns().len();
            Estimate::from_chance(0.4 + 0.05 * empty as f64)
        });
        Ok(estimates.collect())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut params = SearchParams::from(0.01);
    params.planner.candidates = 30.0;
    let bot = Bot::searching("mine", params, |_suits| LikesEmptyColumns);

    let mut game = Game::new(DealId::Own(1_000_000), Suits::Two, Dealing::Strict);
    let mut agent = bot.agent(game.view(), 0);
    while game.view().status() == Status::Playing {
        let Choice::Play(chosen) = agent.choose(game.view()) else { break };
        game.play(chosen)?;
    }
    println!("It completed {} runs in {} moves.", game.view().runs(), game.view().moves());
    Ok(())
}
