//! An agent whose faults forfeit its game and harm nothing else.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::time::Duration;

use spider_gym_env::{Move, View};

use super::{Agent, AnalysedCandidate, Bot, Choice, Note, Prospect};
use crate::Candidates;

/// Why an agent gave no move.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AgentFault {
    /// It panicked, chose an illegal move or forfeited, and so loses the game.
    #[error("{0}")]
    Forfeit(String),
    /// See [`Choice::Abort`].
    #[error("{0}")]
    Abort(String),
}

impl From<AgentFault> for Choice {
    fn from(fault: AgentFault) -> Self {
        match fault {
            AgentFault::Forfeit(cause) => Self::Forfeit(cause),
            AgentFault::Abort(cause) => Self::Abort(cause),
        }
    }
}

/// A bot's agent for one game, or why it could not be made.
pub struct GuardedAgent(Result<Box<dyn Agent>, String>);

impl GuardedAgent {
    /// For a game whose first view is `first`.
    pub fn new(bot: &Bot, first: &View, seed: u64) -> Self {
        Self(catching_panics(|| bot.agent(first, seed)))
    }

    /// A legal move, or `None` for resigning. The view is a copy, so that the agent holds no
    /// reference into the game.
    pub fn choose(&mut self, view: View) -> Result<Option<Move>, AgentFault> {
        let agent = self.0.as_mut().map_err(|cause| AgentFault::Forfeit(cause.clone()))?;
        match catching_panics(|| agent.choose(&view)).unwrap_or_else(Choice::Forfeit) {
            Choice::Play(chosen) => match view.check(chosen) {
                Ok(()) => Ok(Some(chosen)),
                Err(rule) => Err(AgentFault::Forfeit(format!("illegal move {chosen}: {rule}"))),
            },
            Choice::Resign => Ok(None),
            Choice::Forfeit(cause) => Err(AgentFault::Forfeit(cause)),
            Choice::Abort(cause) => Err(AgentFault::Abort(cause)),
        }
    }

    /// See [`Agent::analyse`]. There is none if the agent weighs no plans, or fails.
    pub fn analyse(&mut self, view: &View) -> Option<Vec<AnalysedCandidate>> {
        let agent = self.0.as_mut().ok()?;
        catching_panics(|| agent.analyse(view)).ok()?.ok()
    }

    /// See [`Agent::order`].
    pub(crate) fn order(&mut self, candidates: &Candidates) -> Result<Vec<usize>, AgentFault> {
        let agent = self.0.as_mut().map_err(|cause| AgentFault::Forfeit(cause.clone()))?;
        let order = catching_panics(|| agent.order(candidates)).map_err(AgentFault::Forfeit)?;
        order.map_err(AgentFault::Abort)
    }

    /// See [`Agent::set_move_limit`].
    pub fn set_move_limit(&mut self, moves: u32) {
        if let Ok(agent) = &mut self.0
            && let Err(cause) = catching_panics(|| agent.set_move_limit(moves))
        {
            self.0 = Err(cause);
        }
    }

    /// Whether a panic on this thread would be caught now. A panic hook of your own can ask.
    pub fn is_catching_panics() -> bool {
        CAUGHT.with_borrow(Option::is_some)
    }

    /// The plans that the agent weighed for its last move.
    pub fn prospects(&self) -> Vec<Prospect> {
        self.ask(|agent| agent.prospects().to_vec())
    }

    /// See [`Agent::note`].
    pub fn note(&self) -> Option<Note> {
        self.ask(|agent| agent.note().cloned())
    }

    /// See [`Agent::time_waited`].
    pub fn time_waited(&self) -> Duration {
        self.ask(|agent| agent.time_waited())
    }

    /// See [`Agent::mishap`].
    pub fn mishap(&self) -> Option<String> {
        self.ask(|agent| agent.mishap().map(str::to_owned))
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
