//! A planner whose ways the net chooses between.

use std::sync::Arc;

use spider_gym_env::View;

use crate::planner::{Breadth, Line, Patience, Planner, Play};
use crate::value::net::ValueNet;
use crate::value::net::encoder::{Encoder, Estimate, SparseFeatures, Sums};
use crate::value::net::layers::Net;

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
    pub lines: Vec<Line>,
    pub estimates: Vec<Estimate>,
}

impl Choices {
    pub fn rank(lines: Vec<Line>, estimates: Vec<Estimate>) -> Option<Self> {
        let mut judged: Vec<_> = lines.into_iter().zip(estimates).collect();
        judged.sort_by(|a, b| b.1.advantage.total_cmp(&a.1.advantage));
        let (lines, estimates): (Vec<_>, _) = judged.into_iter().unzip();
        (!lines.is_empty()).then_some(Self { lines, estimates })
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
        let lines = self.lines(view, lead);
        let estimates = self.judge(view, &lines);
        self.overhead += SEARCH_COST + JUDGING_COST * lines.len() as u64;
        Choices::rank(lines, estimates)
    }

    pub fn lines(&mut self, view: &View, lead: &[Play]) -> Vec<Line> {
        self.planner.distinct_ways(view, self.breadth, lead)
    }

    /// `ways` must be from its last search.
    pub fn judge(&mut self, view: &View, lines: &[Line]) -> Vec<Estimate> {
        Encoder::new(view, &self.planner, lines).judge(lines, &self.net, &mut self.sums, self.arch)
    }

    /// `ways` must be all those of its last search.
    pub fn features(&self, view: &View, lines: &[Line], wanted: &[usize]) -> Vec<SparseFeatures> {
        let encoder = Encoder::new(view, &self.planner, lines);
        wanted.iter().map(|&at| encoder.features(&lines[at])).collect()
    }
}
