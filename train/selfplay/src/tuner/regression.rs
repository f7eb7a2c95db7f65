//! Logistic regression, one Newton step at a time.

use serde::{Deserialize, Serialize};
use spider_gym_agents::hand_made::chance;

/// Evidence about the log-odds that some amounts of the weights add up to.
pub struct Sample {
    /// Places of weights, in rising order, and the log-odds that one unit of each adds.
    pub amounts: Vec<(usize, f64)>,
    pub chance: f64,
}

/// Its memory of evidence fades, since the player that the evidence is about keeps changing.
#[derive(Clone, Serialize, Deserialize)]
pub struct Regression {
    pub weights: Vec<f64>,
    /// Where each weight is expected to be, and how firmly: one over its variance.
    prior: Vec<(f64, f64)>,
    slope: Vec<f64>,
    /// The lower triangle of a square matrix, row by row.
    curvature: Vec<f64>,
    /// The share of the evidence that the last step forgot. The prior pulls back by as much.
    faded: f64,
}

impl Regression {
    /// Each weight starts at its first number, and is expected to be within its second of that.
    pub fn new(prior: impl Iterator<Item = (f64, f64)>) -> Self {
        let prior: Vec<_> =
            prior.map(|(mean, spread)| (mean, 1.0 / (spread * spread).max(1e-4))).collect();
        let (weights, size) = (prior.iter().map(|&(mean, _)| mean).collect(), prior.len());
        Self {
            weights,
            prior,
            slope: vec![0.0; size],
            curvature: vec![0.0; size * size],
            faded: 0.0,
        }
    }

    /// A copy with none of the evidence, which can't go on.
    pub fn weights_alone(&self) -> Self {
        Self { weights: self.weights.clone(), ..Self::new(std::iter::empty()) }
    }

    pub fn add(&mut self, sample: &Sample) {
        let amounts = || sample.amounts.iter().copied();
        let expected = chance(amounts().map(|(at, amount)| self.weights[at] * amount).sum());
        // The floor keeps a step from overshooting where the prediction is sure and wrong.
        let bend = (expected * (1.0 - expected)).max(0.02);
        for (count, (at, amount)) in (1..).zip(amounts()) {
            self.slope[at] += (sample.chance - expected) * amount;
            let row = &mut self.curvature[at * self.weights.len()..];
            amounts().take(count).for_each(|(other, more)| row[other] += bend * amount * more);
        }
    }

    /// Moves the weights to where the evidence puts them, and keeps a share `memory` of it.
    pub fn step(&mut self, memory: f64) {
        let size = self.weights.len();
        let (mut matrix, mut slope) = (self.curvature.clone(), self.slope.clone());
        for (at, &(mean, firmness)) in self.prior.iter().enumerate() {
            matrix[at * size + at] += firmness;
            slope[at] += self.faded * firmness * (mean - self.weights[at]);
        }
        let step = solve(&mut matrix, slope);
        self.weights.iter_mut().zip(step).for_each(|(weight, step)| *weight += step);
        self.slope.fill(0.0);
        self.curvature.iter_mut().for_each(|bend| *bend *= memory);
        self.faded = 1.0 - memory;
    }
}

/// Solves a positive definite system by Cholesky's method. A library would choose its order of
/// sums by the processor, and then tuning would not repeat on another.
fn solve(matrix: &mut [f64], mut values: Vec<f64>) -> Vec<f64> {
    let size = values.len();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for at in 0..size {
        let (above, rest) = matrix.split_at_mut(at * size);
        let row = &mut rest[..=at];
        for (column, earlier) in above.chunks(size).enumerate() {
            row[column] = (row[column] - dot(&row[..column], earlier)) / earlier[column];
        }
        row[at] = (row[at] - dot(&row[..at], row)).sqrt();
        values[at] = (values[at] - dot(&row[..at], &values)) / row[at];
    }
    for (at, row) in matrix.chunks(size).enumerate().rev() {
        values[at] /= row[at];
        (0..at).for_each(|column| values[column] -= row[column] * values[at]);
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_weights_behind_the_chances() {
        let mut regression = Regression::new([(0.0, 100.0), (0.0, 100.0), (3.0, 0.0)].into_iter());
        for _ in 0..30 {
            for [a, b, c] in [[1.0, 0.0, 0.1], [1.0, 1.0, 0.0], [0.5, 2.0, -0.2]] {
                let chance = chance(0.7 * a - 1.2 * b + 3.0 * c);
                regression.add(&Sample { amounts: vec![(0, a), (1, b), (2, c)], chance });
            }
            regression.step(0.2);
        }
        for (found, true_weight) in regression.weights.iter().zip([0.7, -1.2, 3.0]) {
            assert!((found - true_weight).abs() < 0.01, "{:?}", regression.weights);
        }
    }
}
