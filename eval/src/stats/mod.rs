//! Intervals and tests, all at 95%.

mod methods;
mod moments;
mod sprt;

pub use methods::{between_methods, probability_of_improvement};
pub use moments::Moments;
pub use sprt::{Finding, Sprt, SprtResult};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The normal quantile for a 95% interval.
pub const Z: f64 = 1.959_963_984_540_054;

/// Wilson's interval for a win rate.
pub fn wilson(wins: u64, games: u64) -> [f64; 2] {
    score_interval(wins as f64, games as f64)
}

fn score_interval(wins: f64, games: f64) -> [f64; 2] {
    let lower = |wins: f64| {
        let spread = Z * (wins * (games - wins) / games + Z * Z / 4.0).sqrt();
        ((wins + Z * Z / 2.0 - spread) / (games + Z * Z)).max(0.0)
    };
    [lower(wins), 1.0 - lower(games - wins)]
}

/// The mean and its interval, from whether each seed won, deal by deal. There must be two of each.
///
/// Seeds and deals are both samples. The interval adds in squares the reach of each: Student's for
/// the seeds' win rates, and Wilson's for the deals, at the number of games that has their variance.
/// Chance that is neither a seed's nor a deal's counts in both, so it errs on the wide side.
pub fn over_seeds_and_deals(wins: &[Vec<bool>]) -> (f64, [f64; 2]) {
    let share = |wins: Vec<bool>| wins.into_iter().map(f64::from).collect::<Moments>().mean();
    let of_seed = |seed: usize| share(wins.iter().map(|deal| deal[seed]).collect());
    let seeds: Vec<_> = (0..wins[0].len()).map(of_seed).collect();
    let deals: Vec<_> = wins.iter().cloned().map(share).collect();
    let mean = seeds.iter().sum::<f64>() / seeds.len() as f64;
    let variance_of_mean = |rates: &[f64]| {
        let squares: f64 = rates.iter().map(|rate| (rate - mean).powi(2)).sum();
        squares / (rates.len() * (rates.len() - 1)) as f64
    };

    let by_seeds = student(seeds.len() - 1) * variance_of_mean(&seeds).sqrt();
    let games = match variance_of_mean(&deals) {
        0.0 => deals.len() as f64,
        variance => (mean * (1.0 - mean) / variance).min((deals.len() * seeds.len()) as f64),
    };
    let [low, high] = score_interval(mean * games, games).map(|end| by_seeds.hypot(end - mean));
    (mean, [(mean - low).max(0.0), (mean + high).min(1.0)])
}

/// What takes the place of `Z` where a variance is estimated with so many degrees of freedom.
fn student(freedom: usize) -> f64 {
    StudentsT::new(0.0, 1.0, freedom as f64).map_or(f64::INFINITY, |t| t.inverse_cdf(0.975))
}

/// Agresti and Min's interval for the difference of two win rates on the same deals.
pub fn paired_interval(only_first: u64, only_second: u64, games: u64) -> [f64; 2] {
    let (first, second, games) =
        (only_first as f64 + 0.5, only_second as f64 + 0.5, games as f64 + 2.0);
    let spread = Z * (first + second - (first - second).powi(2) / games).sqrt();
    [-spread, spread].map(|offset| ((first - second + offset) / games).clamp(-1.0, 1.0))
}

/// McNemar's exact test, two-sided: the chance that a fair coin splits the deals that only one
/// agent won at least this unevenly.
pub fn mcnemar(only_first: u64, only_second: u64) -> f64 {
    let (fewer, total) = (only_first.min(only_second), only_first + only_second);
    let log_factorial = |n: u64| libm::lgamma(n as f64 + 1.0);
    let log_ways = log_factorial(total) - log_factorial(fewer) - log_factorial(total - fewer);
    let mut term = (log_ways - total as f64 * std::f64::consts::LN_2).exp();
    let mut tail = 0.0;
    for heads in (0..=fewer).rev() {
        tail += term;
        term *= heads as f64 / (total - heads + 1) as f64;
    }
    (2.0 * tail).min(1.0)
}

/// The chance that a standard normal value is above `z`.
pub fn normal_tail(z: f64) -> f64 {
    libm::erfc(z / std::f64::consts::SQRT_2) / 2.0
}

/// Holm's adjustment of some p-values from a family of so many tests. The others count as 1.
pub fn holm(p_values: &[f64], family: usize) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut floor) = (p_values.to_vec(), 0.0_f64);
    for (rank, at) in order.into_iter().enumerate() {
        floor = floor.max(p_values[at] * (family - rank) as f64);
        adjusted[at] = floor.min(1.0);
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn assert_near(found: &[f64], expected: &[f64]) {
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(expected) {
            assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
        }
    }

    #[test]
    fn wilson_gives_known_intervals() {
        assert_near(&wilson(81, 263), &[0.2553, 0.3662]);
        assert_near(&wilson(0, 20), &[0.0, 0.1611]);
        assert_near(&wilson(20, 20), &[0.8389, 1.0]);
    }

    #[test]
    fn student_s_bounds_are_the_tabled_ones() {
        for (freedom, tabled) in [(2, 4.303), (5, 2.571), (10, 2.228), (120, 1.980)] {
            assert!((student(freedom) - tabled).abs() < 0.001, "{freedom}");
        }
    }

    #[test]
    fn the_interval_over_seeds_and_deals_holds_the_true_rate() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for (seed_reach, most_width) in [(0.0, 0.2), (0.2, 0.65)] {
            let (mut held, mut width) = (0, 0.0);
            for _ in 0..1000 {
                let skills = [(); 3].map(|()| rng.random_range(-seed_reach..=seed_reach));
                let deal = |_| {
                    let ease = rng.random_range(0.2..0.8);
                    skills.map(|skill| rng.random_bool(ease + skill)).to_vec()
                };
                let (_, [low, high]) =
                    over_seeds_and_deals(&(0..300).map(deal).collect::<Vec<_>>());
                held += usize::from((low..high).contains(&0.5));
                width += (high - low) / 1000.0;
            }
            assert!(held > 910 && width < most_width, "{held}, {width}");
        }
        assert!(over_seeds_and_deals(&vec![vec![true; 2]; 20]).1[0] < 0.85);
    }

    #[test]
    fn the_interval_over_seeds_and_deals_is_the_stated_one() {
        let kinds =
            [([true, true], 60), ([true, false], 12), ([false, true], 10), ([false, false], 18)];
        let (mean, [low, high]) =
            over_seeds_and_deals(&kinds.map(|(wins, deals)| vec![wins.to_vec(); deals]).concat());
        assert_near(&[mean, low, high], &[0.71, 0.5591, 0.8550]);
    }

    #[test]
    fn mcnemar_sums_the_binomial_tail() {
        assert_near(&[mcnemar(0, 5), mcnemar(9, 1)], &[2.0 / 32.0, 22.0 / 1024.0]);
        assert_near(&[mcnemar(0, 0), mcnemar(7, 7)], &[1.0, 1.0]);
        // Two standard deviations, less the correction for continuity.
        assert_near(&[mcnemar(501_000, 499_000)], &[0.0456]);
    }

    #[test]
    fn holm_scales_by_rank_and_keeps_the_order() {
        assert_near(&holm(&[0.04, 0.01, 0.03, 0.9], 4), &[0.09, 0.04, 0.09, 0.9]);
        assert_near(&holm(&[0.01, 0.3], 10), &[0.1, 1.0]);
    }

    #[test]
    fn the_paired_interval_adds_half_a_game_to_each_cell() {
        // (15 ± 1.96 × √(26 − 225 / 102)) / 102
        assert_near(&paired_interval(20, 5, 100), &[0.0533, 0.2408]);
        assert_near(&paired_interval(5, 20, 100), &[-0.2408, -0.0533]);
    }
}
