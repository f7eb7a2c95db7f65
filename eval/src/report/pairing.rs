//! The running counts behind a comparison of two agents on the same deals.

use itertools::Itertools;

use super::adjusted::caution;
use super::{AdjustedDifference, Comparison, Difference, Standing};
use crate::Played;
use crate::stats::{Moments, Sprt, SprtResult, mcnemar, paired_interval};

const MOST_RUNS: f64 = 8.0;
const MOST_CARDS_TURNED: f64 = 50.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Pairing {
    /// The deals, by whether the first won and then by whether the second did.
    deals: [[u64; 2]; 2],
    /// These are of the first's measure less the second's.
    runs: Moments,
    cards_turned: Moments,
    adjusted: Moments,
}

impl Pairing {
    /// Adds each agent's game on one deal.
    pub fn add(&mut self, games @ [first, second]: [&Played; 2]) {
        self.deals[usize::from(first.won())][usize::from(second.won())] += 1;
        self.runs.add(f64::from(first.runs) - f64::from(second.runs));
        self.cards_turned.add(f64::from(first.cards_turned) - f64::from(second.cards_turned));
        // A sequential test on picked deals goes by the plain results.
        if let [Some(first), Some(second)] = games.map(|own| own.adjusted().filter(|_| !own.picked))
        {
            self.adjusted.add(first - second);
        }
    }

    pub fn judge(&self, sprt: Sprt) -> SprtResult {
        match self.adjusted.count {
            0 => sprt.judge([self.deals[1][0], self.deals[0][1]], self.runs.count),
            _ => sprt.judge_adjusted(&self.adjusted),
        }
    }

    /// Of the agents with these standings. There is none without shared deals.
    pub fn comparison(self, pair: [&Standing; 2], sprt: Option<Sprt>) -> Option<Comparison> {
        let [[neither, only_second], [only_first, both]] = self.deals;
        let games = Some(neither + only_second + only_first + both).filter(|&games| games > 0)?;
        let caution = caution((both + only_first.max(only_second)) as f64 / games as f64);
        let adjusted = |own: (_, _)| AdjustedDifference::of(&self.adjusted, caution, own.into());
        Some(Comparison {
            agents: pair.map(|own| own.agent.clone()),
            suits: pair[0].suits,
            dealing: pair[0].dealing,
            layout: pair[0].layout,
            games,
            wins: [both + only_first, both + only_second],
            only_first,
            only_second,
            difference: (only_first as f64 - only_second as f64) / games as f64,
            interval: paired_interval(only_first, only_second, games),
            p_value: mcnemar(only_first, only_second),
            // The report fills it in, since it depends on all the comparisons.
            p_holm: 1.0,
            adjusted: pair[0].adjusted.zip(pair[1].adjusted).map(adjusted),
            runs: Difference::of(&self.runs, 1.0, MOST_RUNS),
            cards_turned: Difference::of(&self.cards_turned, 1.0, MOST_CARDS_TURNED),
            sprt: sprt.map(|sprt| self.judge(sprt)),
        })
    }
}

/// Each pair of indices below `count`, the lower first.
pub fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).array_combinations()
}
