//! Compare two bots on the same deals: `cargo run --release --example evaluate`

use std::error::Error;

use spider_gym::agents::Registry;
use spider_gym::env::Suits;
use spider_gym::eval::Evaluation;

fn main() -> Result<(), Box<dyn Error>> {
    let registry = Registry::standard();
    let bots = vec![registry.bot("heuristic")?, registry.bot("random_plan")?];
    let mut evaluation = Evaluation::new(bots, "1-100".parse()?);
    evaluation.suits = vec![Suits::Two];

    // The closure gets each game's record, in the order of the deals.
    let report = evaluation.run(|_record| Ok::<_, std::io::Error>(()))?;
    println!("{report}");

    let [low, high] = report.comparisons[0].interval.map(|bound| 100.0 * bound);
    println!("With 95% confidence, `heuristic` leads by {low:.0} to {high:.0} points.");
    Ok(())
}
