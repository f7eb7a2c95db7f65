//! The running counts behind a comparison of two agents on the same deals.

use spider_gym_env::{Dealing, Suits};

use super::adjusted::caution;
use super::{AdjustedDifference, Comparison, Difference, Standing};
use crate::Played;
use crate::stats::{Moments, Sprt, SprtResult, mcnemar, paired_interval};

const MOST_RUNS: f64 = 8.0;
const MOST_CARDS_TURNED: f64 = 50.0;

/// What is compared of a game.
#[derive(Clone, Copy, Debug)]
pub struct Measures {
    pub won: bool,
    runs: u8,
    cards_turned: u8,
    adjusted: Option<f64>,
}

impl From<&Played> for Measures {
    fn from(game: &Played) -> Self {
        let (runs, cards_turned) = (game.runs as u8, game.cards_turned as u8);
        // A sequential test on picked deals then goes by the plain results.
        let adjusted = game.adjusted().filter(|_| !game.picked);
        Self { won: game.won(), runs, cards_turned, adjusted }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Pairing {
    games: u64,
    both: u64,
    only_first: u64,
    only_second: u64,
    /// These are of the first's measure less the second's.
    runs: Moments,
    cards_turned: Moments,
    adjusted: Moments,
}

impl Pairing {
    /// Adds each agent's game on one deal.
    pub fn add(&mut self, [first, second]: [Measures; 2]) {
        self.add_wins([first.won, second.won]);
        self.runs.add(f64::from(first.runs) - f64::from(second.runs));
        self.cards_turned.add(f64::from(first.cards_turned) - f64::from(second.cards_turned));
        if let Some((first, second)) = first.adjusted.zip(second.adjusted) {
            self.adjusted.add(first - second);
        }
    }

    fn add_wins(&mut self, [first, second]: [bool; 2]) {
        self.games += 1;
        self.both += u64::from(first && second);
        self.only_first += u64::from(first && !second);
        self.only_second += u64::from(second && !first);
    }

    pub fn judge(&self, sprt: Sprt) -> SprtResult {
        match self.adjusted.count {
            0 => sprt.judge([self.only_first, self.only_second], self.games),
            _ => sprt.judge_adjusted(&self.adjusted),
        }
    }

    /// Of the agents with these standings. There is none without shared deals.
    pub fn comparison(self, pair @ [first, second]: [&Standing; 2]) -> Option<Comparison> {
        let plain = self.plain(pair.map(|own| own.agent.clone()), first.suits, first.dealing)?;
        let best = plain.wins[0].max(plain.wins[1]) as f64 / plain.games as f64;
        let adjusted = first.adjusted.zip(second.adjusted);
        let adjusted =
            adjusted.map(|both| AdjustedDifference::of(&self.adjusted, caution(best), both.into()));
        Some(Comparison { adjusted, ..plain })
    }

    fn plain(self, agents: [String; 2], suits: Suits, dealing: Dealing) -> Option<Comparison> {
        let Self { games, both, only_first, only_second, .. } = self;
        let of_all = |moments: Moments, most| {
            (moments.count == games).then(|| Difference::of(&moments, 1.0, most))
        };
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
            p_value: mcnemar(only_first, only_second),
            p_holm: 1.0,
            adjusted: None,
            runs: of_all(self.runs, MOST_RUNS),
            cards_turned: of_all(self.cards_turned, MOST_CARDS_TURNED),
            sprt: None,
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
        let pair = pairing.plain(agents, suits, dealing)?;
        Some(Self { p_holm: pair.p_value, ..pair })
    }
}

/// Each pair of indices below `count`, the lower first.
pub fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(move |first| (first + 1..count).map(move |second| [first, second]))
}
