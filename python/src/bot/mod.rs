//! A bot as a teacher and as a rival: a built-in one, or one that calls into Python.

mod agent;
mod analysis;
mod games;
mod net;
mod policy;
mod serve;
mod suite;
mod teacher;
mod value;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

use agent::{PythonAgent, Raised};
pub use analysis::analyse;
pub use games::play_games;
pub use net::{encode_plans, judge_plans, net_inputs};
use policy::PolicyAgent;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::{Value, json};
pub use serve::serve_player;
use spider_gym_agents::{
    self as agents, Identity, Registry, SearchParams, SharedValue, in_lock_step,
};
use spider_gym_io::{expand_home, for_each_on, read_text};
pub use suite::score_on_suite;
use teacher::Adviser;
pub use teacher::{Turn, advise, own_plans};
use value::PythonValue;

use crate::arrays::Kind;
use crate::data::{Data, Threads, bad_value, raised};
use crate::env::Setup;
use crate::policy::Policy;

type Settings = BTreeMap<String, Value>;

#[pyclass(frozen, module = "spider_gym._native")]
pub struct Bot {
    pub bot: agents::Bot,
    #[pyo3(get)]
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

impl Bot {
    fn with(bot: agents::Bot, seed: u64, code: Code) -> Self {
        Self { bot, seed, code, advisers: Mutex::default() }
    }

    /// Does work that may use its agents. Whatever its Python code raised comes before other errors.
    fn map<J: Send, R: Send>(
        &self,
        py: Python<'_>,
        jobs: impl IntoIterator<Item = J>,
        Threads(threads): Threads,
        work: impl Fn(J) -> PyResult<R> + Sync,
    ) -> PyResult<Vec<R>> {
        let mut jobs: Vec<_> = jobs.into_iter().map(|job| (Some(job), None)).collect();
        let work = |(job, result): &mut (Option<J>, _)| *result = job.take().map(&work);
        py.detach(|| match &self.code {
            Code::Value(value) => {
                in_lock_step(&mut value.on(threads), &mut jobs, threads, work).map_err(raised)
            }
            code => {
                for_each_on(threads, jobs.iter_mut(), work);
                if let Code::Agent(raised) = code { raised.take() } else { Ok(()) }
            }
        })?;
        jobs.into_iter().filter_map(|(_, result)| result).collect()
    }

    fn failure(&self, cause: impl std::fmt::Display) -> PyErr {
        PyRuntimeError::new_err(format!("{}: {cause}", self.bot.name()))
    }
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

    /// Its files may have changed by the time that a copy is made, or be on another machine.
    fn __getnewargs__(&self) -> (&str, u64, Vec<&[u8]>) {
        (self.bot.name(), self.seed, self.bot.files().iter().map(|file| &file[..]).collect())
    }

    /// Our search with a value function, the form of its rows, and changes to the usual settings.
    #[staticmethod]
    fn searching(
        name: &str,
        seed: Data<u64>,
        value: Py<PyAny>,
        rows: (Data<Kind>, Data<bool>),
        changes: Data<Value>,
    ) -> PyResult<Self> {
        let (Data(kind), Data(hints)) = rows;
        let params = SearchParams::default().with_json(changes.0).map_err(bad_value)?;
        let bot = agents::Bot::searching(name, params, |_| SharedValue)
            .with_setting("observation", json!(kind))
            .with_setting("hints", hints);
        Ok(Self::with(bot, seed.0, Code::Value(PythonValue::new(value, kind, hints))))
    }

    /// The changes that a file makes to the search's usual settings.
    #[staticmethod]
    fn read_params(path: PathBuf) -> PyResult<Data<Settings>> {
        let (usual, failure) =
            (SearchParams::default(), |cause| format!("{}: {cause}", path.display()));
        let text = read_text(&expand_home(&path)).map_err(|cause| cause.to_string());
        let params = text.and_then(|text| usual.with_toml(&text)).map_err(failure);
        Ok(Data(params.map_err(bad_value)?.changes_from(&usual)))
    }

    /// `make` is given a seed, and makes an object with a method `choose`.
    #[staticmethod]
    fn per_game(name: &str, seed: Data<u64>, make: Py<PyAny>, settings: Data<Settings>) -> Self {
        let raised = Raised::default();
        let bot = PythonAgent::bot(name, make, raised.clone());
        let bot =
            settings.0.into_iter().fold(bot, |bot, (key, value)| bot.with_setting(&key, value));
        Self::with(bot, seed.0, Code::Agent(raised))
    }

    /// `choose` is what `play_policy` takes.
    #[staticmethod]
    fn of_policy(choose: Py<PyAny>, setup: Setup) -> Self {
        let raised = Raised::default();
        Self::with(
            PolicyAgent::bot(Policy::new(choose, setup), raised.clone()),
            0,
            Code::Agent(raised),
        )
    }

    #[getter]
    fn name(&self) -> &str {
        self.bot.name()
    }

    fn identity(&self) -> Data<Identity> {
        let mut identity = self.bot.identity().clone();
        identity.seed = Some(self.seed);
        Data(identity)
    }
}
