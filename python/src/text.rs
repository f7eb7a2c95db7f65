//! The game in words.

use pyo3::prelude::*;
use pyo3::types::PyString;
use spider_gym_agents::PlanSettings;
use spider_gym_env::{Dealing, Status, Suits, View};
use spider_gym_eval::text_game::{self, Heard, Turn};
use spider_gym_eval::words::notation;

use crate::data::Data;

#[pyclass(frozen, module = "spider_gym._native")]
pub struct TextTurn(Turn);

#[pymethods]
impl TextTurn {
    /// It offers so many plans at most.
    #[new]
    fn new(view: Data<View>, most: usize) -> Self {
        let (Data(view), mut planner) = (view, PlanSettings::default());
        planner.plans = most;
        let has_plans = most > 0 && view.status() == Status::Playing;
        let plans = if has_plans { planner.plans_in(&view) } else { Vec::new() };
        Self(Turn { view, plans: plans.into_iter().map(|plan| plan.moves).collect() })
    }

    fn prompt(&self) -> String {
        self.0.prompt()
    }

    fn choices(&self) -> String {
        self.0.choices()
    }

    fn table(&self) -> String {
        self.0.table()
    }

    /// The moves to play, which are none for a retry. For a bad reply, also the reason and the message.
    fn hear(
        &self,
        reply: &Bound<'_, PyString>,
        faults: u64,
        retries: u64,
    ) -> (Vec<String>, Option<String>, String) {
        let resign = vec!["resign".to_owned()];
        match self.0.hear(&reply.to_string_lossy(), faults, retries) {
            Heard::Moves(moves) => (notation(&moves), None, String::new()),
            Heard::Resign => (resign, None, String::new()),
            Heard::Retry(reason, message) => (Vec::new(), Some(reason), message),
            Heard::Forfeit(reason, cause) => (resign, Some(reason), cause),
        }
    }
}

#[pyfunction]
pub fn system_message(suits: Data<Suits>, dealing: Data<Dealing>, has_plans: bool) -> String {
    text_game::system_message(suits.0, dealing.0, has_plans)
}

#[pyfunction]
pub fn without_thinking(reply: &Bound<'_, PyString>) -> String {
    text_game::without_thinking(&reply.to_string_lossy()).to_owned()
}

/// The table as the terminal shows it.
#[pyfunction]
pub fn text_of(view: Data<View>) -> String {
    view.0.to_string()
}
