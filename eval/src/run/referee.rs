//! Referees one game of one bot.

use std::sync::atomic::Ordering;

use cpu_time::ThreadTime;
use spider_gym_agents::{Bot, GuardedAgent};
use spider_gym_env::{Game, Move, Suits};

use crate::report::Played;
use crate::{Deal, Evaluation, Outcome, Record};

/// Plays a deal on an evaluation's terms. The game is `Unfinished` only if that was stopped.
pub fn play(terms: &Evaluation, bot: &Bot, deal: &Deal, suits: Suits) -> Played {
    let mut game = deal.game(suits, terms.dealing).expect("a set holds only checked positions");
    let (mut moves, began) = (Vec::new(), ThreadTime::now());
    let mut agent = GuardedAgent::new(bot, game.view(), terms.seed);
    let (outcome, forfeit) = match referee(terms, &mut agent, &mut game, &mut moves) {
        Ok(outcome) => (outcome, None),
        Err(cause) => (Outcome::Resigned, Some(cause)),
    };
    let time = began.elapsed() + agent.time_waited();

    let mut record = Record::new(deal.clone(), suits, terms.dealing, bot.name());
    record.moves = moves.iter().map(ToString::to_string).collect();
    record.result = Some(outcome);
    record.forfeit = forfeit;
    record.seed = Some(terms.seed);
    record.move_limit = Some(terms.move_limit);
    record.settings = bot.settings().clone();
    record.weights = bot.weights_hash().map(str::to_owned);
    Played { record, end: *game.view(), outcome, time }
}

fn referee(
    terms: &Evaluation,
    agent: &mut GuardedAgent,
    game: &mut Game,
    moves: &mut Vec<Move>,
) -> Result<Outcome, String> {
    loop {
        if let Some(outcome) = Outcome::of(game.view()) {
            return Ok(outcome);
        } else if game.view().moves() >= terms.move_limit {
            return Ok(Outcome::Truncated);
        } else if terms.stop.load(Ordering::Relaxed) {
            return Ok(Outcome::Unfinished);
        }
        let Some(chosen) = agent.choose(*game.view())? else { return Ok(Outcome::Resigned) };
        game.play(chosen).expect("the agent has checked the move");
        moves.push(chosen);
    }
}
