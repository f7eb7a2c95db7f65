//! A Python policy as the agent of one game.

use std::collections::VecDeque;
use std::sync::Arc;

use pyo3::prelude::*;
use spider_gym_agents::{Agent, Bot, Choice};
use spider_gym_env::View;
use spider_gym_eval::Evaluation;

use super::agent::Raised;
use crate::policy::{Policy, Seat};

pub struct PolicyAgent {
    policy: Arc<Policy>,
    seat: Seat,
    move_limit: u32,
    /// The rest of its last plan.
    choices: VecDeque<Choice>,
    raised: Raised,
}

impl PolicyAgent {
    pub fn bot(policy: Policy, raised: Raised) -> Bot {
        let policy = Arc::new(policy);
        Bot::new("policy", move |_| Self {
            seat: policy.seat(),
            policy: Arc::clone(&policy),
            move_limit: Evaluation::MOVE_LIMIT,
            choices: VecDeque::new(),
            raised: raised.clone(),
        })
    }
}

impl Agent for PolicyAgent {
    fn choose(&mut self, view: &View) -> Choice {
        if self.choices.is_empty() {
            let moves_left = self.move_limit.saturating_sub(view.moves());
            let row = (view, moves_left.try_into().unwrap_or(u16::MAX), &mut self.seat);
            match Python::attach(|py| self.policy.ask(py, vec![row], 1)) {
                Ok(choices) => self.choices.extend(choices.into_iter().map(|(_, choice)| choice)),
                Err(raised) => return self.raised.keep(raised),
            }
        }
        self.choices.pop_front().unwrap_or(Choice::Resign)
    }

    fn set_move_limit(&mut self, moves: u32) {
        self.move_limit = moves;
    }
}
