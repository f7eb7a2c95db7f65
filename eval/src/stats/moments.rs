//! The mean of a measure that is more than a win or a loss, by Student's t.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::student;

/// Running sums, enough for a mean and its interval.
///
/// A small sample often lacks the rare large values, and so looks surer than it is. Each method that
/// takes a `caution` counts one more value, which lies that far from the mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    pub count: u64,
    sum: f64,
    squares: f64,
}

impl Moments {
    pub fn add(&mut self, value: f64) {
        self.count += 1;
        self.sum += value;
        self.squares += value * value;
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.count.max(1) as f64
    }

    pub fn variance(&self, caution: f64) -> f64 {
        let scatter = (self.squares - self.sum * self.mean()).max(0.0);
        (scatter + caution * caution) / self.count as f64
    }

    pub fn interval(&self, caution: f64) -> [f64; 2] {
        let reach = student(self.count as usize) * self.standard_error(caution);
        [self.mean() - reach, self.mean() + reach]
    }

    /// Two-sided, against a true mean of 0.
    pub fn p_value(&self, caution: f64) -> f64 {
        let t = self.mean().abs() / self.standard_error(caution);
        StudentsT::new(0.0, 1.0, self.count as f64).map_or(1.0, |student| 2.0 * student.sf(t))
    }

    fn standard_error(&self, caution: f64) -> f64 {
        (self.variance(caution) / self.count as f64).sqrt()
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.add(value));
        moments
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_and_the_test_are_student_s_with_one_more_value() {
        let moments: Moments = [1.0, 2.0, 3.0, 4.0, 5.0].into_iter().collect();
        // The variance is (10 + 25) / 5, and t is 2.571 with five degrees of freedom.
        let [low, high] = moments.interval(5.0);
        assert!((low + 0.0416).abs() < 1e-3 && (high - 6.0416).abs() < 1e-3, "{low} {high}");
        assert!((moments.p_value(5.0) - 0.0522).abs() < 1e-3);
    }

    #[test]
    fn values_that_all_agree_are_not_certain() {
        let [low, high] = Moments::from_iter([0.0]).interval(0.1);
        assert!(low < -1.0 && high.is_finite());
        assert_eq!(Moments::from_iter([0.0; 9]).p_value(0.1), 1.0);
    }
}
