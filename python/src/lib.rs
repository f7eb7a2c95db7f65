//! The native half of `spider_gym`. The Python half gives it names, defaults and docs.

mod arrays;
mod batch;
mod bot;
mod data;
mod env;
mod evaluation;
mod pool;
mod scores;
mod transitions;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use spider_gym_env::{Action, Compact, Features, Observation};

    #[pymodule_export]
    use crate::evaluation::{PolicyGames, Shards};
    #[pymodule_export]
    use crate::{
        arrays::expand, batch::Batch, bot::Bot, env::Env, scores::Scores, transitions::Transitions,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const ACTIONS: usize = Action::COUNT;
    #[pymodule_export]
    const COMPACT: usize = Compact::LEN;
    #[pymodule_export]
    const FEATURES: usize = Features::LEN;
    #[pymodule_export]
    const MOVE_LIMIT: u32 = spider_gym_eval::Evaluation::MOVE_LIMIT;
}
