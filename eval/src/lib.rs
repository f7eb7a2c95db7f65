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

mod analysis;
mod benchmark;
mod deals;
mod elsewhere;
mod input;
mod records;
mod report;
mod run;
mod stats;

pub use analysis::{
    Analyses, ChoiceKind, GamePhase, GameReview, Grade, Grader, Judge, Luck, LuckStore, Review,
    ReviewError, ReviewedChoice, Reviewer, StoredLuck, Suite, SuitePosition, SuiteReport,
    SuiteScore, advise, chances_of, text_game, words,
};
pub use benchmark::{Benchmark, Track};
pub use deals::{Deal, DealSet};
pub use elsewhere::{Table, read_tables, tables_in};
pub use input::InputError;
pub use records::{
    Numbered, Outcome, Played, Record, RecordFile, RecordReader, RecordWriter, Recorded, Replay,
    Stint,
};
pub use report::{
    Adjusted, AdjustedDifference, Comparison, Difference, Endings, ErrorRate, Errors,
    GradeStanding, Group, GroupComparison, GroupStanding, Grouped, Report, ReportBuilder, Standing,
};
pub use run::{Driver, Evaluation, Referee, Round, map_in_order};
pub use stats::{Finding, Sprt, SprtResult};
