//! `spider bench`.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use spider_gym_env::{
    Action, Batch, Buffers, Compact, Features, Mask, Observation, Settings, Suits,
};
use spider_gym_io::{table, write_json};

const GAMES: usize = 1024;
const MOVE_LIMIT: u16 = 1000;

/// Measure the environment's speed
///
/// It steps 1,024 games with random legal actions and a limit of 1,000 moves. Observations, masks
/// and resets are timed. Choosing the actions is not. Each figure is the median of several passes
/// over all settings, so that a busy moment doesn't sway it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider bench --json")]
pub struct Args {
    /// Passes over all settings
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    passes: u16,
    /// Rounds of 1,000 steps for a setting in each pass
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Speed {
    suits: Suits,
    threads: usize,
    observation: &'static str,
    steps_per_second: f64,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let passes = (0..self.passes).map(|_| self.pass()).collect::<Result<Vec<_>>>()?;
        let typical = |(at, speed): (usize, &Speed)| Speed {
            steps_per_second: median(passes.iter().map(|pass| pass[at].steps_per_second).collect()),
            ..*speed
        };
        let speeds: Vec<_> = passes[0].iter().enumerate().map(typical).collect();

        let mut out = io::stdout().lock();
        if self.json {
            return Ok(write_json(&mut out, &serde_json::json!({ "env": speeds }))?);
        }
        let row = |&Speed { suits, threads, observation, steps_per_second }| {
            let millions = format!("{:.1}", steps_per_second / 1e6);
            [suits.to_string(), observation.to_owned(), threads.to_string(), millions]
        };
        let header = ["suits", "observation", "threads", "million steps/s"];
        Ok(write!(out, "{}", table(header, speeds.iter().map(row), &[1]))?)
    }

    fn pass(&self) -> Result<Vec<Speed>> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut speeds = Vec::new();
        for suits in Suits::ALL {
            for measure in [Self::measure::<Compact>, Self::measure::<Features>] {
                for threads in [1, 2].into_iter().chain(Some(cores).filter(|&all| all > 2)) {
                    speeds.push(measure(self, suits, threads)?);
                }
            }
        }
        Ok(speeds)
    }

    fn measure<O: Observation>(&self, suits: Suits, threads: usize) -> Result<Speed> {
        let mut settings = Settings::default();
        (settings.suits, settings.move_limit) = (suits, MOVE_LIMIT.try_into()?);
        let (mut batch, mut buffers) = (Batch::<O>::new(settings, GAMES, 0), Buffers::new(GAMES));
        batch.set_threads(threads)?;
        batch.observe(&mut buffers)?;
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let rounds = (0..self.rounds).map(|_| time_round(&mut batch, &mut buffers, &mut rng));
        let seconds = median(rounds.collect::<Result<_>>()?);
        let steps_per_second = (GAMES as f64 * f64::from(MOVE_LIMIT) / seconds).round();
        Ok(Speed { suits, threads, observation: O::NAME, steps_per_second })
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// A round is as long as the move limit, so every game is reset in it.
fn time_round<O: Observation>(
    batch: &mut Batch<O>,
    buffers: &mut Buffers<O>,
    rng: &mut ChaCha8Rng,
) -> Result<f64> {
    let (mut actions, mut allowed, mut spent) = ([Action::DEAL; GAMES], Vec::new(), Duration::ZERO);
    for _ in 0..MOVE_LIMIT {
        for (action, mask) in actions.iter_mut().zip(buffers.masks().rows()) {
            allowed.clear();
            allowed.extend(Mask::try_from(mask)?.allowed());
            *action = allowed.choose(rng).copied().unwrap_or(Action::RESIGN);
        }
        let began = Instant::now();
        batch.step(&actions, &mut *buffers)?;
        spent += began.elapsed();
        ensure!(!buffers.infos().iter().any(|info| info.refused), "an allowed action was refused");
    }
    Ok(spent.as_secs_f64())
}
