//! The running counts behind a comparison of two agents on the same deals.

use itertools::Itertools;
use spider_gym_env::{Dealing, Suits};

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
        self.add_wins(games.map(Played::won));
        self.runs.add(f64::from(first.runs) - f64::from(second.runs));
        self.cards_turned.add(f64::from(first.cards_turned) - f64::from(second.cards_turned));
        // A sequential test on picked deals goes by the plain results.
        if let [Some(first), Some(second)] = games.map(|own| own.adjusted().filter(|_| !own.picked))
        {
            self.adjusted.add(first - second);
        }
    }

    fn add_wins(&mut self, [first, second]: [bool; 2]) {
        self.deals[usize::from(first)][usize::from(second)] += 1;
    }

    pub fn judge(&self, sprt: Sprt) -> SprtResult {
        match self.adjusted.count {
            0 => sprt.judge([self.deals[1][0], self.deals[0][1]], self.runs.count),
            _ => sprt.judge_adjusted(&self.adjusted),
        }
    }

    /// Of the agents with these standings. There is none without shared deals.
    pub fn comparison(self, pair: [&Standing; 2], sprt: Option<Sprt>) -> Option<Comparison> {
        let plain =
            self.plain(pair.map(|own| own.agent.clone()), pair[0].suits, pair[0].dealing)?;
        let caution = caution(plain.wins[0].max(plain.wins[1]) as f64 / plain.games as f64);
        let both = pair[0].adjusted.zip(pair[1].adjusted);
        Some(Comparison {
            adjusted: both.map(|both| AdjustedDifference::of(&self.adjusted, caution, both.into())),
            runs: Some(Difference::of(&self.runs, 1.0, MOST_RUNS)),
            cards_turned: Some(Difference::of(&self.cards_turned, 1.0, MOST_CARDS_TURNED)),
            sprt: sprt.map(|sprt| self.judge(sprt)),
            ..plain
        })
    }

    fn plain(self, agents: [String; 2], suits: Suits, dealing: Dealing) -> Option<Comparison> {
        let [[neither, only_second], [only_first, both]] = self.deals;
        let (games, p_value) =
            (neither + only_second + only_first + both, mcnemar(only_first, only_second));
        (games > 0).then(|| Comparison {
            agents,
            suits,
            dealing,
            games,
            wins: [both + only_first, both + only_second],
            only_first,
            only_second,
            difference: (only_first as f64 - only_second as f64) / games as f64,
            interval: paired_interval(only_first, only_second, games),
            p_value,
            p_holm: p_value,
            ..Comparison::default()
        })
    }
}

impl Comparison {
    /// Compares two agents by whether each won each deal. There is none without deals.
    pub fn of_wins(
        agents: [String; 2],
        suits: Suits,
        dealing: Dealing,
        wins: impl IntoIterator<Item = [bool; 2]>,
    ) -> Option<Self> {
        let mut pairing = Pairing::default();
        wins.into_iter().for_each(|deal| pairing.add_wins(deal));
        pairing.plain(agents, suits, dealing)
    }
}

/// Each pair of indices below `count`, the lower first.
pub fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).array_combinations()
}
