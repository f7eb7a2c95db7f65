//! Referees one game of one bot.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cpu_time::ThreadTime;
use spider_gym_agents::{Bot, Choice};
use spider_gym_env::{Game, Move, View};

use crate::Outcome;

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
        let (outcome, forfeit) = match catching_panics(|| self.referee(bot, &mut game, &mut moves))
        {
            Ok(outcome) => (outcome, None),
            Err(cause) => (Outcome::Resigned, Some(cause)),
        };
        Played { moves, end: *game.view(), outcome, forfeit, time: began.elapsed() }
    }

    fn referee(self, bot: &Bot, game: &mut Game, moves: &mut Vec<Move>) -> Result<Outcome, String> {
        let mut agent = bot.agent(game.view(), self.seed);
        loop {
            if let Some(outcome) = Outcome::of(game.view()) {
                return Ok(outcome);
            } else if game.view().moves() >= self.move_limit {
                return Ok(Outcome::Truncated);
            } else if self.stop.load(Ordering::Relaxed) {
                return Ok(Outcome::Unfinished);
            }
            // A copy, so that the agent holds no reference into the game.
            let view = *game.view();
            let Choice::Play(chosen) = agent.choose(&view) else { return Ok(Outcome::Resigned) };
            game.play(chosen).map_err(|rule| format!("illegal move {chosen}: {rule}"))?;
            moves.push(chosen);
        }
    }
}

thread_local! {
    /// `Some` while this thread's panics are being caught, with the message of the last one.
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Turns a panic into an error, without printing it: a faulty agent may panic in every game.
fn catching_panics<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match CAUGHT.take() {
            Some(_) => CAUGHT.set(Some(panic.to_string().replace('\n', " "))),
            None => usual(panic),
        }));
    });
    CAUGHT.set(Some("panicked".to_owned()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let message = CAUGHT.take().unwrap_or_default();
    result.unwrap_or(Err(message))
}
