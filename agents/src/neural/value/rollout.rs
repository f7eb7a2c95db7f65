//! Lets the net play on for a few cards, honestly, in a game whose hidden cards are made up.

use std::collections::HashMap;

use spider_gym_env::{Future, Move, Status, View};

use super::critic::{Choices, Critic};
use super::scene::Verdict;
use crate::evaluation::chance;
use crate::planner::{Plan, Play, Sequel, Way};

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
    pub sequel: Sequel,
    pub verdict: Verdict,
}

impl Step {
    pub fn new(view: &View, way: &Way, verdict: Verdict) -> Self {
        Self { plan: way.plan(view), rest: way.rest().to_vec(), sequel: way.sequel, verdict }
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

    /// The chance of winning `future` after a first step.
    pub fn play(&mut self, mut future: Future, first: &Step) -> f64 {
        let (horizon, mut step, mut turns) = (self.horizon, first.clone(), 0);
        if step.plan.last() == Some(&Move::Deal) && future.view().deals_left() <= horizon.deals_left
        {
            return chance(step.verdict.value);
        }
        loop {
            let unseen = future.view().unseen_count();
            self.moves += step.plan.len() as u64;
            if step.plan.iter().any(|&planned| future.play(planned).is_err()) {
                return 0.0;
            }
            let view = future.view();
            if view.status() == Status::Won {
                return 1.0;
            }
            let is_last_stretch = view.deals_left() <= horizon.deals_left;
            turns += usize::from(is_last_stretch && view.unseen_count() < unseen);
            let Some(next) = self.next_step(view, &step) else { return 0.0 };
            let stops = match next.sequel {
                Sequel::Deal => is_last_stretch,
                Sequel::Turn => turns >= horizon.turns,
                Sequel::Replan => false,
            };
            if stops {
                return chance(next.verdict.value);
            }
            step = next;
        }
    }

    fn next_step(&mut self, view: &View, last: &Step) -> Option<Step> {
        let lead = if self.follows_through { &last.rest[..] } else { &[] };
        let search = || {
            let Choices { ways, verdicts } = self.critic.choices(view, lead)?;
            Some(Step::new(view, &ways[0], verdicts[0]))
        };
        self.known.entry(view.fingerprint()).or_insert_with(search).clone()
    }
}
