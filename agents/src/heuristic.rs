//! `heuristic`: plays the planner's favourite plan.

use spider_gym_env::View;

use crate::evaluation::{Modes, Weights};
use crate::follower::{Follower, Strategy};
use crate::planner::{Patience, Plan, Planner};
use crate::{Bot, BotError, Options};

/// At effort 1.
const PATIENCE: Patience = Patience { usual: 100, last_resort: 500 };

pub fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    let (effort, modes) = (options.take_effort()?, Modes::from_options(options)?);
    let start = move |weights: Weights, _seed| Planner::new(weights, PATIENCE.times(effort));
    Ok(Follower::bot("heuristic", modes, start).with_setting("effort", effort))
}

impl Strategy for Planner {
    fn plan(&mut self, view: &View) -> Option<Plan> {
        Planner::plan(self, view)
    }
}
