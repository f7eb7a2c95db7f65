//! The endgame as a tree: best-first expectimax over the unseen cards, with a transposition table.
//!
//! A plan is worth the mean over all the cards that could turn, so no luck enters. The tree grows
//! where a doubtful result is most likely to matter. With few cards unseen it reaches every end.

use std::collections::HashMap;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use spider_gym_env::{Status, View};

use super::lookahead::{JudgedPlan, Lookahead};
use super::race::Standing;
use crate::planner::{Limits, MacroMove, has_uncovered, view_after_moves, views_after_turn};
use crate::value::{ValueError, ValueFunction};

/// The plans that a position below the root keeps.
const ARMS: usize = 3;
/// A rival that trails by this much, in log-odds, counts 1/e as much as one that draws level.
const TEMPERATURE: f64 = 0.3;
/// Below the root a rival only might change the value, and so counts less than the favourite.
const RIVAL_WEIGHT: f64 = 0.5;
/// Even an estimate that is all but sure may be wrong.
const LEAST_VARIANCE: f64 = 0.002;
/// Two cards that turn at once have too many outcomes to list.
const SAMPLES: usize = 24;
/// No tree grows past this, which takes about 300 MB.
const MAX_NODES: usize = 1 << 18;

type NodeId = usize;
const ROOT: NodeId = 0;

/// What is known of the chance of winning.
#[derive(Clone, Copy)]
struct Belief {
    chance: f64,
    /// The most that any one estimate below could sway it. With 0 it is exact.
    doubt: f64,
}

impl Belief {
    fn estimated(chance: f64) -> Self {
        Self { chance, doubt: variance(chance).sqrt() }
    }

    fn at_the_end(view: &View) -> Self {
        Self { chance: f64::from(view.status() == Status::Won), doubt: 0.0 }
    }
}

/// A plan, as a chance node.
struct Arm {
    afterstate: View,
    continuation: Vec<MacroMove>,
    /// How far its advantage trails that of its position's first arm.
    lag: f64,
    /// Where it can lead, and with what odds. There are none until it has been expanded.
    outcomes: Vec<(NodeId, f64)>,
    belief: Belief,
}

/// A position, as a decision node. With no arms it is won or given up.
struct Node {
    arms: Vec<Arm>,
    /// The arm that its doubt comes from.
    next: usize,
    belief: Belief,
}

pub struct Expectimax<'a, V> {
    lookahead: &'a mut Lookahead<V>,
    limits: Limits,
    /// They form no cycle, since each plan turns a card, ends a run or raises the hand-made score.
    nodes: Vec<Node>,
    by_fingerprint: HashMap<u64, NodeId>,
}

impl<'a, V: ValueFunction> Expectimax<'a, V> {
    /// A tree for a view with no stock. `steps` are the root's, the value function's favourite
    /// first, and `limits` hold for the planner below it.
    pub fn new(
        lookahead: &'a mut Lookahead<V>,
        limits: Limits,
        view: &View,
        plans: &[JudgedPlan],
    ) -> Self {
        let mut tree =
            Self { lookahead, limits, nodes: Vec::new(), by_fingerprint: HashMap::new() };
        tree.add(view, plans);
        tree
    }

    /// Grows until the choice has no more than the `tolerated` doubt, or `work` is spent.
    pub fn grow(&mut self, tolerated: f64, work: f64) -> Result<(), ValueError> {
        let end = self.lookahead.work() + work as u64;
        while self.nodes[ROOT].belief.doubt > tolerated
            && self.lookahead.work() < end
            && self.nodes.len() < MAX_NODES
        {
            self.deepen(ROOT)?;
        }
        Ok(())
    }

    /// The root's steps, the best first.
    pub fn standings(&self) -> Vec<Standing> {
        let standing = |(arm, chance)| Standing { arm, chance, rollouts: 0, total: 0.0 };
        let mut standings: Vec<_> = self.nodes[ROOT].chances().enumerate().map(standing).collect();
        standings.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        standings.iter_mut().for_each(|standing| standing.chance = standing.chance.clamp(0.0, 1.0));
        standings
    }

    /// Follows the doubt down to an arm, and expands it. If the doubt has been settled by way of
    /// another parent, this only brings the path up to date.
    fn deepen(&mut self, id: NodeId) -> Result<(), ValueError> {
        let Node { ref arms, next, belief } = self.nodes[id];
        if belief.doubt == 0.0 {
            return Ok(());
        }
        let doubts =
            arms[next].outcomes.iter().map(|&(id, odds)| odds * self.nodes[id].belief.doubt);
        match greatest(doubts) {
            Some((at, _)) => self.deepen(arms[next].outcomes[at].0)?,
            None => self.expand(id, next)?,
        }
        self.back_up(id);
        Ok(())
    }

    fn expand(&mut self, id: NodeId, at: usize) -> Result<(), ValueError> {
        let arm = &self.nodes[id].arms[at];
        let (outcomes, lead) = (outcomes(&arm.afterstate), arm.continuation.clone());
        let is_new = |view: &&View| !self.by_fingerprint.contains_key(&view.fingerprint());
        let views = outcomes.iter().map(|(view, _)| view).filter(is_new);
        let queries: Vec<_> = views.map(|view| (view, &lead[..])).collect();
        for batch in queries.chunks(self.lookahead.batch_size()) {
            let found = self.lookahead.best_plans(batch, self.limits, ARMS)?;
            batch.iter().zip(found).for_each(|((view, _), plans)| self.add(view, &plans));
        }
        let known = |(view, odds): &(View, f64)| (self.by_fingerprint[&view.fingerprint()], *odds);
        self.nodes[id].arms[at].outcomes = outcomes.iter().map(known).collect();
        Ok(())
    }

    fn add(&mut self, view: &View, plans: &[JudgedPlan]) {
        let arm = |plan: &JudgedPlan| {
            let afterstate = view_after_moves(view, &plan.moves);
            Arm {
                afterstate,
                continuation: plan.continuation.clone(),
                lag: plans[0].estimate.advantage - plan.estimate.advantage,
                outcomes: Vec::new(),
                belief: match afterstate.status() {
                    Status::Won => Belief::at_the_end(&afterstate),
                    _ => Belief::estimated(plan.estimate.chance()),
                },
            }
        };
        let (id, arms) = (self.nodes.len(), plans.iter().map(arm).collect());
        self.nodes.push(Node { arms, next: 0, belief: Belief::at_the_end(view) });
        self.by_fingerprint.insert(view.fingerprint(), id);
        self.back_up(id);
    }

    fn back_up(&mut self, id: NodeId) {
        let mut arms = std::mem::take(&mut self.nodes[id].arms);
        for arm in arms.iter_mut().filter(|arm| !arm.outcomes.is_empty()) {
            let children = arm.outcomes.iter().map(|&(id, odds)| (self.nodes[id].belief, odds));
            arm.belief = Belief {
                chance: children.clone().map(|(child, odds)| odds * child.chance).sum(),
                doubt: children.map(|(child, odds)| odds * child.doubt).fold(0.0, f64::max),
            };
        }
        self.nodes[id].arms = arms;
        self.nodes[id].choose(id == ROOT);
    }
}

impl Node {
    /// Its arms' chances. Estimates and searched values differ in level, so an arm that is still an
    /// estimate keeps its distance from the first.
    fn chances(&self) -> impl Iterator<Item = f64> {
        self.arms.iter().map(|arm| {
            let first = self.arms[0].belief.chance;
            match arm.outcomes.is_empty() && arm.belief.doubt > 0.0 {
                true => first - variance(first) * arm.lag,
                false => arm.belief.chance,
            }
        })
    }

    /// Takes its chance from its best arm, and its doubt from the arm that is most worth a look.
    fn choose(&mut self, is_root: bool) {
        let Some((best, chance)) = greatest(self.chances()) else { return };
        let nearness = |rival: f64| libm::exp((rival - chance) / (TEMPERATURE * variance(chance)));
        let rivals = || self.chances().enumerate().filter(|&(at, _)| at != best);
        // At the root only the choice counts, so the favourite matters as much as its nearest rival.
        let (favourite_weight, rival_weight) = match is_root {
            true => (rivals().map(|(_, rival)| nearness(rival)).fold(0.0, f64::max), 1.0),
            false => (1.0, RIVAL_WEIGHT),
        };
        let doubts = self.arms.iter().zip(self.chances()).enumerate().map(|(at, (arm, own))| {
            arm.belief.doubt
                * if at == best { favourite_weight } else { rival_weight * nearness(own) }
        });
        let (next, doubt) = greatest(doubts).unwrap_or_default();
        self.next = if self.arms[0].outcomes.is_empty() { 0 } else { next };
        self.belief = Belief { chance, doubt: if chance < 1.0 { doubt } else { 0.0 } };
    }
}

/// The views that an afterstate can turn into, with their odds.
fn outcomes(afterstate: &View) -> Vec<(View, f64)> {
    if !has_uncovered(afterstate.tableau()) {
        return vec![(*afterstate, 1.0)];
    }
    views_after_turn(afterstate).unwrap_or_else(|| {
        let mut rng = ChaCha8Rng::seed_from_u64(afterstate.fingerprint());
        let worlds = afterstate.determinizations(&mut rng).take(SAMPLES);
        worlds.map(|world| (*world.view(), 1.0 / SAMPLES as f64)).collect()
    })
}

/// That of a game's result. It is also how far the chance moves with the log-odds.
fn variance(chance: f64) -> f64 {
    chance * (1.0 - chance) + LEAST_VARIANCE
}

/// The first of the greatest numbers, and its place.
fn greatest(numbers: impl Iterator<Item = f64>) -> Option<(usize, f64)> {
    numbers.enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best })
}
