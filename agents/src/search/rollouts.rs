//! Lets the net play on for a few cards, honestly, in a game whose hidden cards are made up.

use std::collections::HashMap;

use spider_gym_env::{Determinization, Move, Status, View};

use super::lookahead::{Choices, Critic};
use crate::hand_made::chance;
use crate::planner::{Line, Plan, PlanEnd, Play};
use crate::value::net::encoder::Estimate;

/// Where a rollout stops, and the net judges the rest.
#[derive(Clone, Copy)]
pub struct Horizon {
    /// It makes no deal with this few left.
    pub deals_left: usize,
    /// From then on it turns at most so many cards. The deal that got it there counts as one.
    pub turns: usize,
}

/// A way, as it is played.
#[derive(Clone)]
pub struct Step {
    pub plan: Plan,
    /// What it means to do after its turn.
    pub rest: Vec<Play>,
    pub end: PlanEnd,
    pub estimate: Estimate,
}

impl Step {
    pub fn new(view: &View, line: &Line, estimate: Estimate) -> Self {
        Self { plan: line.plan(view), rest: line.rest().to_vec(), end: line.end, estimate }
    }
}

/// Rollouts from one position.
pub struct Rollouts<'a> {
    critic: &'a mut Critic,
    horizon: Horizon,
    /// The step from each view met so far, by its fingerprint. Few cards can turn next, so many
    /// rollouts meet the same views.
    known: HashMap<u64, Option<Step>>,
    /// Whether each search starts from what the step before meant to do next. A way from a more
    /// patient search needs that, or its point would be missed.
    follows_through: bool,
    /// The moves played in them.
    pub moves: u64,
}

impl<'a> Rollouts<'a> {
    /// For ways that the critic found itself.
    pub fn of_own_ways(critic: &'a mut Critic, horizon: Horizon) -> Self {
        Self { critic, horizon, known: HashMap::new(), follows_through: false, moves: 0 }
    }

    /// For ways that a more patient one found.
    pub fn of_deeper_ways(critic: &'a mut Critic, horizon: Horizon) -> Self {
        Self { follows_through: true, ..Self::of_own_ways(critic, horizon) }
    }

    /// All that its critic has ever cost, in nodes.
    pub fn work(&self) -> u64 {
        self.critic.work()
    }

    /// The chance of winning `world` after a first step.
    pub fn play(&mut self, mut world: Determinization, first: &Step) -> f64 {
        let (horizon, mut step, mut turns) = (self.horizon, first.clone(), 0);
        if step.plan.last() == Some(&Move::Deal) && world.view().deals_left() <= horizon.deals_left
        {
            return chance(step.estimate.value);
        }
        loop {
            let unseen = world.view().unseen_count();
            self.moves += step.plan.len() as u64;
            if step.plan.iter().any(|&planned| world.play(planned).is_err()) {
                return 0.0;
            }
            let view = world.view();
            if view.status() == Status::Won {
                return 1.0;
            }
            let is_last_stretch = view.deals_left() <= horizon.deals_left;
            turns += usize::from(is_last_stretch && view.unseen_count() < unseen);
            let Some(next) = self.next_step(view, &step) else { return 0.0 };
            let stops = match next.end {
                PlanEnd::Deal => is_last_stretch,
                PlanEnd::Turn => turns >= horizon.turns,
                PlanEnd::Replan => false,
            };
            if stops {
                return chance(next.estimate.value);
            }
            step = next;
        }
    }

    fn next_step(&mut self, view: &View, last: &Step) -> Option<Step> {
        let lead = if self.follows_through { &last.rest[..] } else { &[] };
        let search = || {
            let Choices { lines, estimates } = self.critic.choices(view, lead)?;
            Some(Step::new(view, &lines[0], estimates[0]))
        };
        self.known.entry(view.fingerprint()).or_insert_with(search).clone()
    }
}
