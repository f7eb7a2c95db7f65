//! The native half of `spider_gym`. The Python half gives it names, defaults and docs.

mod analysis;
mod arrays;
mod batch;
mod bot;
mod command;
mod data;
mod env;
mod evaluation;
mod plans;
mod policy;
mod pool;
mod records;
mod reset;
mod selfplay;
mod solve;
mod text;
mod transitions;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;
    use spider_gym_env::{Action, FeatureBytes, State};

    #[pymodule_export]
    use crate::{
        analysis::{find_luck, judge_moves, odds, report_files, review},
        arrays::{expand, widths},
        batch::Batch,
        bot::{
            Bot, advise, analyse, encode_plans, judge_plans, own_plans, play_games, score_on_suite,
            serve_player,
        },
        command::run_command,
        data::thread_count,
        env::Env,
        evaluation::{Driver, list_deals},
        policy::play_policy,
        records::views_of_game,
        selfplay::play_task,
        solve::solve,
        text::{TextTurn, system_message, text_of, without_thinking},
        transitions::replay,
    };

    #[pymodule_init]
    fn add_names(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("ACTIONS", Action::COUNT)?;
        module.add("STATE", State::LEN)?;
        module.add("FEATURE_ONE", FeatureBytes::ONE)?;
        module.add("MOVE_LIMIT", spider_gym_eval::Evaluation::MOVE_LIMIT)?;
        module.add("MAX_REPLY", spider_gym_eval::text_game::MAX_REPLY)?;
        module.add("NET_INPUTS", crate::bot::net_inputs())?;
        // Pickles of plan environments look their classes up by these names.
        module.add("PlanEnv", module.py().get_type::<Env>())?;
        module.add("PlanBatch", module.py().get_type::<Batch>())?;
        // The stub would have to repeat this list of all the names.
        module.delattr("__all__")
    }
}
