//! Races the ways that the net likes best, in short rollouts that the net plays and judges.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use spider_gym_env::View;

use super::ValueNet;
use super::critic::{Choices, Critic};
use super::rollout::{Horizon, Rollouts, Step};
use super::scene::Verdict;
use crate::Prospect;
use crate::evaluation::chance;
use crate::follower::Strategy;
use crate::planner::{Breadth, Patience, Plan, Play, Sequel};
use crate::race::{Prior, Race, node_price};

// These are for effort 1.
const PATIENCE: Patience = Patience { usual: 6000, last_resort: 15_000 };
const BREADTH: Breadth = Breadth { ways: 64, turns: 24, patience: 30, retraces: true };
const ROLLOUT_PATIENCE: Patience = Patience { usual: 60, last_resort: 120 };
const RUNNERS: f64 = 8.0;
/// The most nodes for one choice.
const BUDGET: f64 = 100_000.0;

/// The cards that a rollout turns. More add noise, and tell little that the net doesn't know.
const LOOKAHEAD: usize = 2;
/// What a rollout costs beside its nodes, and about what it costs in all, in nodes.
const OVERHEAD: f64 = 8.0;
const USUAL_COST: f64 = 100.0;
/// In its estimate of winning, the net's own counts as this many rollouts.
const CONFIDENCE: f64 = 4.0;

pub struct Player {
    /// Finds the plans to compare.
    thorough: Critic,
    /// Plays the rollouts.
    quick: Critic,
    runners: usize,
    effort: f64,
    rng: ChaCha8Rng,
    prospects: Vec<Prospect>,
    /// What its last plan meant to do next, which the next search might not find again.
    intention: Vec<Play>,
}

impl Player {
    /// Plans gain much from a long search, so effort goes into that as well as into rollouts.
    pub fn new(net: &ValueNet, effort: f64, seed: u64) -> Self {
        let little = effort.sqrt().sqrt();
        Self {
            thorough: Critic::new(net, PATIENCE.times(effort / little), BREADTH.times(little)),
            quick: Critic::new(net, ROLLOUT_PATIENCE.times(little), Breadth::QUICK),
            runners: (RUNNERS * little).ceil() as usize,
            effort,
            rng: ChaCha8Rng::seed_from_u64(seed),
            prospects: Vec::new(),
            intention: Vec::new(),
        }
    }

    fn race(&mut self, view: &View, runners: &[Step]) -> Race {
        let deals_left = view.deals_left() - usize::from(runners[0].sequel == Sequel::Deal);
        let horizon = Horizon { deals_left, turns: LOOKAHEAD };
        let merits: Vec<_> = runners.iter().map(|runner| runner.verdict.merit).collect();
        let mut race = Race::new(prior(view, horizon, runners[0].verdict), &merits);
        let price = node_price(view.suits(), self.effort);
        // With no card unseen, a rollout would only be a poorer search.
        race.judge(if view.unseen_count() == 0 { f64::INFINITY } else { price * USUAL_COST });
        let mut rollouts = Rollouts::of_deeper_ways(&mut self.quick, horizon);
        let (began, mut spent) = (rollouts.work(), 0.0);
        while !race.is_settled() && spent < BUDGET * self.effort {
            let future = view.future(&mut self.rng);
            race.lap(|at| rollouts.play(future.clone(), &runners[at]));
            let count = race.rollouts() as f64;
            spent = (rollouts.work() - began) as f64 + OVERHEAD * count;
            race.judge(price * spent / count);
        }
        race
    }
}

impl Strategy for Player {
    fn plan(&mut self, view: &View) -> Option<Plan> {
        self.prospects.clear();
        let Choices { ways, verdicts } = self.thorough.choices(view, &self.intention)?;
        let mut runners: Vec<Step> = Vec::new();
        for step in ways.iter().zip(verdicts).map(|(way, verdict)| Step::new(view, way, verdict)) {
            if runners.len() < self.runners && runners.iter().all(|known| known.plan != step.plan) {
                runners.push(step);
            }
        }
        let standings = self.race(view, &runners).standings();
        let prospect =
            |&(at, chance): &(usize, f64)| Prospect::new(runners[at].plan.clone(), chance);
        self.prospects.extend(standings.iter().map(prospect));
        let winner = runners.swap_remove(standings[0].0);
        self.intention = winner.rest;
        Some(winner.plan)
    }

    fn prospects(&self) -> &[Prospect] {
        &self.prospects
    }
}

fn prior(view: &View, horizon: Horizon, favourite: Verdict) -> Prior {
    // How far the net misjudges the gap between two good plans, in log-odds, as measured with four suits.
    let doubt = match (view.deals_left(), horizon.deals_left) {
        (0, _) => 0.2,
        (_, 0) => 0.1,
        _ => 0.04,
    };
    let (noise, chance) = (horizon.noise(view), chance(favourite.value));
    let rollouts = (noise / doubt) * (noise / doubt);
    Prior { trust: 1.0, rollouts, noise, chance, confidence: CONFIDENCE }
}

#[cfg(test)]
mod tests {
    use spider_gym_env::{DealId, Dealing, Game, Suits};

    use super::*;

    #[test]
    fn vector_instructions_change_no_plan_and_no_estimate() {
        let mut rolled_out = 0;
        for suits in Suits::ALL {
            let [mut best, mut portable] =
                [(); 2].map(|()| Player::new(ValueNet::shipped(suits), 0.2, 0));
            (portable.thorough.arch, portable.quick.arch) =
                (pulp::Arch::Scalar, pulp::Arch::Scalar);
            let mut game = Game::new(DealId::Own(1_000_000), suits, Dealing::Strict);
            while let Some(plan) = best.plan(game.view()) {
                portable.plan(game.view());
                assert_eq!(portable.prospects(), best.prospects());
                plan.into_iter().for_each(|planned| _ = game.play(planned).unwrap());
            }
            rolled_out += best.quick.work();
        }
        assert!(rolled_out > 0);
    }
}
