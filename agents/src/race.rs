//! Decides which plans are worth another rollout.
//!
//! All runners play the same futures, so luck mostly cancels between them. A plan drops out once
//! the winning chance that more rollouts could gain by it is not worth their price.

use spider_gym_env::{Future, Suits};

use crate::evaluation::mode;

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
pub struct Purse {
    /// The winning chance that a node must be expected to gain.
    pub price: f64,
    /// The most nodes.
    pub budget: f64,
}

impl Purse {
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

struct Runner {
    /// The planner's score, in log-odds.
    score: f64,
    /// The sum of its results.
    total: f64,
    /// For each other runner, the sum of the squares of the differences of their results.
    squares: Vec<f64>,
    laps: usize,
    is_running: bool,
    /// How far it trailed the leader when it was last judged.
    gap: f64,
}

pub struct Race {
    prior: Prior,
    runners: Vec<Runner>,
    leader: usize,
}

impl Race {
    /// There must be a score at least.
    pub fn new(prior: Prior, scores: &[f64]) -> Self {
        let runner = |&score| {
            let squares = vec![0.0; scores.len()];
            Runner { score, total: 0.0, squares, laps: 0, is_running: true, gap: 0.0 }
        };
        Self { prior, runners: scores.iter().map(runner).collect(), leader: 0 }
    }

    /// Plays futures until one runner is left or the purse is empty, and at least `min_laps` of
    /// them. `rollout` gives a runner's chance of winning a future, and the work that it took.
    pub fn run(
        &mut self,
        purse: Purse,
        min_laps: f64,
        mut futures: impl Iterator<Item = Future>,
        mut rollout: impl FnMut(usize, Future) -> (f64, u64),
    ) {
        let mut spent = 0.0;
        while ((self.laps() as f64) < min_laps || !self.is_settled() && spent < purse.budget)
            && let Some(future) = futures.next()
        {
            self.lap(|at| {
                let (chance, work) = rollout(at, future.clone());
                spent += work as f64;
                chance
            });
            let rollouts: usize = self.runners.iter().map(|runner| runner.laps).sum();
            self.judge(purse.price * spent / rollouts as f64);
        }
    }

    /// How many futures the runners still in the race have played.
    fn laps(&self) -> usize {
        self.runners[self.leader].laps
    }

    fn is_settled(&self) -> bool {
        self.running().count() == 1
    }

    /// Plays one more future with each runner still in the race.
    fn lap(&mut self, mut rollout: impl FnMut(usize) -> f64) {
        let results: Vec<_> = self.running().map(|(at, _)| (at, rollout(at))).collect();
        for &(at, ours) in &results {
            let runner = &mut self.runners[at];
            runner.total += ours;
            runner.laps += 1;
            for &(other, theirs) in &results {
                runner.squares[other] += (ours - theirs) * (ours - theirs);
            }
        }
    }

    /// Finds the leader, and drops each runner whose next rollout is worth less than `price`.
    pub fn judge(&mut self, price: f64) {
        let Prior { trust, rollouts, noise, .. } = self.prior;
        let (laps, slope) = (self.laps() as f64, self.slope());
        let known = laps + rollouts;
        let merit =
            |runner: &Runner| (runner.total + rollouts * trust * slope * runner.score) / known;
        let merits: Vec<_> = self.running().map(|(at, runner)| (at, merit(runner))).collect();
        let best = merits.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        let (leader, lead) = best.copied().unwrap_or_default();
        self.leader = leader;

        let usual = NOISE_WEIGHT * (noise * slope) * (noise * slope);
        for (at, merit) in merits {
            let difference = self.runners[at].total - self.runners[leader].total;
            let scatter = (self.runners[at].squares[leader]
                - difference * difference / laps.max(1.0))
            .max(0.0);
            let doubt = ((scatter + usual) / (laps - 1.0 + NOISE_WEIGHT) / known).sqrt();
            // Settling the doubt would take about as many rollouts again as are known.
            let worth = doubt * expected_excess((lead - merit) / doubt) / known;
            self.runners[at].is_running = at == leader || worth >= price;
            self.runners[at].gap = lead - merit;
        }
    }

    /// The runners and their chances of winning, the leader first.
    pub fn standings(&self) -> Vec<(usize, f64)> {
        let Prior { chance, confidence, .. } = self.prior;
        let total = self.runners[self.leader].total + confidence * chance;
        let best = total / (self.laps() as f64 + confidence);
        let chances = self.runners.iter().map(|runner| (best - runner.gap).max(0.0));
        let mut standings: Vec<_> = chances.enumerate().collect();
        standings.sort_by(|a, b| {
            (b.0 == self.leader).cmp(&(a.0 == self.leader)).then(b.1.total_cmp(&a.1))
        });
        standings
    }

    /// How far the chance moves with the log-odds. A few sure results don't make it 0.
    fn slope(&self) -> f64 {
        let total: f64 = self.running().map(|(_, runner)| runner.total).sum();
        let total = total / self.running().count() as f64 + 0.2 * self.prior.chance;
        let chance = total / (self.laps() as f64 + 0.2);
        chance * (1.0 - chance)
    }

    fn running(&self) -> impl Iterator<Item = (usize, &Runner)> {
        self.runners.iter().enumerate().filter(|(_, runner)| runner.is_running)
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
            race.lap(|at| chances[at] + luck + rng.random_range(-0.1..0.1));
            race.judge(price);
        }
        race
    }

    #[test]
    fn rollouts_overrule_the_scores_and_go_to_the_close_rivals() {
        let race = race([0.35, 0.49, 0.5], 1e-7);
        assert_eq!(race.standings().iter().map(|&(at, _)| at).collect::<Vec<_>>(), [2, 1, 0]);
        assert!((race.standings()[0].1 - 0.5).abs() < 0.03);
        assert!(race.runners[1].laps > 5 * race.runners[0].laps);
    }

    #[test]
    fn dear_rollouts_leave_the_choice_to_the_scores() {
        let race = race([0.49, 0.5, 0.5], 1.0);
        assert_eq!((race.laps(), race.standings()[0].0), (1, 0));
    }
}
