//! Step many games at once, by moves and by plans: `cargo run --release --example batch`

use std::error::Error;

use spider_gym::agents::{PlanBatch, PlanSettings};
use spider_gym::env::{Action, Batch, Buffers, Compact, Ending, Features, Mask, Settings, Suits};

fn main() -> Result<(), Box<dyn Error>> {
    let mut batch = Batch::<Compact>::new(Settings::default(), 256, 0);
    batch.set_threads(2)?;
    // A curriculum: slot 0 moves on to four suits after this game.
    batch.set_next_suits(0, Suits::Four);

    let (mut buffers, mut ended) = (Buffers::new(256), 0);
    batch.observe(&mut buffers)?;
    for _ in 0..1000 {
        // A policy would read `buffers.observations()` here.
        let mut actions = Vec::new();
        for row in buffers.masks().rows() {
            actions.push(Mask::try_from(row)?.allowed().next().unwrap_or(Action::RESIGN));
        }
        batch.step(&actions, &mut buffers)?;
        ended += buffers.infos().iter().filter(|info| info.ending.is_some()).count();
    }
    println!("{ended} games ended in 1,000 steps of one move.");

    let (mut batch, mut won) =
        (PlanBatch::new(Settings::default(), PlanSettings::default(), 8, 0), 0);
    for _ in 0..100 {
        // Each plan has a row. Those of slot `i` start at `offsets[i]`.
        let rows = batch.observe::<Features>();
        let last_plans: Vec<_> =
            rows.offsets.windows(2).map(|ends| (ends[1] - ends[0]).saturating_sub(1)).collect();
        let steps = batch.step(&last_plans)?;
        won += steps.iter().filter(|step| step.info.ending == Some(Ending::Won)).count();
    }
    println!("{won} games were won in 100 steps of one plan.");
    Ok(())
}
