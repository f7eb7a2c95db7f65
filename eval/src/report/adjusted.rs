//! Luck-adjusted figures, and the test for luck that is beyond chance.

use serde::Serialize;

use crate::analysis::GradesMet;
use crate::stats::{Moments, normal_tail};
use crate::{Luck, Played};

/// Honest play on random deals fails the test of luck this often, in each direction.
const BEYOND_CHANCE: f64 = 0.001;
/// With fewer deals than this, even one agent's leading on all of them happens over one time in twenty.
const FEWEST_DEALS: u64 = 6;

/// See [`Moments`]. Now and then the judge is far out, or a player throws a game away, and a few
/// dozen games may hold no such case. Where nearly all are won, it would lie far from the rest.
pub fn caution(win_rate: f64) -> f64 {
    (win_rate * win_rate).max(0.3)
}

/// Cuts an interval down to what can be true, but keeps its estimate inside.
fn within([low, high]: [f64; 2], estimate: f64, [least, most]: [f64; 2]) -> [f64; 2] {
    [low.max(least.min(estimate)), high.min(most.max(estimate))]
}

/// A win rate with the luck of the cards taken out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Adjusted {
    /// The plain win rate less `luck`. It is unbiased, so near 0 or 1 it may stray past them.
    pub win_rate: Option<f64>,
    /// Student's 95% interval for it.
    pub interval: Option<[f64; 2]>,
    /// The variance of a plain result over that of an adjusted one: how many games each is worth.
    pub variance_ratio: Option<f64>,
    /// Why the method doesn't hold for these games, in which case the three above are missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    /// The mean luck of a game.
    pub luck: f64,
    /// The chance that an honest player on random deals has at least so much luck.
    pub luck_p_value: f64,
    /// Whether that chance is below 0.001.
    pub too_lucky: bool,
    /// Whether the chance of so little luck is.
    pub too_unlucky: bool,
}

/// The same for one agent's win rate less another's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AdjustedDifference {
    /// See [`Difference`] for this and the next two.
    pub difference: Option<f64>,
    /// Its interval.
    pub interval: Option<[f64; 2]>,
    /// Its p-value.
    pub p_value: Option<f64>,
    /// Why the method doesn't hold for one of the agents, in which case the rest is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
}

impl AdjustedDifference {
    pub(super) fn of(differences: &Moments, caution: f64, [first, second]: [Adjusted; 2]) -> Self {
        let reason = first.reason.or(second.reason);
        let found = reason.is_none().then(|| Difference::of(differences, caution, 1.0));
        let (difference, interval) = found.map(|found| (found.difference, found.interval)).unzip();
        Self { difference, interval, p_value: found.map(|found| found.p_value), reason }
    }

    pub(super) fn found(self) -> Option<Difference> {
        let (difference, interval, p_value) = (self.difference?, self.interval?, self.p_value?);
        Some(Difference { difference, interval, p_value })
    }
}

impl Adjusted {
    /// For one player's games. There is none unless there are some, and each has its luck.
    pub fn of(games: &[Played]) -> Option<Self> {
        let mut tally = LuckTally::default();
        games.iter().for_each(|game| tally.add(game));
        let (count, wins) = (games.len(), games.iter().filter(|game| game.won()).count());
        tally.figures(count as u64, wins as f64 / count as f64).filter(|_| count > 0)
    }
}

/// The mean of one agent's measure less another's, on the deals that both played.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The first's mean less the second's.
    pub difference: f64,
    /// Student's 95% interval for it.
    pub interval: [f64; 2],
    /// From the paired t-test, two-sided.
    pub p_value: f64,
}

impl Difference {
    /// For a measure whose true difference can't be more than `most`. A few deals that happen to agree
    /// fool the t-test, so it is never allowed to be surer than a toss of a coin for each deal could be.
    pub(crate) fn of(differences: &Moments, caution: f64, most: f64) -> Self {
        let (difference, deals) = (differences.mean(), differences.count);
        let interval = match deals {
            ..FEWEST_DEALS => [f64::NEG_INFINITY, f64::INFINITY],
            _ => differences.interval(caution),
        };
        let p_value = differences.p_value(caution).max(libm::exp2(1.0 - deals as f64)).min(1.0);
        Self { difference, interval: within(interval, difference, [-most, most]), p_value }
    }
}

#[derive(Clone, Debug, Default)]
pub struct LuckTally {
    adjusted: Moments,
    luck: Luck,
    saw_hidden_cards: bool,
    picked: bool,
    grades: GradesMet,
}

impl LuckTally {
    pub fn add(&mut self, game: &Played) {
        if let Some((adjusted, luck)) = game.adjusted().zip(game.luck) {
            self.adjusted.add(adjusted);
            self.luck = self.luck + luck;
            self.saw_hidden_cards |= game.saw_hidden_cards;
            self.picked |= game.picked;
            self.grades.add(game);
        }
    }

    /// There are none unless each of the `games` had its luck.
    pub fn figures(&self, games: u64, win_rate: f64) -> Option<Adjusted> {
        // The games' own scatter would not do: a run of honest wins is always lucky, and alike.
        let z = if self.luck.variance > 0.0 {
            self.luck.total / self.luck.variance.sqrt()
        } else {
            0.0
        };
        let [too_lucky, too_unlucky] = [z, -z].map(|z| normal_tail(z) < BEYOND_CHANCE);
        let reasons = [
            (self.saw_hidden_cards, "the player saw hidden cards, as an undo shows them"),
            (
                self.picked || self.grades.chance() < BEYOND_CHANCE / 10.0,
                "the deals were picked by their grade, and so for their hidden cards",
            ),
            (
                too_lucky,
                "the player is too lucky: it knew hidden cards, or the deals or games were picked",
            ),
            (too_unlucky, "the player is too unlucky for deals and games that nobody picked"),
        ];
        let reason = reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason));
        let (sound, caution) =
            (Some(&self.adjusted).filter(|_| reason.is_none()), caution(win_rate));
        (self.adjusted.count == games).then(|| Adjusted {
            win_rate: sound.map(Moments::mean),
            interval: sound.map(|own| within(own.interval(caution), own.mean(), [0.0, 1.0])),
            variance_ratio: sound.map(|own| win_rate * (1.0 - win_rate) / own.variance(caution)),
            reason,
            luck: self.luck.total / games as f64,
            luck_p_value: normal_tail(z),
            too_lucky,
            too_unlucky,
        })
    }
}
