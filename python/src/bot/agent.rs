//! A Python object as the agent of one game.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use spider_gym_agents::{Agent, Bot, Choice, Note};
use spider_gym_env::{Action, View};
use spider_gym_io::{excerpt, lock};

use crate::arrays;
use crate::data::Data;

/// The first exception that any of a bot's agents raised.
#[derive(Clone, Default)]
pub struct Raised(Arc<Mutex<Option<PyErr>>>);

impl Raised {
    pub fn take(&self) -> PyResult<()> {
        lock(&self.0).take().map_or(Ok(()), Err)
    }

    pub fn keep(&self, raised: PyErr) -> Choice {
        lock(&self.0).get_or_insert(raised);
        Choice::Abort("it raised an exception".to_owned())
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Answer {
    Action(i64),
    Move(String),
    Plan(VecDeque<String>),
}

pub struct PythonAgent {
    make: Arc<Py<PyAny>>,
    /// Small enough for any library's generators.
    seed: u32,
    object: Option<Py<PyAny>>,
    /// The rest of its last plan.
    moves: VecDeque<String>,
    note: Note,
    raised: Raised,
}

impl PythonAgent {
    pub fn bot(name: &str, make: Py<PyAny>, raised: Raised) -> Bot {
        let make = Arc::new(make);
        Bot::new(name, move |seed| Self {
            make: Arc::clone(&make),
            seed: seed as u32,
            object: None,
            moves: VecDeque::new(),
            note: Note::new(),
            raised: raised.clone(),
        })
    }

    fn ask(&mut self, py: Python<'_>, view: &View) -> PyResult<Choice> {
        py.check_signals()?;
        let object = self.object.take().map_or_else(|| self.make.call1(py, (self.seed,)), Ok)?;
        let given = self.object.insert(object).bind(py).call_method1("choose", (Data(*view),))?;
        let answer = match given.extract::<Data<Value>>()?.0 {
            Value::Object(fields) => {
                self.note = fields;
                if let Some(Value::String(cause)) = self.note.remove("forfeit") {
                    return Ok(Choice::Forfeit(cause));
                }
                self.note.remove("move").unwrap_or_default()
            }
            answer => answer,
        };
        match serde_json::from_value(answer) {
            Ok(Answer::Action(index)) => return Ok(choice_of_action(index, view)),
            Ok(Answer::Move(text)) => self.moves = [text].into(),
            Ok(Answer::Plan(moves)) => self.moves = moves,
            Err(_) => {
                return Err(PyTypeError::new_err(format!(
                    "`choose` must give a move, a list of moves, an action, or a dict with one of \
                     those as its `move`, not {}",
                    excerpt(&given.repr()?.to_string())
                )));
            }
        }
        Ok(self.next_move(view).unwrap_or(Choice::Resign))
    }

    fn next_move(&mut self, view: &View) -> Option<Choice> {
        let text = self.moves.pop_front()?;
        if text.trim().eq_ignore_ascii_case("resign") {
            return Some(Choice::Resign);
        }
        let illegal = |rule| Choice::Forfeit(format!("illegal move `{}`: {rule}", excerpt(&text)));
        Some(view.parse_move(&text).map_or_else(illegal, Choice::Play))
    }
}

fn choice_of_action(index: i64, view: &View) -> Choice {
    match arrays::action(index) {
        Ok(Action::RESIGN) => Choice::Resign,
        Ok(action) => action
            .to_move(view)
            .map_or(Choice::Forfeit(format!("illegal action {index}")), Choice::Play),
        Err(cause) => Choice::Forfeit(cause),
    }
}

impl Agent for PythonAgent {
    fn choose(&mut self, view: &View) -> Choice {
        self.note.clear();
        self.next_move(view).unwrap_or_else(|| {
            Python::attach(|py| self.ask(py, view))
                .unwrap_or_else(|raised| self.raised.keep(raised))
        })
    }

    fn note(&self) -> Option<&Note> {
        Some(&self.note).filter(|note| !note.is_empty())
    }
}
