//! Decides which plans are worth another rollout.
//!
//! All arms play the same worlds, so luck mostly cancels between them. A plan drops out once
//! the winning chance that more rollouts could gain by it is not worth their price.

use spider_gym_env::{Determinization, Suits};

use crate::hand_made::mode;

/// The usual noise counts for as much as this many measured differences.
const NOISE_WEIGHT: f64 = 4.0;

/// What is known of a kind of choice before any rollout.
#[derive(Clone, Copy)]
pub struct Prior {
    /// The share of a lead in the planner's scores that is real.
    pub trust: f64,
    /// The scores tell as much as this many rollouts.
    pub rollouts: f64,
    /// The usual spread of the difference between two plans' rollouts, in log-odds.
    pub noise: f64,
    /// A guess at the chance of winning.
    pub chance: f64,
    /// In the standings, that guess counts as this many rollouts.
    pub confidence: f64,
}

/// What a race may spend. Work is counted in nodes of search.
#[derive(Clone, Copy)]
pub struct Budget {
    /// The winning chance that a node must be expected to gain.
    pub price: f64,
    /// The most nodes.
    pub budget: f64,
}

impl Budget {
    /// `prices`, for one, two and four suits, and `budget` are those of effort 1. With fewer suits
    /// less is at stake, so there is time for smaller gains.
    pub fn new(prices: [f64; 3], budget: f64, suits: Suits, effort: f64) -> Self {
        Self { price: prices[mode(suits)] / (effort * effort.sqrt()), budget: budget * effort }
    }
}

/// How to scale what gains only a little from more effort.
pub fn a_little(effort: f64) -> f64 {
    effort.sqrt().sqrt()
}

struct Arm {
    /// The planner's score, in log-odds.
    score: f64,
    /// The sum of its results.
    total: f64,
    /// For each other arm, the sum of the squares of the differences of their results.
    squares: Vec<f64>,
    samples: usize,
    is_running: bool,
    /// How far it trailed the leader when it was last judged.
    gap: f64,
}

pub struct Race {
    prior: Prior,
    arms: Vec<Arm>,
    leader: usize,
}

impl Race {
    /// There must be a score at least.
    pub fn new(prior: Prior, scores: &[f64]) -> Self {
        let arm = |&score| {
            let squares = vec![0.0; scores.len()];
            Arm { score, total: 0.0, squares, samples: 0, is_running: true, gap: 0.0 }
        };
        Self { prior, arms: scores.iter().map(arm).collect(), leader: 0 }
    }

    /// Plays worlds until one arm is left or the budget is empty, and at least `min_samples` of
    /// them. `rollout` gives a arm's chance of winning a world, and the work that it took.
    pub fn run(
        &mut self,
        budget: Budget,
        min_samples: f64,
        mut worlds: impl Iterator<Item = Determinization>,
        mut rollout: impl FnMut(usize, Determinization) -> (f64, u64),
    ) {
        let mut spent = 0.0;
        while ((self.samples() as f64) < min_samples || !self.is_settled() && spent < budget.budget)
            && let Some(world) = worlds.next()
        {
            self.sample(|at| {
                let (chance, work) = rollout(at, world.clone());
                spent += work as f64;
                chance
            });
            let rollouts: usize = self.arms.iter().map(|arm| arm.samples).sum();
            self.judge(budget.price * spent / rollouts as f64);
        }
    }

    /// How many worlds the arms still in the race have played.
    fn samples(&self) -> usize {
        self.arms[self.leader].samples
    }

    fn is_settled(&self) -> bool {
        self.running().count() == 1
    }

    /// Plays one more world with each arm still in the race.
    fn sample(&mut self, mut rollout: impl FnMut(usize) -> f64) {
        let results: Vec<_> = self.running().map(|(at, _)| (at, rollout(at))).collect();
        for &(at, ours) in &results {
            let arm = &mut self.arms[at];
            arm.total += ours;
            arm.samples += 1;
            for &(other, theirs) in &results {
                arm.squares[other] += (ours - theirs) * (ours - theirs);
            }
        }
    }

    /// Finds the leader, and drops each arm whose next rollout is worth less than `price`.
    pub fn judge(&mut self, price: f64) {
        let Prior { trust, rollouts, noise, .. } = self.prior;
        let (samples, slope) = (self.samples() as f64, self.slope());
        let known = samples + rollouts;
        let advantage = |arm: &Arm| (arm.total + rollouts * trust * slope * arm.score) / known;
        let advantages: Vec<_> = self.running().map(|(at, arm)| (at, advantage(arm))).collect();
        let best = advantages.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        let (leader, lead) = best.copied().unwrap_or_default();
        self.leader = leader;

        let usual = NOISE_WEIGHT * (noise * slope) * (noise * slope);
        for (at, advantage) in advantages {
            let difference = self.arms[at].total - self.arms[leader].total;
            let scatter = (self.arms[at].squares[leader]
                - difference * difference / samples.max(1.0))
            .max(0.0);
            let doubt = ((scatter + usual) / (samples - 1.0 + NOISE_WEIGHT) / known).sqrt();
            // Settling the doubt would take about as many rollouts again as are known.
            let worth = doubt * expected_excess((lead - advantage) / doubt) / known;
            self.arms[at].is_running = at == leader || worth >= price;
            self.arms[at].gap = lead - advantage;
        }
    }

    /// The arms and their chances of winning, the leader first.
    pub fn standings(&self) -> Vec<(usize, f64)> {
        let Prior { chance, confidence, .. } = self.prior;
        let total = self.arms[self.leader].total + confidence * chance;
        let best = total / (self.samples() as f64 + confidence);
        let chances = self.arms.iter().map(|arm| (best - arm.gap).max(0.0));
        let mut standings: Vec<_> = chances.enumerate().collect();
        standings.sort_by(|a, b| {
            (b.0 == self.leader).cmp(&(a.0 == self.leader)).then(b.1.total_cmp(&a.1))
        });
        standings
    }

    /// How far the chance moves with the log-odds. A few sure results don't make it 0.
    fn slope(&self) -> f64 {
        let total: f64 = self.running().map(|(_, arm)| arm.total).sum();
        let total = total / self.running().count() as f64 + 0.2 * self.prior.chance;
        let chance = total / (self.samples() as f64 + 0.2);
        chance * (1.0 - chance)
    }

    fn running(&self) -> impl Iterator<Item = (usize, &Arm)> {
        self.arms.iter().enumerate().filter(|(_, arm)| arm.is_running)
    }
}

/// How far a standard normal value passes `bar` on average, counting 0 where it doesn't.
fn expected_excess(bar: f64) -> f64 {
    use std::f64::consts::{SQRT_2, TAU};
    libm::exp(-bar * bar / 2.0) / TAU.sqrt() - bar * libm::erfc(bar / SQRT_2) / 2.0
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Races plans with these true chances, which the scores rank the wrong way round.
    fn race(chances: [f64; 3], price: f64) -> Race {
        let prior = Prior { trust: 0.5, rollouts: 20.0, noise: 0.4, chance: 0.5, confidence: 0.0 };
        let (mut race, mut rng) =
            (Race::new(prior, &[0.0, -0.05, -0.1]), ChaCha8Rng::seed_from_u64(0));
        while !race.is_settled() {
            let luck = rng.random_range(-0.2..0.2);
            race.sample(|at| chances[at] + luck + rng.random_range(-0.1..0.1));
            race.judge(price);
        }
        race
    }

    #[test]
    fn rollouts_overrule_the_scores_and_go_to_the_close_rivals() {
        let race = race([0.35, 0.49, 0.5], 1e-7);
        assert_eq!(race.standings().iter().map(|&(at, _)| at).collect::<Vec<_>>(), [2, 1, 0]);
        assert!((race.standings()[0].1 - 0.5).abs() < 0.03);
        assert!(race.arms[1].samples > 5 * race.arms[0].samples);
    }

    #[test]
    fn dear_rollouts_leave_the_choice_to_the_scores() {
        let race = race([0.49, 0.5, 0.5], 1.0);
        assert_eq!((race.samples(), race.standings()[0].0), (1, 0));
    }
}
