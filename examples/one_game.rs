//! Step one game: `cargo run --release --example one_game`

use std::error::Error;

use spider_gym::env::{Env, Features, Reward, Settings, Start, Suits};

fn main() -> Result<(), Box<dyn Error>> {
    let mut settings = Settings::default();
    settings.suits = Suits::Two;
    settings.reward = Reward::Shaped;
    // Without this, always taking the first action would go round in circles.
    settings.mask.forbid_repeats = true;

    let mut env = Env::<Features>::new(settings, 0);
    let observation = env.reset(Start::Seed(7))?;
    println!("{}\nA net sees this as {} numbers.", env.view(), observation.len());

    let mut reward = 0.0;
    loop {
        let action = env.mask().allowed().next().ok_or("no action is allowed")?;
        let step = env.step(action)?;
        reward += step.reward;
        if let Some(ending) = step.info.ending {
            println!("{ending:?} after {} moves, with a reward of {reward:.2}.", step.info.moves);
            return Ok(());
        }
    }
}
