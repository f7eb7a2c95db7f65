//! Rollouts: honest play for a few cards, in a game whose hidden cards are made up.

use std::collections::HashMap;

use spider_gym_env::{Determinization, Status};

use super::lookahead::{JudgedPlan, Lookahead};
use crate::planner::{Limits, MacroMove, PlanEnd};
use crate::value::{ValueError, ValueFunction};

/// The cache starts afresh at this size, which only a very high effort reaches.
const MAX_CACHED: usize = 1 << 20;

/// Where a rollout stops, and the value function judges the rest.
#[derive(Clone, Copy)]
pub struct Horizon {
    /// It makes no deal with this few left. With 0 it makes them all.
    pub deals_left: usize,
    /// From then on it turns at most so many cards, and the deal that got it there counts as one.
    /// With `None` it plays on until its very next move would deal, or the game ends.
    pub turns: Option<usize>,
}

/// Rollouts from one position.
pub struct Rollouts<'a, V> {
    lookahead: &'a mut Lookahead<V>,
    limits: Limits,
    horizon: Horizon,
    /// Whether the planner first tries what the plan before meant to do next.
    follows_through: bool,
    /// The plan from each view met so far, by its fingerprint. Few cards can turn next, so many
    /// rollouts meet the same views.
    cache: HashMap<u64, Option<JudgedPlan>>,
    moves: u64,
}

impl<'a, V: ValueFunction> Rollouts<'a, V> {
    /// Rollouts in which `lookahead` plays within `limits`.
    pub fn new(lookahead: &'a mut Lookahead<V>, limits: Limits, horizon: Horizon) -> Self {
        Self { lookahead, limits, horizon, follows_through: false, cache: HashMap::new(), moves: 0 }
    }

    /// For first plans that a more patient planner found, whose point a quick one would miss.
    pub fn following_through(self) -> Self {
        Self { follows_through: true, ..self }
    }

    /// All that its lookahead has ever cost, in nodes.
    pub(super) fn work(&self) -> u64 {
        self.lookahead.work()
    }

    /// The moves played in them so far.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// The chance of winning `world` after each first plan.
    pub fn play(
        &mut self,
        world: &Determinization,
        firsts: &[&JudgedPlan],
    ) -> Result<Vec<f64>, ValueError> {
        if self.cache.len() > MAX_CACHED {
            self.cache.clear();
        }
        let mut chances = Vec::with_capacity(firsts.len());
        for batch in firsts.chunks(self.lookahead.value.batch_size().max(1)) {
            let start = |first: &&JudgedPlan| Rollout::new(world.clone(), first, self.horizon);
            let mut rollouts: Vec<_> = batch.iter().map(start).collect();
            while self.advance(&mut rollouts)? {}
            self.moves += rollouts.iter().map(|rollout| rollout.moves).sum::<u64>();
            chances.extend(rollouts.iter().filter_map(|rollout| rollout.chance));
        }
        Ok(chances)
    }

    /// Plays each rollout up to a view that is not in the cache, and then looks at all those
    /// views together. Returns whether there were any.
    fn advance(&mut self, rollouts: &mut [Rollout]) -> Result<bool, ValueError> {
        let (mut keys, mut queries) = (Vec::new(), Vec::new());
        for rollout in rollouts {
            while rollout.chance.is_none()
                && let Some(next) = self.cache.get(&rollout.key)
            {
                rollout.go_on(next.as_ref(), self.horizon);
            }
            if rollout.chance.is_none() && !keys.contains(&rollout.key) {
                let lead = if self.follows_through { &rollout.continuation[..] } else { &[] };
                keys.push(rollout.key);
                queries.push((rollout.world.view(), lead));
            }
        }
        let found = self.lookahead.best_plans(&queries, self.limits)?;
        self.cache.extend(keys.into_iter().zip(found));
        Ok(!queries.is_empty())
    }
}

struct Rollout {
    world: Determinization,
    /// The fingerprint of its view.
    key: u64,
    continuation: Vec<MacroMove>,
    /// The cards that count towards the horizon.
    turns: usize,
    moves: u64,
    /// Its result, once it has ended.
    chance: Option<f64>,
}

impl Rollout {
    fn new(world: Determinization, first: &JudgedPlan, horizon: Horizon) -> Self {
        let mut rollout =
            Self { world, key: 0, continuation: Vec::new(), turns: 0, moves: 0, chance: None };
        if first.deals() && rollout.has_made_last_deal(horizon) {
            rollout.chance = Some(first.estimate.chance());
        } else {
            rollout.play(first, horizon);
        }
        rollout
    }

    /// With no next plan, the game is given up.
    fn go_on(&mut self, next: Option<&JudgedPlan>, horizon: Horizon) {
        match next {
            None => self.chance = Some(0.0),
            Some(next) if self.stops_before(next, horizon) => {
                self.chance = Some(next.estimate.chance());
            }
            Some(next) => self.play(next, horizon),
        }
    }

    fn stops_before(&self, next: &JudgedPlan, horizon: Horizon) -> bool {
        match (horizon.turns, next.end) {
            (None, _) => next.deals() && self.has_made_last_deal(horizon),
            (Some(_), PlanEnd::Deal) => self.has_made_last_deal(horizon),
            (Some(most), PlanEnd::Turn) => self.turns >= most,
            (Some(_), PlanEnd::Replan | PlanEnd::Win) => false,
        }
    }

    fn has_made_last_deal(&self, horizon: Horizon) -> bool {
        self.world.view().deals_left() <= horizon.deals_left
    }

    fn play(&mut self, plan: &JudgedPlan, horizon: Horizon) {
        let unseen = self.world.view().unseen_count();
        self.moves += plan.moves.len() as u64;
        if plan.moves.iter().any(|&planned| self.world.play(planned).is_err()) {
            self.chance = Some(0.0);
            return;
        }
        let view = self.world.view();
        self.chance = (view.status() == Status::Won).then_some(1.0);
        self.turns += usize::from(self.has_made_last_deal(horizon) && view.unseen_count() < unseen);
        self.key = view.fingerprint();
        self.continuation.clone_from(&plan.continuation);
    }
}
