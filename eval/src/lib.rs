//! Plays Spider Solitaire bots on seeded deals, records their games, and compares them.
//!
//! ```
//! use spider_gym_agents::Registry;
//! use spider_gym_env::Suits;
//! use spider_gym_eval::Evaluation;
//!
//! let bots = vec![Registry::standard().bot("greedy")?];
//! let mut evaluation = Evaluation::new(bots, "1-20".parse()?);
//! evaluation.suits = vec![Suits::One];
//! let report = evaluation.run(|_record| Ok::<_, std::io::Error>(()))?;
//! assert_eq!(report.results[0].games, 20);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod deals;
mod input;
mod records;
mod report;
mod run;
mod stats;

pub use deals::{Deal, DealSet};
pub use input::InputError;
pub use records::{
    Outcome, Played, Record, RecordError, RecordReader, RecordWriter, Replay, Resume,
};
pub use report::{
    Comparison, Endings, Group, GroupError, GroupStanding, ParseGroupError, Report, ReportBuilder,
    Scoreboard, Standing,
};
pub use run::{Evaluation, map_in_order};
pub use stats::{Finding, ParseMarginError, Sprt, SprtResult};

/// The earlier name of [`ReportBuilder`].
#[deprecated = "renamed to `ReportBuilder`"]
pub type Ledger = ReportBuilder;
