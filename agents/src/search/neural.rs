//! Races the ways that the net likes best, in short rollouts that the net plays and judges.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use spider_gym_env::View;

use super::lookahead::{Choices, Critic};
use super::rollouts::{Horizon, Rollouts, Step};
use crate::Prospect;
use crate::bots::follower::Strategy;
use crate::hand_made::chance;
use crate::planner::{Breadth, Patience, Plan, PlanEnd, Play};
use crate::search::race::{Budget, Prior, Race, a_little};
use crate::value::net::ValueNet;

// These are for effort 1.
const PATIENCE: Patience = Patience { usual: 4000, last_resort: 10_000 };
const BREADTH: Breadth = Breadth { lines: 128, turns: 48, patience: 60, retraces: true };
const ROLLOUT_PATIENCE: Patience = Patience { usual: 60, last_resort: 120 };
/// Now and then the net is far out, so many plans get a few rollouts.
const ARMS: f64 = 32.0;
const PRICES: [f64; 3] = [7e-9, 4.5e-8, 1.8e-7];
const BUDGET: f64 = 300_000.0;

/// With less than this chance of losing, the search for plans gets less effort, down to the least.
const OPEN_RISK: f64 = 0.25;
const LEAST_EFFORT: f64 = 0.01;
/// What a rollout costs beside its searches, and about what it costs in all, in nodes.
const OVERHEAD: u64 = 8;
const USUAL_COST: f64 = 100.0;
/// The share of a lead in advantage that is real.
const TRUST: f64 = 0.8;
/// In its estimate of winning, the net's own counts as this many rollouts.
const CONFIDENCE: f64 = 4.0;

pub struct Player {
    /// Finds the plans to compare.
    thorough: Critic,
    /// Plays the rollouts.
    quick: Critic,
    effort: f64,
    rng: ChaCha8Rng,
    prospects: Vec<Prospect>,
    /// What its last plan meant to do next, which the next search might not find again.
    intention: Vec<Play>,
}

impl Player {
    pub fn new(net: &ValueNet, effort: f64, seed: u64) -> Self {
        Self {
            thorough: Critic::new(net, PATIENCE, BREADTH),
            quick: Critic::new(net, ROLLOUT_PATIENCE.times(a_little(effort)), Breadth::QUICK),
            effort,
            rng: ChaCha8Rng::seed_from_u64(seed),
            prospects: Vec::new(),
            intention: Vec::new(),
        }
    }

    /// The different plans that the net likes best. There are none if the game is best given up.
    fn arms(&mut self, view: &View) -> Option<Vec<Step>> {
        let glance = self.quick.choices(view, &self.intention);
        let risk = glance.map_or(1.0, |choices| 1.0 - chance(choices.estimates[0].value));
        let effort = (self.effort * risk / OPEN_RISK).max(LEAST_EFFORT).min(self.effort);
        // Plans gain much from a long search, so most of the effort goes into patience.
        let [now, at_most] = [effort, self.effort].map(|e| PATIENCE.times(e / a_little(e)));
        let patience = Patience { usual: now.usual, ..at_most };
        self.thorough.set_reach(patience, BREADTH.times(a_little(effort)));

        let Choices { lines, estimates } = self.thorough.choices(view, &self.intention)?;
        let (most, mut arms) = ((ARMS * a_little(effort)).ceil() as usize, Vec::new());
        for step in
            lines.iter().zip(estimates).map(|(line, estimate)| Step::new(view, line, estimate))
        {
            if arms.len() < most && arms.iter().all(|known: &Step| known.plan != step.plan) {
                arms.push(step);
            }
        }
        Some(arms)
    }

    fn race(&mut self, view: &View, arms: &[Step]) -> Race {
        let (horizon, prior) = terms_of_race(view, &arms[0], self.effort);
        let advantages: Vec<_> = arms.iter().map(|arm| arm.estimate.advantage).collect();
        let mut race = Race::new(prior, &advantages);
        let budget = Budget::new(PRICES, BUDGET, view.suits(), self.effort);
        // With no card unseen, a rollout would only be a poorer search.
        race.judge(if view.unseen_count() == 0 {
            f64::INFINITY
        } else {
            budget.price * USUAL_COST
        });
        let mut rollouts = Rollouts::of_deeper_ways(&mut self.quick, horizon);
        race.run(budget, 0.0, view.determinizations(&mut self.rng), |at, world| {
            let began = rollouts.work();
            (rollouts.play(world, &arms[at]), rollouts.work() - began + OVERHEAD)
        });
        race
    }
}

impl Strategy for Player {
    fn plan(&mut self, view: &View) -> Option<Plan> {
        self.prospects.clear();
        let mut arms = self.arms(view)?;
        let standings = self.race(view, &arms).standings();
        let prospect = |&(at, chance): &(usize, f64)| Prospect::new(arms[at].plan.clone(), chance);
        self.prospects.extend(standings.iter().map(prospect));
        let winner = arms.swap_remove(standings[0].0);
        self.intention = winner.rest;
        Some(winner.plan)
    }

    fn prospects(&self) -> &[Prospect] {
        &self.prospects
    }
}

/// The horizon of the rollouts, and what to expect of them. Turning more cards tells a little
/// more, but adds noise and cost that only a high effort can pay for.
fn terms_of_race(view: &View, favourite: &Step, effort: f64) -> (Horizon, Prior) {
    let deals = favourite.end == PlanEnd::Deal;
    let deals_left = view.deals_left() - usize::from(deals);
    // In log-odds: how far luck moves the gap between two plans, and how far the net misjudges it.
    // The doubt is twice what is usual, since the rare large errors are the ones that count.
    let (turns, noise, doubt) = match (deals, deals_left) {
        (false, 0) => (2.0, 0.37, 0.28),
        (true, 0) => (1.0, 0.45, 0.12),
        (true, _) => (1.0, 0.2, 0.05),
        (false, _) => (1.0, 0.1, 0.06),
    };
    let turns = (turns * a_little(effort).max(1.0)).round() as usize;
    let (rollouts, chance) = ((noise / doubt) * (noise / doubt), chance(favourite.estimate.value));
    let prior = Prior { trust: TRUST, rollouts, noise, chance, confidence: CONFIDENCE };
    (Horizon { deals_left, turns }, prior)
}

#[cfg(test)]
mod tests {
    use spider_gym_env::{DealId, Dealing, Game, Suits};

    use super::*;

    #[test]
    fn vector_instructions_change_no_plan_and_no_estimate() {
        let mut has_rolled_out = false;
        for suits in Suits::ALL {
            let [mut best, mut portable, mut reseeded] =
                [0, 0, 1].map(|seed| Player::new(ValueNet::shipped(suits), 0.2, seed));
            (portable.thorough.arch, portable.quick.arch) =
                (pulp::Arch::Scalar, pulp::Arch::Scalar);
            let mut game = Game::new(DealId::Own(1_000_000), suits, Dealing::Strict);
            while let Some(plan) = best.plan(game.view()) {
                portable.plan(game.view());
                assert_eq!(portable.prospects(), best.prospects());
                // The seed sways nothing but rollouts.
                has_rolled_out = has_rolled_out || {
                    reseeded.plan(game.view());
                    reseeded.prospects() != best.prospects()
                };
                plan.into_iter().for_each(|planned| _ = game.play(planned).unwrap());
            }
        }
        assert!(has_rolled_out);
    }
}
