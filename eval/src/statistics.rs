//! Intervals and tests, all at 95%.

const Z: f64 = 1.959_963_984_540_054;

/// Wilson's interval for a win rate.
pub fn wilson(wins: u64, games: u64) -> [f64; 2] {
    let lower = |wins: u64| {
        let (wins, games) = (wins as f64, games as f64);
        let spread = Z * (wins * (games - wins) / games + Z * Z / 4.0).sqrt();
        ((wins + Z * Z / 2.0 - spread) / (games + Z * Z)).max(0.0)
    };
    [lower(wins), 1.0 - lower(games - wins)]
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

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(found: &[f64], expected: &[f64]) {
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
    fn mcnemar_sums_the_binomial_tail() {
        assert_near(&[mcnemar(0, 5), mcnemar(9, 1)], &[2.0 / 32.0, 22.0 / 1024.0]);
        assert_near(&[mcnemar(0, 0), mcnemar(7, 7)], &[1.0, 1.0]);
        // Two standard deviations, less the correction for continuity.
        assert_near(&[mcnemar(501_000, 499_000)], &[0.0456]);
    }

    #[test]
    fn the_paired_interval_adds_half_a_game_to_each_cell() {
        // (15 ± 1.96 × √(26 − 225 / 102)) / 102
        assert_near(&paired_interval(20, 5, 100), &[0.0533, 0.2408]);
        assert_near(&paired_interval(5, 20, 100), &[-0.2408, -0.0533]);
    }
}
