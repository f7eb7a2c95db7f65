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

mod arena;
#[doc(hidden)]
pub mod cli;
mod deal;
mod deals;
mod entries;
mod evaluation;
mod groups;
mod html;
mod input;
mod ledger;
mod nesting;
mod ordered;
mod record;
mod record_file;
mod replacing;
mod report;
mod scoreboard;
mod seat;
mod sprt;
mod statistics;
mod table;

pub use deal::Deal;
pub use deals::DealSet;
pub use evaluation::Evaluation;
pub use groups::{Group, GroupError, GroupStanding, ParseGroupError};
pub use input::InputError;
pub use ledger::Ledger;
pub use record::{Outcome, Record, RecordError, Replay};
pub use record_file::{RecordReader, RecordWriter};
pub use report::{Comparison, Endings, Report, Standing};
pub use sprt::{Finding, ParseMarginError, Sprt, SprtResult};
