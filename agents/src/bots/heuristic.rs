//! `heuristic`: plays the planner's favourite plan.

use spider_gym_env::View;

use crate::bots::follower::{Follower, Strategy};
use crate::hand_made::Modes;
use crate::planner::{Patience, Plan, Planner};
use crate::{Bot, BotError, Options, Prospect};

/// At effort 1.
const PATIENCE: Patience = Patience { usual: 100, last_resort: 500 };

pub fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    let (effort, modes) = (options.take_effort()?, Modes::from_options(options)?);
    let file = modes.file();
    let start =
        move |suits, _seed| Heuristic(Planner::new(modes.of(suits)), PATIENCE.times(effort));
    Ok(Follower::bot("heuristic", start).with_setting("effort", effort).with_weights_hash_of(&file))
}

struct Heuristic(Planner, Patience);

impl Strategy for Heuristic {
    fn plan(&mut self, view: &View, _: &mut Vec<Prospect>) -> Result<Option<Plan>, String> {
        Ok(self.0.plan(view, self.1))
    }
}
