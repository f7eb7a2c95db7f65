//! An agent whose faults forfeit its game and harm nothing else.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::time::Duration;

use spider_gym_env::{Move, View};

use super::{Agent, Bot, Choice, Prospect};

/// A bot's agent for one game, or why it could not be made.
pub struct GuardedAgent(Result<Box<dyn Agent>, String>);

impl GuardedAgent {
    /// For a game whose first view is `first`.
    pub fn new(bot: &Bot, first: &View, seed: u64) -> Self {
        Self(catching_panics(|| bot.agent(first, seed)))
    }

    /// A legal move, `None` for resigning, or the cause of a forfeit. The view is a copy, so that
    /// the agent holds no reference into the game.
    pub fn choose(&mut self, view: View) -> Result<Option<Move>, String> {
        let agent = self.0.as_mut().map_err(|cause| cause.clone())?;
        let chosen = match catching_panics(|| agent.choose(&view))? {
            Choice::Play(chosen) => chosen,
            Choice::Forfeit(cause) => return Err(cause),
            _ => return Ok(None),
        };
        view.check(chosen).map_err(|rule| format!("illegal move {chosen}: {rule}"))?;
        Ok(Some(chosen))
    }

    /// The plans that the agent weighed for its last move.
    pub fn prospects(&self) -> Vec<Prospect> {
        self.ask(|agent| agent.prospects().to_vec())
    }

    /// See [`Agent::time_waited`].
    pub fn time_waited(&self) -> Duration {
        self.ask(|agent| agent.time_waited())
    }

    fn ask<T: Default>(&self, question: impl FnOnce(&dyn Agent) -> T) -> T {
        let answer = |agent| catching_panics(|| question(agent)).ok();
        self.0.as_deref().ok().and_then(answer).unwrap_or_default()
    }
}

thread_local! {
    /// `Some` while this thread's panics are being caught, with the message of the last one.
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Turns a panic into an error, without printing it: a faulty agent may panic in every game.
fn catching_panics<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match CAUGHT.take() {
            Some(_) => CAUGHT.set(Some(panic.to_string().replace('\n', " "))),
            None => usual(panic),
        }));
    });
    CAUGHT.set(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let message = CAUGHT.take().filter(|message| !message.is_empty());
    result.map_err(|_| message.unwrap_or_else(|| "panicked".to_owned()))
}
