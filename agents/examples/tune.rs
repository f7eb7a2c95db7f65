//! Tunes the heuristic's weights for one mode, by SPSA on paired training deals.
//!
//! ```sh
//! cargo run --release -p spider-gym-agents --example tune -- --suits 2 --out weights.toml
//! ```

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use spider_gym_agents::Choice;
use spider_gym_agents::heuristic::{self, Weights};
use spider_gym_env::{DealId, Dealing, Game, Status, Suits};

const MOVE_LIMIT: u32 = 2000;
const PAIRS_PER_ROUND: usize = 1000;

#[derive(Parser)]
struct Args {
    /// The mode to tune
    #[arg(long)]
    suits: Suits,
    /// Where to write the weights, after each round
    #[arg(long)]
    out: PathBuf,
    /// The weights to start from [default: the shipped ones]
    #[arg(long)]
    from: Option<PathBuf>,
    /// Rounds of 2,000 games
    #[arg(long, default_value_t = 100)]
    rounds: usize,
    /// The bot's effort while it is tuned
    #[arg(long, default_value_t = 0.3)]
    effort: f64,
    /// The size of the first steps. It falls to zero
    #[arg(long, default_value_t = 8.0)]
    rate: f64,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let start = match &args.from {
        Some(path) => toml::from_str(&fs::read_to_string(path).context("--from")?)?,
        None => Weights::shipped(args.suits),
    };
    let shape = toml::Value::try_from(start)?;
    let mut values = Vec::new();
    for_each_number(&mut shape.clone(), &mut |number| values.push(*number as f64));

    let mut rng = ChaCha8Rng::seed_from_u64(args.seed);
    for round in 0..args.rounds {
        let spread = |value: &f64| 10.0 + value.abs() / 8.0;
        let mut trial = |_| {
            let nudge = values
                .iter()
                .map(|value| if rng.random() { spread(value) } else { -spread(value) });
            let nudge: Vec<_> = nudge.collect();
            (DealId::for_training(&mut rng), nudge)
        };
        let trials: Vec<_> = (0..PAIRS_PER_ROUND).map(&mut trial).collect();
        let play_pair = |(deal, nudge): &(DealId, Vec<f64>)| {
            let side = |sign: f64| {
                let nudged = values.iter().zip(nudge).map(|(value, nudge)| value + sign * nudge);
                anyhow::Ok(merit(weights(&shape, nudged)?, *deal, &args))
            };
            Ok((side(1.0)?, side(-1.0)?))
        };
        let merits: Vec<_> = trials.par_iter().map(play_pair).collect::<Result<_>>()?;

        let rate = args.rate * (1.0 - round as f64 / args.rounds as f64) / PAIRS_PER_ROUND as f64;
        for ((_, nudge), (plus, minus)) in trials.iter().zip(&merits) {
            values
                .iter_mut()
                .zip(nudge)
                .for_each(|(value, nudge)| *value += rate * (plus - minus) * nudge);
        }
        fs::write(&args.out, toml::to_string(&weights(&shape, values.iter().copied())?)?)?;
        let wins =
            merits.iter().flat_map(|&(plus, minus)| [plus, minus]).filter(|&merit| merit >= 1.0);
        println!("round {}: {} of {} won", round + 1, wins.count(), 2 * PAIRS_PER_ROUND);
    }
    Ok(())
}

/// 1 for a win. A loss earns a little for the cards that it turned, which lowers the noise.
fn merit(weights: Weights, deal: DealId, args: &Args) -> f64 {
    let mut game = Game::new(deal, args.suits, Dealing::Strict);
    let mut agent = heuristic::bot(weights, args.effort).agent(game.view(), 0);
    while game.view().status() == Status::Playing && game.view().moves() < MOVE_LIMIT {
        let Choice::Play(chosen) = agent.choose(game.view()) else { break };
        game.play(chosen).expect("the heuristic plays legal moves");
    }
    match game.view().status() {
        Status::Won => 1.0,
        _ => 0.5 - game.view().unseen_count().min(44) as f64 / 88.0,
    }
}

fn weights(shape: &toml::Value, mut values: impl Iterator<Item = f64>) -> Result<Weights> {
    let mut tree = shape.clone();
    for_each_number(&mut tree, &mut |number| *number = values.next().unwrap_or(0.0).round() as i64);
    Ok(tree.try_into()?)
}

fn for_each_number(tree: &mut toml::Value, visit: &mut impl FnMut(&mut i64)) {
    match tree {
        toml::Value::Integer(number) => visit(number),
        toml::Value::Array(items) => items.iter_mut().for_each(|item| for_each_number(item, visit)),
        toml::Value::Table(table) => {
            table.iter_mut().for_each(|(_, item)| for_each_number(item, visit))
        }
        _ => {}
    }
}
