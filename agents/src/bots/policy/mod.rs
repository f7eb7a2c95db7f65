//! A net from PPO, which plays its favourite action with no search.

mod file;
mod fit;
mod inputs;
mod network;

use std::sync::Arc;

pub use file::ARCHITECTURE;
pub use inputs::Inputs;
pub use network::{Policy, Sizes};
use spider_gym_env::{Masker, View};

use crate::{Agent, Bot, Choice};

impl Policy {
    /// The bot that plays its favourite action.
    pub fn bot(self) -> Bot {
        let (mask, policy) = (serde_json::json!(self.mask), Arc::new(self));
        let start = move |_| PolicyAgent {
            masker: Masker::new(policy.mask),
            policy: Arc::clone(&policy),
            moves: 0,
        };
        Bot::new("neural", start).with_setting("mask", mask)
    }
}

struct PolicyAgent {
    policy: Arc<Policy>,
    masker: Masker,
    moves: u16,
}

impl Agent for PolicyAgent {
    fn choose(&mut self, view: &View) -> Choice {
        let moves_left = self.policy.move_limit.saturating_sub(self.moves);
        self.moves = self.moves.saturating_add(1);
        let mut inputs = Inputs::with_capacity(1);
        inputs.push(view, moves_left, &self.masker.visit(view));
        let scored = inputs.actions.iter().zip(self.policy.logits(&inputs));
        let best = scored.max_by(|(_, a), (_, b)| a.total_cmp(b));
        best.and_then(|(action, _)| action.to_move(view)).into()
    }
}
