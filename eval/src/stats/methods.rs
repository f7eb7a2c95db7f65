//! One method against another, each with several training seeds.
//!
//! `wins` has a row for each deal, which says whether each seed won. The first method's seeds come
//! first, and there are `first` of them. There must be two deals, and two seeds of each.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Moments;

/// The difference of their mean win rates, and its interval.
///
/// It adds in squares the reach of two samples: Welch's for the seeds' win rates, and Student's for
/// the deals' paired differences. Chance that is neither a seed's nor a deal's counts in both, so it
/// errs on the wide side. A bootstrap of three seeds would be far too narrow.
pub fn between_methods(wins: &[Vec<bool>], first: usize) -> (f64, [f64; 2]) {
    let share = |won: &[bool]| won.iter().filter(|&&won| won).count() as f64 / won.len() as f64;
    let deals: Moments =
        wins.iter().map(|row| share(&row[..first]) - share(&row[first..])).collect();
    let (difference, by_deals) = (deals.mean(), deals.interval(1.0)[1] - deals.mean());

    let rates = win_rates(wins);
    // The variance of each method's mean, and its degrees of freedom.
    let parts = [&rates[..first], &rates[first..]].map(|rates| {
        let freedom = rates.len() as f64 - 1.0;
        (rates.iter().copied().collect::<Moments>().variance(0.0) / freedom, freedom)
    });
    let variance = parts[0].0 + parts[1].0;
    let freedom = variance.powi(2) / parts.iter().map(|(own, of)| own * own / of).sum::<f64>();
    // Seeds that all agree have no variance, and so no degrees of freedom.
    let student = StudentsT::new(0.0, 1.0, freedom);
    let by_seeds = student.map_or(0.0, |t| t.inverse_cdf(0.975) * variance.sqrt());

    let reach = by_seeds.hypot(by_deals);
    (difference, [-reach, reach].map(|offset| (difference + offset).clamp(-1.0, 1.0)))
}

/// The share of pairs of seeds in which the first method's wins more, where a tie counts half. It is
/// Mann and Whitney's statistic, as in Agarwal and others' rliable.
pub fn probability_of_improvement(wins: &[Vec<bool>], first: usize) -> f64 {
    let rates = win_rates(wins);
    let (ours, theirs) = rates.split_at(first);
    let points = |own: f64| {
        theirs.iter().map(move |&other| f64::from(own > other) + f64::from(own >= other))
    };
    ours.iter().copied().flat_map(points).collect::<Moments>().mean() / 2.0
}

fn win_rates(wins: &[Vec<bool>]) -> Vec<f64> {
    let rate = |seed: usize| wins.iter().filter(|row| row[seed]).count() as f64 / wins.len() as f64;
    (0..wins[0].len()).map(rate).collect()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Each seed wins the first so many of 100 deals.
    fn table(counts: &[usize]) -> Vec<Vec<bool>> {
        (0..100).map(|deal| counts.iter().map(|&count| deal < count).collect()).collect()
    }

    #[test]
    fn the_figures_are_the_stated_ones() {
        let wins = table(&[60, 50, 70, 40, 50, 30]);
        let (difference, [low, high]) = between_methods(&wins, 3);
        // The seeds reach 2.776 × √(2 × 0.01 / 3), and the deals 1.984 × √((7.111 + 1) / 100 / 100).
        let reach = 0.2267_f64.hypot(0.0565);
        for (found, expected) in [(difference, 0.2), (low, 0.2 - reach), (high, 0.2 + reach)] {
            assert!((found - expected).abs() < 1e-3, "{found} is not {expected}");
        }
        assert!((probability_of_improvement(&wins, 3) - 8.5 / 9.0).abs() < 1e-12);
    }

    #[test]
    fn seeds_that_all_agree_are_not_certain() {
        let (difference, [low, high]) = between_methods(&table(&[100; 4]), 2);
        assert!(difference == 0.0 && low < -0.01 && (0.01..0.05).contains(&high));
        assert_eq!(probability_of_improvement(&table(&[100; 4]), 2), 0.5);
    }

    #[test]
    fn the_interval_holds_the_true_difference() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for (seed_reach, most_width) in [(0.0, 0.2), (0.1, 0.35)] {
            let (mut held, mut width) = (0, 0.0);
            for _ in 0..500 {
                let skills = [0.05, 0.05, 0.05, 0.0, 0.0, 0.0]
                    .map(|edge| edge + rng.random_range(-seed_reach..=seed_reach));
                let deal = |_| {
                    let ease = rng.random_range(0.2..0.8);
                    skills.map(|skill| rng.random_bool(ease + skill)).to_vec()
                };
                let (_, [low, high]) = between_methods(&Vec::from_iter((0..300).map(deal)), 3);
                held += usize::from((low..high).contains(&0.05));
                width += (high - low) / 500.0;
            }
            assert!(held > 465 && width < most_width, "{held}, {width}");
        }
    }
}
