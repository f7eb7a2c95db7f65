//! Settings, deals and records cross as JSON, so they get the checks and messages that files get.

use std::fmt::Display;

use pyo3::PyTypeInfo;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use serde::Serialize;
use serde::de::DeserializeOwned;
use spider_gym_io::from_json;

pub fn bad_value(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// Checks that a count is from 1 to `most`.
pub fn within(name: &str, count: i64, most: usize) -> PyResult<usize> {
    let checked = usize::try_from(count).ok().filter(|count| (1..=most).contains(count));
    checked.ok_or_else(|| bad_value(format!("`{name}` must be from 1 to {most}, not {count}")))
}

/// A value that Python holds as dicts, lists, strings and numbers.
pub struct Data<T>(pub T);

impl<'py, T: DeserializeOwned> FromPyObject<'_, 'py> for Data<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let py = object.py();
        let options = [("default", wrap_pyfunction!(plain, py)?)].into_py_dict(py)?;
        options.set_item("allow_nan", false)?;
        let text = py.import("json")?.call_method("dumps", (object,), Some(&options))?;
        from_json(decode(text.extract()?)?).map(Self).map_err(bad_value)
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
pub fn pickled<'py, T: PyTypeInfo + Serialize>(
    py: Python<'py>,
    value: &T,
) -> PyResult<Pickled<'py>> {
    Ok((py.get_type::<T>().getattr("load")?, (encode(value)?,)))
}
