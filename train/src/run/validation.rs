//! Evaluation on deals that are neither trained on nor reported.

use std::convert::Infallible;
use std::fmt;
use std::sync::atomic::Ordering;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use spider_gym_agents::Bot;
use spider_gym_env::DealId;
use spider_gym_eval::{DealSet, Evaluation, Report, Standing};

use crate::config::Config;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Score {
    pub games: u64,
    pub win_rate: f64,
    pub interval: [f64; 2],
    pub mean_runs: f64,
    pub mean_moves: f64,
}

/// Plays the first validation deals in the run's own mode and layout, and under its move limit. `is_enough`
/// is told how many deals every bot has played, and may end it early.
pub fn play(
    bots: Vec<Bot>,
    deals: u64,
    config: &Config,
    mut is_enough: impl FnMut(u64) -> bool,
) -> Result<Report> {
    let (first, count, mut games) = (DealId::VALIDATION.start, bots.len() as u64, 0);
    let set: DealSet = format!("{first}-{}", first + deals - 1).parse()?;
    let mut evaluation = Evaluation::new(bots, set.with_layout(config.env.layout));
    evaluation.suits = vec![config.env.suits];
    evaluation.dealing = config.env.dealing;
    evaluation.move_limit = config.env.move_limit.get().into();
    evaluation.threads = rayon::current_num_threads().try_into()?;
    let Ok(report) = evaluation.run(|_| {
        games += 1;
        evaluation.stop.fetch_or(is_enough(games / count), Ordering::Relaxed);
        Ok::<_, Infallible>(())
    });
    let forfeit = report.results.iter().find_map(|standing| standing.first_forfeit.as_ref());
    if let Some(cause) = forfeit.or(report.failure.as_ref()) {
        bail!("a validation game could not be played: {cause}");
    }
    Ok(report)
}

impl From<&Standing> for Score {
    fn from(&Standing { games, win_rate, interval, mean_runs, mean_moves, .. }: &Standing) -> Self {
        Self { games, win_rate, interval, mean_runs, mean_moves }
    }
}

impl Score {
    /// A tie goes to this one, which has trained for longer.
    pub fn beats(self, older: Option<Self>) -> bool {
        older.is_none_or(|older| {
            (self.win_rate, self.mean_runs) >= (older.win_rate, older.mean_runs)
        })
    }

    pub fn scalars(self) -> [(&'static str, f64); 5] {
        [
            ("validation/win_rate", self.win_rate),
            ("validation/low", self.interval[0]),
            ("validation/high", self.interval[1]),
            ("validation/runs", self.mean_runs),
            ("validation/moves", self.mean_moves),
        ]
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [rate, low, high] =
            [self.win_rate, self.interval[0], self.interval[1]].map(|x| 100.0 * x);
        let Self { games, mean_runs, .. } = self;
        write!(f, "{rate:.1}% of {games} won ({low:.1} to {high:.1}), {mean_runs:.2} runs a game")
    }
}
