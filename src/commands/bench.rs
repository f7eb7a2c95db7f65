//! `spider bench`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::HumanCount;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use spider_gym_agents::{PlanBatch, PlanSettings};
use spider_gym_env::{
    Action, Batch, Buffers, Compact, Dealing, Features, Mask, Observation, Settings, Suits,
};
use spider_gym_eval::DealSet;
use spider_gym_io::{table, write_json};

/// How many times the games a large batch has.
const LARGE_BATCH: usize = 10;
const MOVE_LIMIT: u16 = 1000;
const PLANS: &str = "plans";
const WIDE_PLANS: &str = "wide_plans";
const POOL: &str = "pool";
const POOL_DEALS: &str = "2000000-2000999";
const PLAN_GAMES: usize = 32;
/// In a round: about a game's worth.
const PLAN_STEPS: usize = 50;

/// Measure the environment's speed
///
/// It steps a batch of games with random legal actions and a limit of 1,000 moves. Observations, masks
/// and resets are timed. Choosing the actions is not. Each figure is the median of several passes
/// over all settings, so that a busy moment doesn't sway it. With two suits it also times
/// `forbid_repeats`, ten times the games, a weighted pool of deals, and steps of a whole plan.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider bench --json")]
pub struct Args {
    /// Games in a batch
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = clap::value_parser!(u16).range(1..=8192))]
    games: u16,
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

#[derive(Clone, Copy, Serialize)]
struct Speed {
    /// The list of the JSON output that it goes into.
    #[serde(skip)]
    list: &'static str,
    suits: Suits,
    threads: usize,
    observation: &'static str,
    forbid_repeats: bool,
    games: usize,
    steps_per_second: f64,
}

impl Speed {
    fn row(&self) -> [String; 6] {
        let setting = match self.list {
            POOL => "a pool",
            WIDE_PLANS => "wide planner",
            _ if self.forbid_repeats => "no repeats",
            _ => "",
        };
        [
            self.suits.to_string(),
            self.observation.to_owned(),
            setting.to_owned(),
            self.games.to_string(),
            self.threads.to_string(),
            HumanCount(self.steps_per_second as u64).to_string(),
        ]
    }

    fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        (settings.suits, settings.move_limit) = (self.suits, MOVE_LIMIT.try_into()?);
        settings.mask.forbid_repeats = self.forbid_repeats;
        Ok(settings)
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut speeds = cases(self.games.into());
        let pass = |_| speeds.iter().map(|case| self.measure(case)).collect::<Result<Vec<_>>>();
        let passes = (0..self.passes).map(pass).collect::<Result<Vec<_>>>()?;
        for (at, speed) in speeds.iter_mut().enumerate() {
            speed.steps_per_second = median(passes.iter().map(|pass| pass[at]).collect()).round();
        }

        let mut out = io::stdout().lock();
        if self.json {
            let mut lists = BTreeMap::<_, Vec<_>>::new();
            speeds.iter().for_each(|speed| lists.entry(speed.list).or_default().push(speed));
            return Ok(write_json(&mut out, &lists)?);
        }
        let header = ["suits", "observation", "setting", "games", "threads", "steps/s"];
        Ok(write!(out, "{}", table(header, speeds.iter().map(Speed::row), &[1, 2]))?)
    }

    fn measure(&self, case: &Speed) -> Result<f64> {
        match case.observation {
            PLANS => self.measure_plans(case),
            Compact::NAME => self.measure_moves::<Compact>(case),
            _ => self.measure_moves::<Features>(case),
        }
    }

    fn measure_moves<O: Observation>(&self, case: &Speed) -> Result<f64> {
        let mut batch = Batch::<O>::new(case.settings()?, case.games, 0);
        let (mut buffers, mut rng) = (Buffers::new(case.games), ChaCha8Rng::seed_from_u64(0));
        batch.set_threads(case.threads)?;
        if case.list == POOL {
            let mut pool = DealSet::from_argument(POOL_DEALS)?.pool(case.suits, Dealing::Strict)?;
            pool.set_weights(&vec![1.0; pool.count()])?;
            batch.set_pool(Some(pool));
        }
        batch.observe(&mut buffers)?;
        let rounds = 0..usize::from(self.rounds).div_ceil(case.games / usize::from(self.games));
        let rounds = rounds.map(|_| time_round(&mut batch, &mut buffers, &mut rng));
        Ok(case.games as f64 * f64::from(MOVE_LIMIT) / median(rounds.collect::<Result<_>>()?))
    }

    /// Random plans, with their observations as features.
    fn measure_plans(&self, case: &Speed) -> Result<f64> {
        let plans = if case.list == PLANS { PlanSettings::default() } else { PlanSettings::wide() };
        let mut batch = PlanBatch::new(case.settings()?, plans, case.games, 0);
        let (mut rng, mut spent) = (ChaCha8Rng::seed_from_u64(0), Duration::ZERO);
        let steps = PLAN_STEPS * usize::from(self.rounds);
        for _ in 0..steps {
            let choose = |slot| rng.random_range(0..batch.env(slot).plan_count().max(1));
            let actions: Vec<_> = (0..case.games).map(choose).collect();
            let began = Instant::now();
            batch.step(&actions)?;
            std::hint::black_box(batch.observe::<Features>());
            spent += began.elapsed();
        }
        Ok((steps * case.games) as f64 / spent.as_secs_f64())
    }
}

/// The plain settings in every mode, and the others with two suits.
fn cases(games: usize) -> Vec<Speed> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let usual = Speed {
        list: "env",
        suits: Suits::Two,
        threads: 1,
        observation: PLANS,
        forbid_repeats: false,
        games,
        steps_per_second: 0.0,
    };
    let strict = Speed { list: "forbid_repeats", forbid_repeats: true, ..usual };
    let large = Speed { list: "large_batches", games: LARGE_BATCH * games, ..strict };
    let observed =
        |case| [Compact::NAME, Features::NAME].map(|observation| Speed { observation, ..case });
    let threads = [1, 2].into_iter().chain(Some(cores).filter(|&all| all > 2));
    let threaded = |case| threads.clone().map(move |threads| Speed { threads, ..case });
    let modes = Suits::ALL.map(|suits| Speed { suits, ..usual }).into_iter().chain([strict]);
    let pool = Speed { list: POOL, observation: Compact::NAME, ..usual };
    let plans = [PLANS, WIDE_PLANS].map(|list| Speed { list, games: PLAN_GAMES, ..usual });
    let others = observed(large).into_iter().chain([pool]).chain(plans);
    modes.flat_map(observed).flat_map(threaded).chain(others).collect()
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
    let mut actions = vec![Action::DEAL; batch.slots()];
    let (mut allowed, mut spent) = (Vec::new(), Duration::ZERO);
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
