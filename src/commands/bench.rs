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
use spider_gym_eval::cli::{write_json, write_table};

const GAMES: usize = 1024;
const MOVE_LIMIT: u16 = 1000;

/// Measure the environment's speed
///
/// It steps 1,024 games with random legal actions and a limit of 1,000 moves. Observations, masks
/// and resets are timed. Choosing the actions is not.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider bench --json")]
pub struct Args {
    /// Steps of each game in each measurement
    #[arg(long, value_name = "N", default_value_t = 4000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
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
        let mut thread_counts = vec![1, 2];
        thread_counts.extend(
            std::thread::available_parallelism().map(usize::from).ok().filter(|&all| all > 2),
        );
        let mut speeds = Vec::new();
        for suits in Suits::ALL {
            for measure in [measure::<Compact>, measure::<Features>] {
                for &threads in &thread_counts {
                    speeds.push(measure(suits, threads, self.steps)?);
                }
            }
        }

        let mut out = io::stdout().lock();
        if self.json {
            return Ok(write_json(&mut out, &serde_json::json!({ "env": speeds }))?);
        }
        let rows = speeds.iter().map(|speed| {
            let millions = format!("{:.1}", speed.steps_per_second / 1e6);
            [
                speed.suits.to_string(),
                speed.observation.to_owned(),
                speed.threads.to_string(),
                millions,
            ]
        });
        let mut table = String::new();
        write_table(
            &mut table,
            ["suits", "observation", "threads", "million steps/s"],
            rows,
            &[1],
        )?;
        Ok(out.write_all(table.as_bytes())?)
    }
}

fn measure<O: Observation>(suits: Suits, threads: usize, steps: u32) -> Result<Speed> {
    let mut settings = Settings::default();
    (settings.suits, settings.move_limit) = (suits, MOVE_LIMIT.try_into()?);
    let (mut batch, mut buffers) = (Batch::<O>::new(settings, GAMES, 0), Buffers::new(GAMES));
    batch.set_threads(threads)?;
    batch.observe(&mut buffers)?;

    let (mut rng, mut spent) = (ChaCha8Rng::seed_from_u64(0), Duration::ZERO);
    let (mut actions, mut allowed) = ([Action::DEAL; GAMES], Vec::new());
    for _ in 0..steps {
        for (slot, action) in actions.iter_mut().enumerate() {
            allowed.clear();
            allowed.extend(Mask::try_from(buffers.masks.row(slot))?.allowed());
            *action = allowed.choose(&mut rng).copied().unwrap_or(Action::RESIGN);
        }
        let began = Instant::now();
        batch.step(&actions, &mut buffers)?;
        spent += began.elapsed();
        ensure!(!buffers.infos.iter().any(|info| info.refused), "an allowed action was refused");
    }
    let steps_per_second = (GAMES as f64 * f64::from(steps) / spent.as_secs_f64()).round();
    Ok(Speed { suits, threads, observation: O::NAME, steps_per_second })
}
