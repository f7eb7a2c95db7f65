//! Observations, masks and actions as NumPy arrays.

use ndarray::ArrayViewMut2;
use numpy::prelude::*;
use numpy::{PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use spider_gym_env::{Action, Compact, Features, Mask, Observation, View};

use crate::data::bad_value;

/// The kinds of observation, chosen at run time.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Compact,
    #[default]
    Features,
}

impl Kind {
    pub fn observe<'py>(self, py: Python<'py>, view: &View, moves_left: u16) -> Bound<'py, PyAny> {
        match self {
            Self::Compact => Compact::of(view, moves_left).to_pyarray(py).into_any(),
            Self::Features => Features::of(view, moves_left).to_pyarray(py).into_any(),
        }
    }
}

/// Compact observations and their masks, gathered a row at a time.
#[derive(Default)]
pub struct Rows {
    observations: Vec<u8>,
    masks: Vec<i8>,
}

impl Rows {
    pub fn push(&mut self, view: &View, moves_left: u16, mask: &[i8; Action::COUNT]) {
        self.observations.extend(Compact::of(view, moves_left));
        self.masks.extend_from_slice(mask);
    }

    pub fn into_arrays(
        self,
        py: Python<'_>,
        kind: Kind,
    ) -> PyResult<(Bound<'_, PyAny>, Bound<'_, PyArray2<i8>>)> {
        let rows = self.masks.len() / Action::COUNT;
        let compact = PyArray1::from_vec(py, self.observations).reshape([rows, Compact::LEN])?;
        let observations = match kind {
            Kind::Compact => compact.into_any(),
            Kind::Features => expand(py, compact.readonly())?.into_any(),
        };
        Ok((observations, PyArray1::from_vec(py, self.masks).reshape([rows, Action::COUNT])?))
    }
}

#[pyfunction]
pub fn expand<'py>(
    py: Python<'py>,
    compact: PyReadonlyArray2<'py, u8>,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let compact = compact.as_array();
    // NumPy's own call raises `MemoryError` where an allocation in Rust would abort.
    let shape = (compact.nrows(), Features::LEN);
    let features = py.import("numpy")?.call_method1("empty", (shape, "float32"))?;
    let features = features.cast_into::<PyArray2<f32>>()?;
    let mut borrowed = features.readwrite();
    let out: ArrayViewMut2<'_, f32> = borrowed.as_array_mut();
    py.detach(|| Features::expand(compact, out)).map_err(bad_value)?;
    Ok(features)
}

/// A finished game's mask allows resigning, since a masked softmax over nothing is NaN.
pub fn flags(mask: &Mask) -> [i8; Action::COUNT] {
    let mut flags = mask.as_array().map(i8::from);
    flags[Action::RESIGN.index()] |= i8::from(mask.allowed().next().is_none());
    flags
}

pub fn action(index: i64) -> Result<Action, String> {
    let action = usize::try_from(index).ok().and_then(Action::new);
    action.ok_or_else(|| format!("there is no action {index}: they run from 0 to 221"))
}
