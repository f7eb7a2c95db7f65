//! The game in words. A turn crosses as its view, and the moves of its plans.

use pyo3::prelude::*;
use pyo3::types::PyString;
use spider_gym_agents::planner::view_after_moves;
use spider_gym_env::View;
use spider_gym_eval::text_game::{self, Heard, Turn};
use spider_gym_eval::words::notation;

use crate::data::{Data, bad_value};

#[pyclass(frozen, module = "spider_gym._native")]
pub struct TextTurn(Turn);

#[pymethods]
impl TextTurn {
    #[new]
    fn new(view: Data<View>, plans: Vec<Vec<String>>) -> PyResult<Self> {
        let parse = |texts: &Vec<String>| {
            let mut now = view.0;
            let next = |text: &String| {
                let chosen = now.parse_move(text).map_err(bad_value)?;
                now = view_after_moves(&now, &[chosen]);
                Ok(chosen)
            };
            texts.iter().map(next).collect::<PyResult<_>>()
        };
        Ok(Self(Turn { view: view.0, plans: plans.iter().map(parse).collect::<PyResult<_>>()? }))
    }

    fn prompt(&self) -> String {
        self.0.prompt()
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
pub fn without_thinking(reply: &Bound<'_, PyString>) -> String {
    text_game::without_thinking(&reply.to_string_lossy()).to_owned()
}

/// The table as the terminal shows it.
#[pyfunction]
pub fn text_of(view: Data<View>) -> String {
    view.0.to_string()
}
