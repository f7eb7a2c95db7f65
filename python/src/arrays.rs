//! Observations, masks and actions as NumPy arrays.

use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArray2, PyReadonlyArray2, dtype};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use serde::{Deserialize, Serialize};
use spider_gym_env::{Action, Compact, Ending, Info, Mask, Observation, View};

use crate::data::{Data, bad_value};

pub type Array<'py> = Bound<'py, PyAny>;

/// Evaluates an expression with a type name standing for the kind's observation.
macro_rules! with_kind {
    ($kind:expr, $name:ident => $work:expr) => {
        match $kind {
            $crate::arrays::Kind::Compact => {
                type $name = spider_gym_env::Compact;
                $work
            }
            $crate::arrays::Kind::Features => {
                type $name = spider_gym_env::Features;
                $work
            }
            $crate::arrays::Kind::FeatureBytes => {
                type $name = spider_gym_env::FeatureBytes;
                $work
            }
        }
    };
}
pub(crate) use with_kind;

/// The kinds of observation, chosen at run time.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Compact,
    #[default]
    Features,
    FeatureBytes,
}

impl Kind {
    pub fn observe<'py>(self, py: Python<'py>, view: &View, moves_left: u16) -> Bound<'py, PyAny> {
        with_kind!(self, O => O::of(view, moves_left).into_raw_vec_and_offset().0.to_pyarray(py).into_any())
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
            _ => expand(py, compact.readonly(), Data(kind))?,
        };
        Ok((observations, PyArray1::from_vec(py, self.masks).reshape([rows, Action::COUNT])?))
    }
}

/// Turns compact observations, one a row, into another kind.
#[pyfunction]
pub fn expand<'py>(
    py: Python<'py>,
    compact: PyReadonlyArray2<'py, u8>,
    kind: Data<Kind>,
) -> PyResult<Array<'py>> {
    with_kind!(kind.0, O => expand_to::<O>(py, compact.as_slice()?))
}

fn expand_to<'py, O: Observation<Value: Element>>(
    py: Python<'py>,
    compact: &[u8],
) -> PyResult<Array<'py>> {
    let rows = compact.chunks_exact(Compact::LEN);
    // NumPy's own call raises `MemoryError` where an allocation in Rust would abort.
    let layout = ((rows.len(), O::LEN), dtype::<O::Value>(py));
    let array = py.import("numpy")?.call_method1("empty", layout)?;
    let mut borrowed = array.cast::<PyArray2<O::Value>>()?.readwrite();
    let mut pairs = rows.zip(borrowed.as_slice_mut()?.chunks_exact_mut(O::LEN));
    let fill = |(row, out)| Compact::decode(row).map(|(view, left)| O::fill(&view, left, out));
    py.detach(|| pairs.try_for_each(fill)).map_err(bad_value)?;
    Ok(array)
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

/// The `info` of a vector environment's step.
pub fn info_dict<'py>(
    py: Python<'py>,
    masks: Array<'py>,
    infos: &[Info],
) -> PyResult<Bound<'py, PyDict>> {
    let everyone = vec![true; infos.len()];
    let details = [
        (intern!(py, "action_mask"), masks),
        (intern!(py, "illegal_action"), column(py, infos, |info| info.refused)),
        (intern!(py, "is_success"), column(py, infos, |info| info.ending == Some(Ending::Won))),
        (intern!(py, "runs"), column(py, infos, |info| i32::from(info.runs))),
        (intern!(py, "moves"), column(py, infos, |info| info.moves as i32)),
    ];
    let info = details.into_py_dict(py)?;
    // Gymnasium pairs each key with flags that say which environments have it.
    for key in [
        intern!(py, "_action_mask"),
        intern!(py, "_illegal_action"),
        intern!(py, "_is_success"),
        intern!(py, "_runs"),
        intern!(py, "_moves"),
    ] {
        info.set_item(key, PyArray1::from_slice(py, &everyone))?;
    }
    Ok(info)
}

pub fn column<'py, T: Element>(
    py: Python<'py>,
    infos: &[Info],
    of: impl Fn(&Info) -> T,
) -> Array<'py> {
    PyArray1::from_vec(py, infos.iter().map(of).collect()).into_any()
}
