//! Settings, deals and records cross as JSON, so they get the checks and messages that files get.

use std::fmt::Display;
use std::sync::LazyLock;
use std::time::Duration;

use pyo3::PyTypeInfo;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyString};
use serde::Serialize;
use serde::de::DeserializeOwned;
use spider_gym_io::{MAX_THREADS, from_json};

/// How often to look for Ctrl-C while other threads work.
pub const SIGNALS_EVERY: Duration = Duration::from_millis(50);

pub fn bad_value(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// Any error, which may be an exception on its way through Rust.
pub type AnyError = Box<dyn std::error::Error + Send + Sync>;

pub fn raised(cause: AnyError) -> PyErr {
    cause.downcast::<PyErr>().map_or_else(bad_value, |raised| *raised)
}

/// Checks that a count is from 1 to `most`.
pub fn within(name: &str, count: &Bound<'_, PyAny>, most: usize) -> PyResult<usize> {
    let checked = count.extract().ok().filter(|count| (1..=most).contains(count));
    checked.ok_or_else(|| {
        let cause = format!("`{name}` must be from 1 to {most}, not {count:?}");
        let is_number = count.hasattr("__index__").unwrap_or(false)
            || count.extract().is_ok_and(|float: f64| !float.is_finite());
        if is_number { bad_value(cause) } else { PyTypeError::new_err(cause + ", and of type int") }
    })
}

/// Raises `MemoryError` where a failed allocation in Rust would end the process.
pub fn reserve<T>(memory: &mut Vec<T>, count: usize) -> PyResult<()> {
    memory.try_reserve_exact(count.saturating_sub(memory.len())).map_err(|_| {
        let mebibytes = (count * size_of::<T>()) >> 20;
        PyMemoryError::new_err(format!("no room for {mebibytes} MiB: take fewer games at once"))
    })
}

pub fn busy<E>(_: E) -> PyErr {
    PyRuntimeError::new_err(
        "another thread is using this environment: give each thread its own, or share a lock",
    )
}

/// A value that Python holds as dicts, lists, strings and numbers.
pub struct Data<T>(pub T);

impl<'py, T: DeserializeOwned> FromPyObject<'_, 'py> for Data<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let py = object.py();
        let options = [("default", wrap_pyfunction!(plain, py)?)].into_py_dict(py)?;
        let json = py.import("json")?;
        let text = json.call_method("dumps", (object,), Some(&options))?;
        let value = decode(text.extract()?).or_else(|_| {
            // JSON has no NaN or infinity. As text they are refused with the name of their key.
            let as_text = [("parse_constant", py.get_type::<PyString>())].into_py_dict(py)?;
            let tamed = json.call_method("loads", (&text,), Some(&as_text))?;
            decode(json.call_method1("dumps", (tamed,))?.extract()?)
        })?;
        from_json(value).map(Self).map_err(bad_value)
    }
}

impl<'py, T: Serialize> IntoPyObject<'py> for Data<T> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        py.import("json")?.call_method1("loads", (encode(&self.0)?,))
    }
}

/// NumPy's numbers and arrays as Python's own.
#[pyfunction]
fn plain<'py>(object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    if !object.hasattr("tolist")? {
        let found = object.repr()?;
        return Err(PyTypeError::new_err(format!("{found} is no number, string, list or dict")));
    }
    object.call_method0("tolist")
}

pub fn encode(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(bad_value)
}

pub fn decode<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    serde_json::from_str(text).map_err(bad_value)
}

/// What `__reduce__` returns: a function, and its arguments.
pub type Pickled<'py> = (Bound<'py, PyAny>, (String,));

/// For a class with a static method `load`.
pub fn pickled<'py, T: PyTypeInfo>(
    py: Python<'py>,
    value: &impl Serialize,
) -> PyResult<Pickled<'py>> {
    Ok((py.get_type::<T>().getattr("load")?, (encode(value)?,)))
}

/// A number of threads, which for `None` is that of the cores.
#[derive(Clone, Copy)]
pub struct Threads(pub usize);

impl<'py> FromPyObject<'_, 'py> for Threads {
    type Error = PyErr;

    fn extract(count: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        if count.is_none() { Ok(*CORES) } else { within("threads", &count, MAX_THREADS) }.map(Self)
    }
}

#[pyfunction]
pub fn thread_count(threads: Threads) -> usize {
    threads.0
}

/// The warnings point to whoever called the package.
pub fn warn(py: Python<'_>, messages: impl IntoIterator<Item = String>) -> PyResult<()> {
    let warn = py.import("warnings")?.getattr("warn")?;
    messages.into_iter().try_for_each(|message| warn.call1((message, py.None(), 2)).map(drop))
}
