//! `neural:PATH`: a trained policy, run without libtorch.
//!
//! The trainer builds the same [`Inputs`] and the same [layers](Sizes::layers), and saves a
//! [`Policy`].

mod file;
mod inputs;
mod network;
mod prospects;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use spider_gym_env::{Masker, View};

pub use file::{WEIGHTS_FILE, WeightsError};
pub use inputs::Inputs;
pub use network::{LayerShape, Policy, Sizes};

use crate::files::{expand_home, read_bytes};
use crate::{Agent, Bot, BotError, Choice, Options};

/// The bot that plays a policy's favourite action.
pub fn bot(policy: Policy) -> Bot {
    let policy = Arc::new(policy);
    Bot::new("neural", move |_| Neural {
        masker: Masker::new(policy.mask),
        policy: Arc::clone(&policy),
        inputs: Inputs::default(),
        moves: 0,
    })
}

pub(crate) fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    if options.take_effort()? != 1.0 {
        return Err(BotError::Other(
            "a PPO policy doesn't search, so its effort is always 1".into(),
        ));
    }
    let path = options.take_rest().ok_or_else(|| {
        BotError::Other(
            "`neural` needs weights: write `neural:PATH`, with a folder from `train`".into(),
        )
    })?;
    if let Some((start, setting)) = path.rsplit_once(',')
        && !Path::new(&path).exists()
        && weights_path(Path::new(start)).exists()
    {
        Options::new(setting).finish("neural")?;
    }
    let path = weights_path(Path::new(&path));
    let failure = |cause: String| BotError::Weights { path: path.clone(), cause };
    let bytes = read_bytes(&path).map_err(|cause| failure(cause.to_string()))?;
    let policy = Policy::from_bytes(&bytes).map_err(|cause| failure(cause.to_string()))?;
    let mask = serde_json::json!(policy.mask);
    Ok(bot(policy).with_setting("mask", mask).with_weights(&bytes))
}

fn weights_path(path: &Path) -> PathBuf {
    let path = expand_home(path);
    if path.is_dir() { path.join(WEIGHTS_FILE) } else { path }
}

struct Neural {
    policy: Arc<Policy>,
    masker: Masker,
    inputs: Inputs,
    moves: u16,
}

impl Agent for Neural {
    fn choose(&mut self, view: &View) -> Choice {
        let moves_left = self.policy.move_limit.saturating_sub(self.moves);
        self.moves = self.moves.saturating_add(1);
        self.inputs.clear();
        self.inputs.push(view, moves_left, &self.masker.visit(view));
        let scored = self.inputs.actions().iter().zip(self.policy.logits(&self.inputs));
        let best = scored.max_by(|(_, a), (_, b)| a.total_cmp(b));
        best.and_then(|(action, _)| action.to_move(view)).into()
    }
}
