//! `heuristic`: plays the planner's favourite plan.

use std::sync::Arc;

use spider_gym_env::View;

use super::follower::Follower;
use super::strategy::Strategy;
use crate::hand_made::{Modes, mode_index};
use crate::planner::{Breadth, Limits, Patience, Plan, Planner};
use crate::value::{Estimate, HandMade, ValueFunction, ranking, shifted};
use crate::{AnalysedCandidate, Bot, BotError, Candidates, Choice, NetValue, Options, Prospect};

/// The log-odds by which it wins less than the shipped net expects, with one, two and four suits.
/// They were fitted to its results on validation deals, and shrink to nothing by the endgame.
const EDGE: [f64; 3] = [-0.36, -0.39, -0.46];

pub fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    let effort = options.take_within("effort", Options::MAX_EFFORT)?.unwrap_or(1.0);
    let modes = Modes::from_options(options)?;
    let start = move |suits, _seed| {
        Heuristic(Planner::new(modes.of(suits)).into(), Patience::HEURISTIC.times(effort))
    };
    let mut bot = Follower::bot("heuristic", start).with_setting("effort", effort);
    bot.is_calibrated = effort == 1.0 && options.files.is_empty();
    Ok(modes.attach_to(bot))
}

struct Heuristic(Arc<Planner>, Patience);

impl Strategy for Heuristic {
    fn plan(&mut self, view: &View, _: &mut Vec<Prospect>) -> Result<Plan, Choice> {
        Arc::make_mut(&mut self.0).plan(view, self.1).ok_or(Choice::Resign)
    }

    fn analyse(&mut self, view: &View) -> Result<Vec<AnalysedCandidate>, String> {
        let limits = Limits { patience: self.1, breadth: Breadth::QUICK };
        let position = [self.0.candidates(view, limits, &[])];
        let estimates = HandMade.evaluate(&position).map_err(|cause| cause.to_string())?;
        // The hand-made evaluation knows the chance of winning only where a deal is due.
        let judged = NetValue::shipped(view.suits()).estimates(&position);
        let edge = EDGE[mode_index(view.suits())] * view.deals_left().min(2) as f64 / 2.0;
        let found = |((candidate, estimate), judged): (_, Estimate)| AnalysedCandidate {
            candidate,
            estimate,
            rollouts: 0,
            rollout_mean: None,
            chance: shifted(judged.chance(), edge),
        };
        Ok(position[0].iter().zip(estimates).zip(judged).map(found).collect())
    }

    fn order(&mut self, candidates: &Candidates) -> Result<Vec<usize>, String> {
        let estimates = HandMade.evaluate(&[self.0.rescore(candidates)]);
        Ok(ranking(&estimates.map_err(|cause| cause.to_string())?))
    }
}
