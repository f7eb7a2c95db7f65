//! A sequential test that stops a comparison as soon as it is settled.

use std::str::FromStr;

use serde::Serialize;

use super::Moments;
use crate::InputError;

/// The chance of calling either of two equal agents the better, for each of them.
const FALSE_ALARM: f64 = 0.025;
/// The chance of missing a difference as large as the margin.
const MISS: f64 = 0.05;
/// One deal of this size is added to the variance, so that a few that agree settle nothing.
const CAUTION: f64 = 0.7;

/// Two of Wald's sequential probability ratio tests, one for each agent being the better, on the
/// deals that both have played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprt {
    margin: f64,
    /// How many tests share the chances of error.
    tests: f64,
}

/// What a sequential test has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finding {
    /// The first agent wins more.
    FirstBetter,
    /// The second agent wins more.
    SecondBetter,
    /// Neither wins more by as much as the margin.
    WithinMargin,
    /// The deals ran out first.
    Unsettled,
}

/// Where a sequential test ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SprtResult {
    /// The smallest difference of win rates that it was to find.
    pub margin: f64,
    /// What it found.
    pub finding: Finding,
    /// For each agent, the log-likelihood ratio of its leading by the margin to a tie.
    pub llr: [f64; 2],
}

impl Sprt {
    /// The margin of a test that names none, in percentage points.
    pub const USUAL_MARGIN: &str = "2";

    /// The test for one of several modes, by Bonferroni's correction.
    pub(crate) fn one_of(self, tests: usize) -> Self {
        Self { tests: tests.max(1) as f64, ..self }
    }

    pub(crate) fn judge(self, [first, second]: [u64; 2], games: u64) -> SprtResult {
        let ratio = |ahead: u64, behind: u64| {
            let fit = |lead| log_likelihood(lead, [ahead, behind, games - ahead - behind]);
            fit(self.margin) - fit(0.0)
        };
        self.finding([ratio(first, second), ratio(second, first)])
    }

    /// The same on the deals' luck-adjusted differences, which it takes to be normal.
    pub(crate) fn judge_adjusted(self, differences: &Moments) -> SprtResult {
        let weight = differences.count as f64 / differences.variance(CAUTION);
        let ratio = |lead: f64| weight * self.margin * (lead - self.margin / 2.0);
        self.finding([differences.mean(), -differences.mean()].map(ratio))
    }

    fn finding(self, llr: [f64; 2]) -> SprtResult {
        let (miss, false_alarm) = (MISS / self.tests, FALSE_ALARM / self.tests);
        let (accept, reject) =
            (libm::log((1.0 - miss) / false_alarm), libm::log(miss / (1.0 - false_alarm)));
        let finding = match llr {
            [first, _] if first >= accept => Finding::FirstBetter,
            [_, second] if second >= accept => Finding::SecondBetter,
            [first, second] if first.max(second) <= reject => Finding::WithinMargin,
            _ => Finding::Unsettled,
        };
        SprtResult { margin: self.margin, finding, llr }
    }
}

/// Makes the test for a margin in percentage points: `"2".parse()`.
impl FromStr for Sprt {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        match text.trim().trim_end_matches('%').parse::<f64>() {
            Ok(points @ 0.01..=50.0) => Ok(Self { margin: points / 100.0, tests: 1.0 }),
            _ => Err(InputError::new("expected a margin from 0.01 to 50 percentage points")),
        }
    }
}

impl SprtResult {
    pub(crate) fn describe(&self, [first, second]: [&str; 2]) -> String {
        let points = (self.margin * 1e6).round() / 1e4;
        match self.finding {
            Finding::FirstBetter => format!("{first} wins more than {second}"),
            Finding::SecondBetter => format!("{second} wins more than {first}"),
            Finding::WithinMargin => format!("they differ by less than {points} points"),
            Finding::Unsettled => "not settled: it needs more deals".to_owned(),
        }
    }
}

/// Of the deals that only one agent won, only the other, and both or neither, at the likeliest
/// rates that give the one this lead.
fn log_likelihood(lead: f64, counts: [u64; 3]) -> f64 {
    let [ahead, behind, tied] = counts.map(|count| count as f64);
    let games = ahead + behind + tied;
    // Setting the slope to zero gives a quadratic in the rate of deals that only the other wins.
    let linear = (2.0 * games - ahead + behind) * lead - ahead - behind;
    let root = (linear * linear + 8.0 * games * behind * lead * (1.0 - lead)).sqrt();
    let rate = (root - linear) / (4.0 * games);
    let terms = [(ahead, rate + lead), (behind, rate), (tied, 1.0 - 2.0 * rate - lead)];
    let seen = terms.into_iter().filter(|&(count, _)| count > 0.0);
    seen.map(|(count, rate)| count * libm::log(rate)).sum()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn with_margin(points: &str) -> Sprt {
        points.parse().unwrap()
    }

    /// How often 4,000 tests with a margin of ten points end in `wanted`.
    fn share(modes: usize, wanted: Finding, only_first: f64, only_second: f64) -> f64 {
        let (sprt, mut rng) = (with_margin("10").one_of(modes), ChaCha8Rng::seed_from_u64(0));
        let mut run = || {
            let mut only = [0, 0];
            let mut findings = (1..).map(|games| {
                let draw: f64 = rng.random();
                only[0] += u64::from(draw < only_first);
                only[1] += u64::from(draw >= 1.0 - only_second);
                sprt.judge(only, games).finding
            });
            findings.find(|&finding| finding != Finding::Unsettled).unwrap()
        };
        (0..4000).filter(|_| run() == wanted).count() as f64 / 4000.0
    }

    #[test]
    fn it_errs_about_as_often_as_it_says() {
        assert!((0.93..0.98).contains(&share(1, Finding::WithinMargin, 0.15, 0.15)));
        assert!((0.93..0.98).contains(&share(1, Finding::FirstBetter, 0.2, 0.1)));
        assert!((0.93..0.98).contains(&share(1, Finding::SecondBetter, 0.1, 0.2)));
    }

    #[test]
    fn equal_agents_get_a_finding_in_one_run_of_twenty_over_all_modes() {
        let in_one_mode = 1.0 - share(3, Finding::WithinMargin, 0.15, 0.15);
        assert!((0.02..0.06).contains(&(3.0 * in_one_mode)), "{in_one_mode}");
    }

    #[test]
    fn on_adjusted_results_it_errs_no_more_often_and_ends_sooner() {
        let (sprt, mut rng) = (with_margin("5"), ChaCha8Rng::seed_from_u64(0));
        for (lead, wanted) in [(0.0, Finding::WithinMargin), (-0.05, Finding::SecondBetter)] {
            let (mut right, mut games) = (0, 0);
            for _ in 0..2000 {
                let (mut differences, mut finding) = (Moments::default(), Finding::Unsettled);
                while finding == Finding::Unsettled {
                    let reach = if rng.random_bool(0.15) { 0.8 } else { 0.25 };
                    differences.add(lead + rng.random_range(-reach..reach));
                    finding = sprt.judge_adjusted(&differences).finding;
                }
                (right, games) = (right + u32::from(finding == wanted), games + differences.count);
            }
            // Wins and losses alone take about 900 deals.
            assert!((1880..1990).contains(&right) && games < 2000 * 250, "{right}, {games}");
        }
    }

    #[test]
    fn its_ratios_are_those_that_a_search_over_all_rates_finds() {
        let result = with_margin("10%").judge([30, 10], 100);
        assert!((result.llr[0] - 3.873).abs() < 1e-3 && (result.llr[1] + 6.014).abs() < 1e-3);
        let tied = with_margin("2.5").one_of(3).judge([0, 0], 162);
        assert_eq!(tied.describe(["a", "b"]), "they differ by less than 2.5 points");
        assert_eq!(with_margin("2.5").one_of(3).judge([0, 0], 161).finding, Finding::Unsettled);
    }

    #[test]
    fn agents_that_always_agree_or_never_do_are_settled() {
        let sprt = with_margin("2");
        // 0.98^147 is just above 0.05 / 0.975.
        assert_eq!(sprt.judge([0, 0], 147).finding, Finding::Unsettled);
        assert_eq!(sprt.judge([0, 0], 148).finding, Finding::WithinMargin);
        assert_eq!(sprt.judge([0, 200], 200).finding, Finding::SecondBetter);
    }
}
