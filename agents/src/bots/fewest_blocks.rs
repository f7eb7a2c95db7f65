//! `fewest_blocks`: the baseline that shows what one plain rule makes of the planner's plans.

use spider_gym_env::{COLUMNS, Column, View};

use super::follower::Follower;
use super::strategy::{Direct, Strategy};
use crate::planner::Plan;
use crate::{Agent, Candidate, Choice, PlanEnd, PlanSettings, Prospect};

/// Of a default `PlanEnv`'s plans, plays the one with the fewest face-up blocks beyond it, where a
/// deal adds ten. Of equals, it takes the shortest.
struct FewestBlocks;

pub fn agent() -> impl Agent {
    Follower::new(Direct(FewestBlocks))
}

impl Strategy for FewestBlocks {
    fn plan(&mut self, view: &View, _: &mut Vec<Prospect>) -> Result<Plan, Choice> {
        let cost = |plan: &Candidate| {
            let blocks = plan.beyond.tableau().columns().flat_map(Column::blocks).count();
            (blocks + if plan.end == PlanEnd::Deal { COLUMNS } else { 0 }, plan.moves.len())
        };
        let plans = PlanSettings::default().long_plans_in(view);
        plans.into_iter().min_by_key(cost).map(|plan| plan.moves).ok_or(Choice::Resign)
    }
}
