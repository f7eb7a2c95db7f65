//! Lets the planner play on, honestly, in a game whose hidden cards are made up.

use spider_gym_env::{Determinization, Move, Status, View};

use super::Planner;
use crate::hand_made::{Evaluator, chance, log_odds};

impl Planner {
    /// The chance of winning `world` after `plan`. The planner plays until it would deal with
    /// only `horizon` deals left, and the leaf judges the rest. With 0 it plays to the end.
    pub fn rollout(&mut self, mut world: Determinization, plan: &[Move], horizon: usize) -> f64 {
        let mut plan = plan.to_vec();
        loop {
            for planned in plan {
                if planned == Move::Deal && world.view().deals_left() <= horizon {
                    return self.leaf(world.view());
                }
                if world.play(planned).is_err() {
                    return 0.0;
                }
            }
            if world.view().status() == Status::Won {
                return 1.0;
            }
            let Some(next) = self.plan(world.view()) else { return 0.0 };
            plan = next;
        }
    }

    /// The chance of winning if the stock is dealt now.
    pub fn leaf(&self, view: &View) -> f64 {
        let mut score = 0;
        Evaluator::new(self.weights.leaf.at(view.deals_left()), view).leaf(view, &mut score);
        chance(log_odds(score))
    }
}
