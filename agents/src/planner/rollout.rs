//! Lets the planner play on, honestly, in a game whose hidden cards are made up.

use spider_gym_env::{Future, Move, Status, View};

use super::Planner;
use crate::evaluation::{Evaluation, chance, log_odds};

impl Planner {
    /// The chance of winning `future` after `plan`. The planner plays until it would deal with
    /// only `horizon` deals left, and the outlook judges the rest. With 0 it plays to the end.
    pub fn rollout(&mut self, mut future: Future, plan: &[Move], horizon: usize) -> f64 {
        let mut plan = plan.to_vec();
        loop {
            for planned in plan {
                if planned == Move::Deal && future.view().deals_left() <= horizon {
                    return self.outlook(future.view());
                }
                if future.play(planned).is_err() {
                    return 0.0;
                }
            }
            if future.view().status() == Status::Won {
                return 1.0;
            }
            let Some(next) = self.plan(future.view()) else { return 0.0 };
            plan = next;
        }
    }

    /// The chance of winning if the stock is dealt now.
    pub fn outlook(&self, view: &View) -> f64 {
        let mut score = 0;
        Evaluation::new(self.weights.outlook.at(view.deals_left()), view).outlook(view, &mut score);
        chance(log_odds(score))
    }
}
