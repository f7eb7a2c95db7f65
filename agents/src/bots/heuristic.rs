//! `heuristic`: plays the planner's favourite plan.

use spider_gym_env::View;

use crate::bots::follower::{Follower, Strategy};
use crate::hand_made::Modes;
use crate::planner::{Patience, Plan, Planner};
use crate::{Bot, BotError, Options};

/// At effort 1.
const PATIENCE: Patience = Patience { usual: 100, last_resort: 500 };

pub fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    let (effort, modes) = (options.take_effort()?, Modes::from_options(options)?);
    let file = modes.file();
    let start = move |suits, _seed| Planner::new(modes.of(suits), PATIENCE.times(effort));
    Ok(Follower::bot("heuristic", start).with_setting("effort", effort).with_weights_hash_of(&file))
}

impl Strategy for Planner {
    fn plan(&mut self, view: &View) -> Option<Plan> {
        Planner::plan(self, view)
    }
}
