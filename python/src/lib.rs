//! The native half of `spider_gym`. The Python half gives it names, defaults and docs.

mod analysis;
mod arrays;
mod batch;
mod bot;
mod command;
mod data;
mod env;
mod evaluation;
mod net;
mod plans;
mod policy;
mod pool;
mod reset;
mod selfplay;
mod text;
mod transitions;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;
    use spider_gym_agents::PlanObservation;
    use spider_gym_env::{Action, Compact, FeatureBytes, Features, Observation};

    #[pymodule_export]
    use crate::analysis::{find_luck, report_files, review_records};
    #[pymodule_export]
    use crate::bot::score_on_suite;
    #[pymodule_export]
    use crate::command::run_command;
    #[pymodule_export]
    use crate::evaluation::{Driver, list_deals};
    #[pymodule_export]
    use crate::net::{Net, net_inputs};
    #[pymodule_export]
    use crate::plans::expand_plans;
    #[pymodule_export]
    use crate::policy::{play_moves, play_plans};
    #[pymodule_export]
    use crate::selfplay::play_task;
    #[pymodule_export]
    use crate::text::{TextTurn, without_thinking};
    #[pymodule_export]
    use crate::transitions::{read_record, views_of_record};
    #[pymodule_export]
    use crate::{
        arrays::expand, batch::Batch, bot::Bot, data::thread_count, env::Env,
        transitions::Transitions,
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
    const FEATURE_ONE: u8 = FeatureBytes::ONE;
    #[pymodule_export]
    const COMPACT_PLAN: usize = Compact::PLAN_LEN;
    #[pymodule_export]
    const FEATURES_PLAN: usize = Features::PLAN_LEN;
    #[pymodule_export]
    const MOVE_LIMIT: u32 = spider_gym_eval::Evaluation::MOVE_LIMIT;
    #[pymodule_export]
    const MAX_REPLY: usize = spider_gym_eval::text_game::MAX_REPLY;

    #[pymodule_init]
    fn name_stored_classes(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // Pickles of plan environments look their classes up by these names.
        module.setattr("PlanEnv", module.py().get_type::<Env>())?;
        module.setattr("PlanBatch", module.py().get_type::<Batch>())
    }
}
