//! Referees one game of one bot.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cpu_time::ThreadTime;
use spider_gym_agents::Bot;
use spider_gym_env::{Game, Move, View};

use crate::Outcome;
use crate::seat::Seat;

/// The terms that every game of an evaluation is played on.
#[derive(Clone, Copy)]
pub struct Arena<'a> {
    pub seed: u64,
    pub move_limit: u32,
    pub stop: &'a AtomicBool,
}

pub struct Played {
    pub moves: Vec<Move>,
    pub end: View,
    pub outcome: Outcome,
    pub forfeit: Option<String>,
    pub time: Duration,
}

impl Arena<'_> {
    /// The game is `Unfinished` only if `stop` was set.
    pub fn play(self, bot: &Bot, mut game: Game) -> Played {
        let (mut moves, began) = (Vec::new(), ThreadTime::now());
        let (outcome, forfeit) = match self.referee(bot, &mut game, &mut moves) {
            Ok(outcome) => (outcome, None),
            Err(cause) => (Outcome::Resigned, Some(cause)),
        };
        Played { moves, end: *game.view(), outcome, forfeit, time: began.elapsed() }
    }

    fn referee(self, bot: &Bot, game: &mut Game, moves: &mut Vec<Move>) -> Result<Outcome, String> {
        let mut seat = Seat::new(bot, game.view(), self.seed);
        loop {
            if let Some(outcome) = Outcome::of(game.view()) {
                return Ok(outcome);
            } else if game.view().moves() >= self.move_limit {
                return Ok(Outcome::Truncated);
            } else if self.stop.load(Ordering::Relaxed) {
                return Ok(Outcome::Unfinished);
            }
            let Some(chosen) = seat.choose(*game.view())? else { return Ok(Outcome::Resigned) };
            game.play(chosen).map_err(|rule| rule.to_string())?;
            moves.push(chosen);
        }
    }
}
