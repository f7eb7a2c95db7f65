//! Decides which plans are worth another rollout: best-arm identification by successive elimination.
//!
//! Each plan is an arm. All arms play the same determinizations, so luck mostly cancels between
//! them. An arm drops out once the winning chance that more rollouts could gain by it is not worth
//! their price.

/// The usual noise counts for as much as this many measured differences.
const NOISE_WEIGHT: f64 = 4.0;

/// What a race may spend. Work is counted in the planner's nodes.
#[derive(Clone, Copy)]
pub struct RaceBudget {
    /// The winning chance that a node must be expected to gain.
    pub price: f64,
    /// The most nodes.
    pub nodes: f64,
    /// The leader gets at least this many rollouts.
    pub min_samples: f64,
}

/// What is known of a kind of choice before any rollout. `RaceParams` explains the numbers.
#[derive(Clone, Copy)]
pub struct Prior {
    pub noise: f64,
    /// The advantages tell as much as so many.
    pub rollouts: f64,
    pub trust: f64,
    pub confidence: f64,
}

struct Arm {
    /// From the value function, in log-odds.
    advantage: f64,
    /// The sum of its results.
    total: f64,
    /// For each other arm, the sum of the squares of the differences of their results.
    squares: Vec<f64>,
    samples: usize,
    is_running: bool,
    /// How far it trailed the leader when it was last in the race.
    gap: f64,
}

/// How an arm came out of a race.
pub struct Standing {
    pub arm: usize,
    pub chance: f64,
    /// How many it had, and the sum of their results.
    pub rollouts: usize,
    pub total: f64,
}

pub struct Race {
    prior: Prior,
    /// A guess at the chance of winning.
    chance: f64,
    arms: Vec<Arm>,
    leader: usize,
}

impl Race {
    /// There must be one arm at least.
    pub fn new(prior: Prior, chance: f64, advantages: &[f64]) -> Self {
        let arm = |&advantage| {
            let squares = vec![0.0; advantages.len()];
            Arm { advantage, total: 0.0, squares, samples: 0, is_running: true, gap: 0.0 }
        };
        Self { prior, chance, arms: advantages.iter().map(arm).collect(), leader: 0 }
    }

    /// Samples until one arm is left or the budget is spent. `play` is given a world and the arms
    /// still running, and returns each one's chance of winning it, and the work that this took.
    pub fn run<W, E>(
        &mut self,
        budget: RaceBudget,
        mut worlds: impl Iterator<Item = W>,
        mut play: impl FnMut(W, &[usize]) -> Result<(Vec<f64>, u64), E>,
    ) -> Result<(), E> {
        let mut spent = 0.0;
        while ((self.samples() as f64) < budget.min_samples
            || self.running().count() > 1 && spent < budget.nodes)
            && let Some(world) = worlds.next()
        {
            let running: Vec<_> = self.running().map(|(at, _)| at).collect();
            let (chances, work) = play(world, &running)?;
            self.add_sample(&running, &chances);
            spent += work as f64;
            let rollouts: usize = self.arms.iter().map(|arm| arm.samples).sum();
            self.eliminate(budget.price * spent / rollouts as f64);
        }
        Ok(())
    }

    /// How many worlds the arms still in the race have played.
    fn samples(&self) -> usize {
        self.arms[self.leader].samples
    }

    fn add_sample(&mut self, running: &[usize], chances: &[f64]) {
        for (&at, ours) in running.iter().zip(chances) {
            let arm = &mut self.arms[at];
            arm.total += ours;
            arm.samples += 1;
            for (&other, theirs) in running.iter().zip(chances) {
                arm.squares[other] += (ours - theirs) * (ours - theirs);
            }
        }
    }

    /// Finds the leader, and drops each arm whose next rollout is worth less than `price`.
    pub fn eliminate(&mut self, price: f64) {
        let Prior { noise, rollouts, trust, .. } = self.prior;
        let (samples, slope) = (self.samples() as f64, self.slope());
        let known = samples + rollouts;
        let mean = |arm: &Arm| (arm.total + rollouts * trust * slope * arm.advantage) / known;
        let means: Vec<_> = self.running().map(|(at, arm)| (at, mean(arm))).collect();
        let best = means.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        let (leader, lead) = best.copied().unwrap_or_default();
        self.leader = leader;

        let usual = NOISE_WEIGHT * (noise * slope) * (noise * slope);
        for (at, mean) in means {
            let difference = self.arms[at].total - self.arms[leader].total;
            let scatter = (self.arms[at].squares[leader]
                - difference * difference / samples.max(1.0))
            .max(0.0);
            let doubt = ((scatter + usual) / (samples - 1.0 + NOISE_WEIGHT) / known).sqrt();
            // Settling the doubt would take about as many rollouts again as are known.
            let worth = doubt * expected_excess((lead - mean) / doubt) / known;
            self.arms[at].is_running = at == leader || worth >= price;
            self.arms[at].gap = lead - mean;
        }
    }

    /// The leader comes first.
    pub fn standings(&self) -> Vec<Standing> {
        let (chance, confidence) = (self.chance, self.prior.confidence);
        let total = self.arms[self.leader].total + confidence * chance;
        let weight = self.samples() as f64 + confidence;
        let best = if weight > 0.0 { total / weight } else { chance };
        let standing = |(arm, &Arm { gap, samples, total, .. })| Standing {
            arm,
            chance: (best - gap).max(0.0),
            rollouts: samples,
            total,
        };
        let mut standings: Vec<_> = self.arms.iter().enumerate().map(standing).collect();
        standings.sort_by(|a, b| {
            (b.arm == self.leader).cmp(&(a.arm == self.leader)).then(b.chance.total_cmp(&a.chance))
        });
        standings
    }

    /// How far the chance moves with the log-odds. A few sure results don't make it 0.
    fn slope(&self) -> f64 {
        let total: f64 = self.running().map(|(_, arm)| arm.total).sum();
        let total = total / self.running().count() as f64 + 0.2 * self.chance;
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

    const PRIOR: Prior = Prior { noise: 0.4, rollouts: 20.0, trust: 0.5, confidence: 0.0 };

    /// Races plans with these true chances, which the advantages rank the wrong way round. A
    /// rollout costs one node.
    fn race(chances: [f64; 3], price: f64, nodes: f64, min_samples: f64) -> Race {
        let (mut race, mut rng) =
            (Race::new(PRIOR, 0.5, &[0.0, -0.05, -0.1]), ChaCha8Rng::seed_from_u64(0));
        let Ok(()) = race.run(RaceBudget { price, nodes, min_samples }, 0.., |_: u64, running| {
            let luck = rng.random_range(-0.2..0.2);
            let result = |&at: &usize| chances[at] + luck + rng.random_range(-0.1..0.1);
            Ok::<_, std::convert::Infallible>((
                running.iter().map(result).collect(),
                running.len() as u64,
            ))
        });
        race
    }

    #[test]
    fn rollouts_overrule_the_advantages_and_go_to_the_close_rivals() {
        let race = race([0.35, 0.49, 0.5], 1e-7, f64::INFINITY, 0.0);
        assert_eq!(
            race.standings().iter().map(|standing| standing.arm).collect::<Vec<_>>(),
            [2, 1, 0]
        );
        assert!((race.standings()[0].chance - 0.5).abs() < 0.03);
        assert!((race.standings()[2].chance - 0.4).abs() < 0.08);
        assert!(race.arms[1].samples > 5 * race.arms[0].samples);
    }

    #[test]
    fn dear_rollouts_leave_the_choice_to_the_advantages() {
        let race = race([0.49, 0.5, 0.5], 1.0, f64::INFINITY, 0.0);
        assert_eq!((race.samples(), race.standings()[0].arm), (1, 0));
    }

    #[test]
    fn it_keeps_to_the_least_and_the_most_of_its_budget() {
        assert_eq!(race([0.5; 3], 0.0, 30.0, 0.0).samples(), 10);
        assert_eq!(race([0.5; 3], 1.0, 30.0, 7.0).samples(), 7);
    }

    #[test]
    fn the_expected_excess_is_the_tabled_normal_loss() {
        for (bar, tabled) in [(0.0, 0.3989), (1.0, 0.0833), (2.0, 0.0085), (-1.0, 1.0833)] {
            assert!((expected_excess(bar) - tabled).abs() < 1e-4, "{bar}");
        }
    }
}
