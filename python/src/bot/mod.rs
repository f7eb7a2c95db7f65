//! A bot as a teacher and as a rival: a built-in one, or one that calls into Python.

mod agent;
mod analysis;
mod games;
mod suite;
mod teacher;
mod value;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

use agent::{PythonAgent, Raised};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value, json};
use spider_gym_agents::{
    self as agents, Identity, Registry, SearchParams, SharedValue, ValueError, in_lock_step,
};
use spider_gym_io::{expand_home, for_each_on, read_text};
pub use suite::score_on_suite;
use teacher::Adviser;
use value::PythonValue;

use crate::arrays::Kind;
use crate::batch::Batch;
use crate::data::{Data, Header, bad_value};
use crate::env::{Env, Turn};
use crate::reset::Views;

#[pyclass(frozen, module = "spider_gym._native")]
pub struct Bot {
    pub bot: agents::Bot,
    pub seed: u64,
    code: Code,
    /// One for each slot that it has been asked about.
    advisers: Mutex<Vec<Option<Adviser>>>,
}

/// The Python code that a bot calls.
enum Code {
    None,
    Value(PythonValue),
    Agent(Raised),
}

/// A name and a seed.
type Player = Data<(String, u64)>;

impl Bot {
    fn with(bot: agents::Bot, seed: u64, code: Code) -> Self {
        Self { bot, seed, code, advisers: Mutex::default() }
    }

    /// Does work that uses its agents, and passes on whatever its Python code raised.
    fn for_each<T: Send>(
        &self,
        py: Python<'_>,
        jobs: &mut [T],
        threads: usize,
        work: impl Fn(&mut T) + Send + Sync,
    ) -> PyResult<()> {
        py.detach(|| match &self.code {
            Code::Value(value) => {
                in_lock_step(&mut value.on(threads), jobs, threads, work).map_err(raised)
            }
            code => {
                for_each_on(threads, jobs.iter_mut(), work);
                if let Code::Agent(raised) = code { raised.take() } else { Ok(()) }
            }
        })
    }
}

fn choice(env: &agents::PlanEnv) -> (spider_gym_env::View, Vec<agents::Candidate>) {
    (*env.view(), env.plans().to_vec())
}

/// What a Python value function raised, or else what was wrong with its answer.
fn raised(cause: ValueError) -> PyErr {
    cause.downcast::<PyErr>().map_or_else(bad_value, |raised| *raised)
}

#[pymethods]
impl Bot {
    /// Any `files` stand for the contents of those that the name points to.
    #[new]
    #[pyo3(signature = (name, seed, files = Vec::new()))]
    fn new(name: &str, seed: Data<u64>, files: Vec<Vec<u8>>) -> PyResult<Self> {
        let files = files.into_iter().map(Into::into).collect();
        let bot = Registry::standard().bot_with(name, files).map_err(bad_value)?;
        Ok(Self::with(bot, seed.0, Code::None))
    }

    /// Our search with a value function, and these changes to its usual settings.
    #[staticmethod]
    fn searching(
        player: Player,
        value: Py<PyAny>,
        kind: Data<Kind>,
        hints: Data<bool>,
        changes: Data<Value>,
    ) -> PyResult<Self> {
        let (name, seed) = player.0;
        let params = SearchParams::default().with_json(changes.0).map_err(bad_value)?;
        let bot = agents::Bot::searching(&name, params, |_| SharedValue)
            .with_setting("observation", json!(kind.0))
            .with_setting("hints", hints.0);
        Ok(Self::with(bot, seed, Code::Value(PythonValue::new(value, kind.0, hints.0))))
    }

    /// The changes that a file makes to the search's usual settings.
    #[staticmethod]
    fn read_params(path: PathBuf) -> PyResult<Data<BTreeMap<String, Value>>> {
        let (usual, failure) =
            (SearchParams::default(), |cause| format!("{}: {cause}", path.display()));
        let text = read_text(&expand_home(&path)).map_err(|cause| cause.to_string());
        let params = text.and_then(|text| usual.with_toml(&text)).map_err(failure);
        Ok(Data(params.map_err(bad_value)?.changes_from(&usual)))
    }

    /// `make` is given a seed, and makes an object with a method `choose`.
    #[staticmethod]
    fn per_game(player: Player, make: Py<PyAny>, settings: Data<BTreeMap<String, Value>>) -> Self {
        let ((name, seed), raised) = (player.0, Raised::default());
        let bot = PythonAgent::bot(&name, make, raised.clone());
        let bot =
            settings.0.into_iter().fold(bot, |bot, (key, value)| bot.with_setting(&key, value));
        Self::with(bot, seed, Code::Agent(raised))
    }

    #[getter]
    fn name(&self) -> &str {
        self.bot.name()
    }

    #[getter]
    fn files(&self) -> Vec<&[u8]> {
        self.bot.files().iter().map(|file| &file[..]).collect()
    }

    fn identity(&self) -> Data<Identity> {
        let mut identity = self.bot.identity().clone();
        identity.seed = Some(self.seed);
        Data(identity)
    }

    fn act(&self, py: Python<'_>, env: PyRef<'_, Env>) -> PyResult<i64> {
        let (inner, choice) = (env.env(), env.plan_env().map(choice));
        let turn = Turn::new(inner.view(), inner.mask(), inner.info(), inner.settings());
        // Other threads may use the environment while the bot thinks.
        drop(env);
        Ok(match choice {
            Some(choice) => self.pick_plans(py, vec![choice], 1)?[0],
            None => self.advise(py, vec![turn], 1)?[0],
        })
    }

    fn act_all<'py>(
        &self,
        py: Python<'py>,
        batch: &Batch,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let actions = match batch.each_plan_env(choice)? {
            choices if choices.is_empty() => self.advise(py, batch.turns()?, threads)?,
            choices => self.pick_plans(py, choices, threads)?,
        };
        Ok(PyArray1::from_vec(py, actions))
    }

    /// The fields of an `Analysis`.
    fn analyse<'py>(
        &self,
        py: Python<'py>,
        views: Views,
        kind: Data<Kind>,
        hints: bool,
        threads: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        analysis::arrays(py, self.analyse_views(py, views, threads)?, kind.0, hints)
    }

    /// Plays games as `spider eval` does. `keep` gets each as it ends.
    fn play(&self, headers: Vec<Header>, threads: usize, keep: Bound<'_, PyAny>) -> PyResult<()> {
        self.play_games(headers, threads, &keep)
    }
}
