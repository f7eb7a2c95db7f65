//! Observations, masks and actions as NumPy arrays.

use std::sync::LazyLock;

use bytemuck::Pod;
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use serde::{Deserialize, Serialize};
use spider_gym_agents::{Candidate, PlanObservation};
use spider_gym_env::{
    Action, Compact, Ending, Features, Info, Mask, Observation, ObservationError, View,
};

use crate::data::{Data, bad_value};
use crate::pool::Pool;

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

/// The lengths of an observation and of a plan's row.
#[pyfunction]
pub fn widths(kind: Data<Kind>) -> (usize, usize) {
    with_kind!(kind.0, O => (O::LEN, O::PLAN_LEN))
}

/// An array of rows that lie end to end.
pub fn matrix<T: Element>(
    py: Python<'_>,
    values: Vec<T>,
    width: usize,
) -> PyResult<Bound<'_, PyArray2<T>>> {
    let rows = values.len() / width;
    PyArray1::from_vec(py, values).reshape([rows, width])
}

/// The observations of some views, each with its moves before the limit.
pub fn observe<'py, 'a>(
    py: Python<'py>,
    kind: Kind,
    views: impl ExactSizeIterator<Item = (&'a View, u16)>,
    pool: &Pool,
) -> PyResult<Array<'py>> {
    with_kind!(kind, O => {
        let array = pool.lend(py, [views.len(), O::LEN])?;
        let mut borrowed = array.readwrite();
        let rows = borrowed.as_slice_mut()?.chunks_exact_mut(O::LEN);
        views.zip(rows).for_each(|((view, moves_left), row)| O::fill(view, moves_left, row));
        Ok(array.into_any())
    })
}

/// Turns compact observations into another kind, or compact rows of plans into features.
#[pyfunction]
pub fn expand<'py>(compact: PyReadonlyArray2<'py, u8>, kind: Data<Kind>) -> PyResult<Array<'py>> {
    match kind.0 {
        Kind::Compact => Ok(compact.as_any().clone()),
        _ if compact.shape()[1] == Compact::PLAN_LEN => {
            map_rows(compact, Features::PLAN_LEN, Candidate::expand_row)
        }
        kind => with_kind!(kind, O => map_rows(compact, O::LEN, |row, out| {
            Compact::decode(row).map(|(view, moves_left)| O::fill(&view, moves_left, out))
        })),
    }
}

fn map_rows<'py, T: Pod + Element>(
    compact: PyReadonlyArray2<'py, u8>,
    width: usize,
    fill: impl Fn(&[u8], &mut [T]) -> Result<(), ObservationError> + Sync,
) -> PyResult<Array<'py>> {
    static POOL: LazyLock<Pool> = LazyLock::new(Pool::default);
    let (py, (count, compact_width)) = (compact.py(), compact.as_array().dim());
    // Memory is kept for a learner's batches, but not for a whole dataset.
    let pool = if count <= 1 << 14 { POOL.clone() } else { Pool::default() };
    let array = pool.lend(py, [count, width])?;
    let mut borrowed = array.readwrite();
    let outs = borrowed.as_slice_mut()?.chunks_exact_mut(width);
    let mut rows = compact.as_slice()?.chunks_exact(compact_width).zip(outs);
    py.detach(|| rows.try_for_each(|(row, out)| fill(row, out))).map_err(bad_value)?;
    Ok(array.into_any())
}

/// A finished game's mask allows resigning, since a masked softmax over nothing is NaN.
pub fn flags(mask: &Mask) -> [i8; Action::COUNT] {
    let mut flags = mask.as_array().map(i8::from);
    flags[Action::RESIGN.index()] |= i8::from(mask.allowed().next().is_none());
    flags
}

/// Checks that an index names one of so many actions.
pub fn index_among(index: i64, count: usize) -> Result<usize, String> {
    let action = usize::try_from(index).ok().filter(|&action| action < count);
    action.ok_or_else(|| format!("there is no action {index}: they run from 0 to {}", count - 1))
}

pub fn action(index: i64) -> Result<Action, String> {
    index_among(index, Action::COUNT).map(|index| Action::new(index).unwrap_or(Action::RESIGN))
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
