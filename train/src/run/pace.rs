//! Fits the schedule to the clock, and keeps what it chose, so that steps alone can repeat the run.

use serde::{Deserialize, Serialize};

use crate::config::Config;

/// A run may miss its time by this share of it, before its pace changes.
const SLACK: f64 = 0.03;

/// How far the schedule has come at each step: straight lines from the start, through the bends, to
/// the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    /// Each is a step, and the progress there.
    pub bends: Vec<(u64, f64)>,
    pub end: u64,
}

impl Default for Pace {
    fn default() -> Self {
        Self { bends: Vec::new(), end: u64::MAX }
    }
}

impl Pace {
    /// From 0 to 1.
    pub fn progress(&self, steps: u64) -> f64 {
        let passed = self.bends.partition_point(|&(bend, _)| bend <= steps);
        let (start, from) = self.bends[..passed].last().copied().unwrap_or((0, 0.0));
        match self.bends.get(passed).copied().unwrap_or((self.end, 1.0)) {
            (end, _) if steps >= end => 1.0,
            (end, to) => from + (to - from) * (steps - start) as f64 / (end - start) as f64,
        }
    }

    /// Opens the end again, if the config's limits go past it. A learning rate that has already
    /// fallen goes back up to where a run of the new length would have it, but no stage comes again.
    pub fn extend(&mut self, config: &Config, steps: u64, seconds: f64) -> bool {
        let by_steps = config.steps.map_or(0.0, |limit| steps as f64 / limit as f64);
        let used = by_steps.max(seconds / config.seconds());
        let is_longer =
            used < 1.0 && config.steps.map_or(steps >= self.end, |limit| limit > self.end);
        if is_longer {
            self.bends.push((steps.min(self.end), self.progress(steps)));
            if steps >= self.end {
                let stages = config.stages.iter().map(|stage| stage.share.0).sum::<f64>();
                self.bends.extend([(steps, 1.0), (steps, used.max(stages).min(1.0))]);
            }
            self.end = u64::MAX;
        }
        is_longer
    }

    /// Moves the end to where the config's limits will be reached. While the schedule would have
    /// asked for nothing else so far, that leaves no trace. Later it takes a bend.
    pub fn follow(&mut self, config: &Config, steps: u64, seconds: f64, steps_a_second: f64) {
        let (limit, last_step) = (config.seconds(), config.steps.unwrap_or(u64::MAX));
        let in_time = steps.saturating_add(((limit - seconds) * steps_a_second) as u64);
        let moved = Self { end: in_time.min(last_step).max(steps), ..self.clone() };
        let asked = |progress| (config.stage_number(progress), Config::fall(progress));
        let since_bend = asked(self.bends.last().map_or(0.0, |&(_, progress)| progress));
        let miss = moved.end.abs_diff(self.end) as f64 / steps_a_second;
        if [&*self, &moved].iter().all(|pace| asked(pace.progress(steps)) == since_bend) {
            self.end = moved.end;
        } else if steps < self.end && (miss > SLACK * limit || moved.end == last_step && miss > 0.0)
        {
            self.bends.push((steps, self.progress(steps)));
            self.end = moved.end;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs for a minute in updates of 1,000 steps, and gives its pace and the seconds that it took.
    fn run(stages: &str, speed: impl Fn(f64, usize) -> f64) -> (Pace, f64) {
        let config: Config = toml::from_str(&format!("minutes = 1\nstages = [{stages}]")).unwrap();
        let asked = |progress| (config.stage_number(progress), Config::fall(progress) as f32);
        let (mut pace, mut seconds, mut past) = (Pace::default(), 0.0, Vec::new());
        while 1000 * (past.len() as u64) < pace.end {
            let (stage, fall) = asked(pace.progress(1000 * past.len() as u64));
            past.push((stage, fall));
            let speed = speed(seconds, stage);
            seconds += 1000.0 / speed;
            pace.follow(&config, 1000 * past.len() as u64, seconds, speed);
        }
        let again = (0..past.len() as u64).map(|update| asked(pace.progress(1000 * update)));
        assert_eq!(again.collect::<Vec<_>>(), past);
        assert!((0..=config.stages.len()).all(|stage| past.iter().any(|asked| asked.0 == stage)));
        assert!(past[past.len() - 1].1 > 0.9);
        (pace, seconds)
    }

    #[test]
    fn at_a_steady_speed_the_steps_alone_give_the_schedule() {
        let (pace, seconds) = run("", |seconds, _| if seconds < 5.0 { 900.0 } else { 5000.0 });
        assert!(pace.bends.is_empty() && (seconds - 60.0).abs() < 0.5, "{pace:?}, {seconds}");
    }

    #[test]
    fn the_whole_schedule_fits_however_the_speed_changes() {
        let stages = "{ share = 0.04 }, { share = 0.08 }, { share = 0.6 }";
        let speeds: [fn(f64, usize) -> f64; 4] = [
            |_, stage| [700.0, 1500.0, 9000.0, 4000.0][stage],
            |seconds, _| if seconds < 40.0 { 9000.0 } else { 1500.0 },
            |seconds, _| if seconds < 40.0 { 1500.0 } else { 9000.0 },
            |seconds, _| 5000.0 + 3000.0 * seconds.sin(),
        ];
        for speed in speeds {
            let (pace, seconds) = run(stages, speed);
            assert!(!pace.bends.is_empty() && (seconds - 60.0).abs() < 3.0, "{pace:?}, {seconds}");
        }
    }
}
