//! `random_plan`: the baseline for learning with plans, which shows what the planner alone is worth.

use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;
use spider_gym_env::View;

use super::follower::Follower;
use super::strategy::{Direct, Strategy};
use crate::planner::Plan;
use crate::{Agent, Choice, PlanSettings, Prospect};

/// Plays each of a default `PlanEnv`'s plans with equal chance.
struct RandomPlan(ChaCha8Rng);

pub fn agent(seed: u64) -> impl Agent {
    Follower::new(Direct(RandomPlan(ChaCha8Rng::seed_from_u64(seed))))
}

impl Strategy for RandomPlan {
    fn plan(&mut self, view: &View, _: &mut Vec<Prospect>) -> Result<Plan, Choice> {
        let plans = PlanSettings::default().long_plans_in(view);
        plans.into_iter().choose(&mut self.0).map(|plan| plan.moves).ok_or(Choice::Resign)
    }
}
