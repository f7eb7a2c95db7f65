//! A bot as a teacher and as a rival: a built-in one, or one that calls into Python.

mod agent;
mod analysis;
mod games;
mod net;
mod suite;
mod teacher;
mod value;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

use agent::{PythonAgent, Raised};
pub use net::net_inputs;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value, json};
use spider_gym_agents::{
    self as agents, Estimate, Identity, NetValue, Registry, SearchParams, SharedValue, ValueError,
    in_lock_step,
};
use spider_gym_env::Status;
use spider_gym_io::{expand_home, for_each_on, read_text};
pub use suite::score_on_suite;
use teacher::Adviser;
pub use teacher::Turn;
use value::PythonValue;

use crate::arrays::{Array, Kind};
use crate::batch::Batch;
use crate::data::{Data, Threads, bad_value, busy};
use crate::env::Env;
use crate::evaluation::Header;
use crate::reset::Views;

type Settings = BTreeMap<String, Value>;
type Numbers<'py> = Bound<'py, PyArray1<f64>>;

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

    #[getter]
    fn name(&self) -> &str {
        self.bot.name()
    }

    fn identity(&self) -> Data<Identity> {
        let mut identity = self.bot.identity().clone();
        identity.seed = Some(self.seed);
        Data(identity)
    }

    /// Its action in each game of an `Env` or a `Batch`. Other threads may use those while it thinks.
    fn act<'py>(&self, games: Bound<'py, PyAny>, threads: Threads) -> PyResult<Array<'py>> {
        let turns = match games.cast::<Env>() {
            Ok(env) => {
                let env = &env.try_borrow().map_err(busy)?.env;
                vec![Turn::of(env, env.plan_env())]
            }
            Err(_) => games.cast::<Batch>()?.get().turns()?,
        };
        Ok(PyArray1::from_vec(games.py(), self.advise(games.py(), turns, threads)?).into_any())
    }

    /// The fields of an `Analysis`.
    fn analyse<'py>(
        &self,
        py: Python<'py>,
        views: Views,
        kind: Data<Kind>,
        hints: bool,
        threads: Threads,
    ) -> PyResult<Bound<'py, PyDict>> {
        let mut found = Vec::new();
        // Ctrl-C is heard between these.
        for views in views.0.chunks(256) {
            found.extend(self.map(py, views, threads, |(view, _)| match view.status() {
                Status::Playing => {
                    let plans = self.bot.agent(view, self.seed).analyse(view);
                    plans.map_err(|cause| self.failure(cause))
                }
                _ => Ok(Vec::new()),
            })?);
            py.check_signals()?;
        }
        analysis::arrays(py, found, kind.0, hints)
    }

    /// The chances of winning and the advantages that its net gives some plans.
    fn judge<'py>(
        &self,
        rows: PyReadonlyArray2<'py, u8>,
        threads: Threads,
    ) -> PyResult<(Numbers<'py>, Numbers<'py>)> {
        let own =
            self.map_plans(&rows, threads, Estimate::new(f64::MIN, 0.0), NetValue::estimate)?;
        let (chances, advantages) = own.iter().map(|own| (own.chance(), own.advantage)).unzip();
        Ok((PyArray1::from_vec(rows.py(), chances), PyArray1::from_vec(rows.py(), advantages)))
    }

    /// The fields of a `NetInputs`.
    fn encode<'py>(
        &self,
        rows: PyReadonlyArray2<'py, u8>,
        threads: Threads,
    ) -> PyResult<Vec<Array<'py>>> {
        let encoded = self.map_plans(&rows, threads, Default::default(), NetValue::encode)?;
        net::input_arrays(rows.py(), encoded)
    }

    /// Plays games as `spider eval` does. `keep` gets each as it ends.
    fn play(&self, headers: Vec<Header>, threads: Threads, keep: Bound<'_, PyAny>) -> PyResult<()> {
        self.play_games(headers, threads, &keep)
    }
}
