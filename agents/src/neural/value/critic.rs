//! A planner whose ways the net chooses between.

use std::sync::Arc;

use spider_gym_env::{Future, Move, Status, View};

use super::ValueNet;
use super::net::Net;
use super::scene::{Scene, Sketch, Sums, Verdict};
use crate::evaluation::chance;
use crate::planner::{Breadth, Patience, Planner, Sequel, Way};

pub struct Critic {
    planner: Planner,
    breadth: Breadth,
    net: Arc<Net>,
    sums: Sums,
    pub arch: pulp::Arch,
    /// The moves of its rollouts so far.
    pub moves: u64,
}

/// The ways to go on from one view, the best first.
pub struct Choices {
    pub ways: Vec<Way>,
    pub verdicts: Vec<Verdict>,
}

impl Choices {
    pub fn rank(ways: Vec<Way>, verdicts: Vec<Verdict>) -> Option<Self> {
        let mut judged: Vec<_> = ways.into_iter().zip(verdicts).collect();
        judged.sort_by(|a, b| b.1.merit.total_cmp(&a.1.merit));
        let (ways, verdicts): (Vec<_>, _) = judged.into_iter().unzip();
        (!ways.is_empty()).then_some(Self { ways, verdicts })
    }
}

/// Where a rollout stops, and the net judges the rest.
#[derive(Clone, Copy)]
pub struct Horizon {
    /// It makes no deal with this few left.
    pub deals_left: usize,
    /// Nor does it turn more cards than this, after the last deal that it may make.
    pub turns: usize,
}

impl Horizon {
    /// How far luck moves a rollout from `view` against its rivals', in log-odds, as measured in
    /// four-suit training games.
    pub fn noise(self, view: &View) -> f64 {
        match (view.deals_left() - self.deals_left, self.deals_left) {
            (0, 0) => 0.5,
            (0, _) => 0.12,
            (_, 0) => 1.0,
            _ => 0.36,
        }
    }
}

impl Critic {
    pub fn new(net: &ValueNet, patience: Patience, breadth: Breadth) -> Self {
        let (planner, net) = (Planner::new(net.guide, patience), Arc::clone(&net.fixed));
        Self { planner, breadth, net, sums: Sums::default(), arch: pulp::Arch::new(), moves: 0 }
    }

    /// For rollouts and training games.
    pub fn quick(net: &ValueNet, effort: f64) -> Self {
        Self::new(net, Patience::QUICK.times(effort), Breadth::QUICK.times(effort.sqrt()))
    }

    /// The nodes that it has expanded so far.
    pub fn work(&self) -> u64 {
        self.planner.work()
    }

    /// There are none if the game is best given up.
    pub fn choices(&mut self, view: &View) -> Option<Choices> {
        let ways = self.ways(view);
        let verdicts = self.judge(view, &ways);
        Choices::rank(ways, verdicts)
    }

    pub fn ways(&mut self, view: &View) -> Vec<Way> {
        self.planner.distinct_ways(view, self.breadth)
    }

    /// `ways` must be from its last search.
    pub fn judge(&mut self, view: &View, ways: &[Way]) -> Vec<Verdict> {
        Scene::new(view, &self.planner, ways).judge(ways, &self.net, &mut self.sums, self.arch)
    }

    /// `ways` must be all those of its last search.
    pub fn sketches(&self, view: &View, ways: &[Way], wanted: &[usize]) -> Vec<Sketch> {
        let scene = Scene::new(view, &self.planner, ways);
        wanted.iter().map(|&at| scene.sketch(&ways[at])).collect()
    }

    /// The chance of winning `future` after `plan`, whose own value is `value`.
    pub fn rollout(
        &mut self,
        mut future: Future,
        plan: &[Move],
        value: f64,
        horizon: Horizon,
    ) -> f64 {
        let (mut plan, mut turns) = (plan.to_vec(), 0);
        if plan.last() == Some(&Move::Deal) && future.view().deals_left() <= horizon.deals_left {
            return chance(value);
        }
        loop {
            let before = *future.view();
            self.moves += plan.len() as u64;
            if plan.iter().any(|&planned| future.play(planned).is_err()) {
                return 0.0;
            }
            let view = future.view();
            if view.status() == Status::Won {
                return 1.0;
            }
            let is_last_stretch = view.deals_left() <= horizon.deals_left;
            turns += usize::from(is_last_stretch && view.unseen_count() < before.unseen_count());
            let Some(Choices { ways, verdicts }) = self.choices(view) else { return 0.0 };
            let stops = match ways[0].sequel {
                Sequel::Deal => is_last_stretch,
                Sequel::Turn => turns >= horizon.turns,
                Sequel::Replan => false,
            };
            if stops {
                return chance(verdicts[0].value);
            }
            plan = ways[0].plan(view);
        }
    }
}
