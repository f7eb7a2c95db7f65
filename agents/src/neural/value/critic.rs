//! A planner whose ways the net chooses between.

use std::sync::Arc;

use spider_gym_env::View;

use super::ValueNet;
use super::net::Net;
use super::scene::{Scene, Sketch, Sums, Verdict};
use crate::planner::{Breadth, Patience, Planner, Play, Way};

/// What it costs to start a search and to judge a way, in nodes.
const SEARCH_COST: u64 = 15;
const JUDGING_COST: u64 = 6;

pub struct Critic {
    planner: Planner,
    breadth: Breadth,
    net: Arc<Net>,
    sums: Sums,
    /// Its work beside expanding nodes.
    overhead: u64,
    pub arch: pulp::Arch,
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

impl Critic {
    pub fn new(net: &ValueNet, patience: Patience, breadth: Breadth) -> Self {
        let (planner, net) = (Planner::new(net.guide, patience), Arc::clone(&net.fixed));
        Self { planner, breadth, net, sums: Sums::default(), overhead: 0, arch: pulp::Arch::new() }
    }

    /// As it plays training games.
    pub fn quick(net: &ValueNet, effort: f64) -> Self {
        Self::new(net, Patience::QUICK.times(effort), Breadth::QUICK.times(effort.sqrt()))
    }

    pub fn set_reach(&mut self, patience: Patience, breadth: Breadth) {
        (self.planner.patience, self.breadth) = (patience, breadth);
    }

    /// What its choices have cost so far, in nodes.
    pub fn work(&self) -> u64 {
        self.planner.work() + self.overhead
    }

    /// There are none if the game is best given up. The search first tries the plays of `lead`.
    pub fn choices(&mut self, view: &View, lead: &[Play]) -> Option<Choices> {
        let ways = self.ways(view, lead);
        let verdicts = self.judge(view, &ways);
        self.overhead += SEARCH_COST + JUDGING_COST * ways.len() as u64;
        Choices::rank(ways, verdicts)
    }

    pub fn ways(&mut self, view: &View, lead: &[Play]) -> Vec<Way> {
        self.planner.distinct_ways(view, self.breadth, lead)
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
}
