//! Many environments, stepped without the interpreter's lock.

mod games;

use std::num::NonZeroU32;
use std::sync::{Mutex, MutexGuard};

use games::Games;
use numpy::prelude::*;
use numpy::{PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use serde::{Deserialize, Serialize};
use spider_gym_env::{Action, Autoreset, Compact, FeatureBytes, Features, Settings, Suits, View};

use crate::arrays::{self, Array, Kind};
use crate::data::{Data, Pickled, bad_value, busy, decode, pickled, reserve, within};
use crate::env::Turn;
use crate::reset::Reset;

/// Their `features` take 700 MiB.
pub const MAX_SLOTS: usize = 1 << 18;
/// More than a slot takes, with the arrays that are kept for it.
const SLOT_BYTES: usize = 8 << 10;

#[pyclass(frozen, module = "spider_gym._native")]
pub struct Batch(Mutex<AnyGames>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum AnyGames {
    Compact(Games<Compact>),
    Features(Games<Features>),
    FeatureBytes(Games<FeatureBytes>),
}

/// Does the same with any kind of games.
macro_rules! with_games {
    ($any:expr, $games:ident => $work:expr) => {
        match $any {
            AnyGames::Compact($games) => $work,
            AnyGames::Features($games) => $work,
            AnyGames::FeatureBytes($games) => $work,
        }
    };
}

/// Checks `num_envs` and `max_episode_steps`.
pub fn sizes(
    slots: &Array<'_>,
    step_limit: Option<Array<'_>>,
) -> PyResult<(usize, Option<NonZeroU32>)> {
    let slots = within("num_envs", slots, MAX_SLOTS)?;
    reserve(&mut Vec::<[u8; SLOT_BYTES]>::new(), slots)?;
    // That is Gymnasium's way to ask for no limit.
    let step_limit = step_limit.filter(|steps| steps.extract::<i64>().ok() != Some(-1));
    let steps = step_limit.map(|steps| within("max_episode_steps", &steps, i32::MAX as usize));
    let steps = steps.transpose()?.and_then(|steps| NonZeroU32::new(steps as u32));
    Ok((slots, steps))
}

impl Batch {
    fn games(&self) -> PyResult<MutexGuard<'_, AnyGames>> {
        self.0.try_lock().map_err(busy)
    }

    pub fn turns(&self) -> PyResult<Vec<Turn>> {
        Ok(with_games!(&*self.games()?, games => games.turns()))
    }
}

#[pymethods]
impl Batch {
    #[new]
    fn new(
        settings: Data<Settings>,
        kind: Data<Kind>,
        slots: Array<'_>,
        autoreset: Data<Autoreset>,
        step_limit: Option<Array<'_>>,
    ) -> PyResult<Self> {
        let (slots, steps) = sizes(&slots, step_limit)?;
        let (settings, autoreset) = (settings.0, autoreset.0);
        Ok(Self(Mutex::new(match kind.0 {
            Kind::Compact => AnyGames::Compact(Games::new(settings, slots, autoreset, steps)),
            Kind::Features => AnyGames::Features(Games::new(settings, slots, autoreset, steps)),
            Kind::FeatureBytes => {
                AnyGames::FeatureBytes(Games::new(settings, slots, autoreset, steps))
            }
        })))
    }

    fn set_threads(&self, threads: Array<'_>) -> PyResult<()> {
        let threads = within("threads", &threads, spider_gym_io::MAX_THREADS)?;
        with_games!(&mut *self.games()?, games => games.batch.set_threads(threads))
            .map_err(bad_value)
    }

    fn set_next_suits(&self, slots: Vec<usize>, suits: Data<Suits>) -> PyResult<()> {
        for slot in slots {
            with_games!(&mut *self.games()?, games => games.batch.set_next_suits(slot, suits.0));
        }
        Ok(())
    }

    fn reset(&self, reset: Reset) -> PyResult<()> {
        with_games!(&mut *self.games()?, games => games.reset(reset))
    }

    fn compact<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<u8>>> {
        Ok(PyArray1::from_vec(py, with_games!(&*self.games()?, games => games.compact())))
    }

    /// Names the first action that the mask forbids in a game that goes on.
    fn refusal(&self, actions: PyReadonlyArray1<'_, i64>) -> PyResult<Option<String>> {
        for (slot, (turn, &index)) in self.turns()?.iter().zip(actions.as_slice()?).enumerate() {
            let action = arrays::action(index).map_err(bad_value)?;
            if !turn.is_over && !turn.mask.allows(action) {
                return Ok(Some(format!("the mask forbids action {index} in environment {slot}")));
            }
        }
        Ok(None)
    }

    /// Plays the actions, or with none only observes, and returns what Gymnasium's `step` does. It
    /// writes the observations and the masks into `out`, or into new arrays.
    #[pyo3(signature = (actions, out = None))]
    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: Option<PyReadonlyArray1<'py, i64>>,
        out: Option<(Array<'py>, Array<'py>)>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let actions = actions.as_ref().map(|actions| actions.as_slice()).transpose()?;
        with_games!(&mut *self.games()?, games => games.step(py, actions, out))
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        let flags = with_games!(&*self.games()?, games => games.masks());
        let rows = flags.len();
        PyArray1::from_vec(py, flags.into_flattened()).reshape([rows, Action::COUNT])
    }

    /// The last observation and mask of the episode that a slot has just ended and replaced.
    fn last_of<'py>(&self, py: Python<'py>, slot: usize) -> PyResult<(Array<'py>, Array<'py>)> {
        Ok(with_games!(&*self.games()?, games => games.last_of(py, slot)))
    }

    fn view(&self, slot: usize) -> PyResult<Data<View>> {
        Ok(Data(with_games!(&*self.games()?, games => *games.batch.view(slot))))
    }

    fn text(&self, slot: usize) -> PyResult<String> {
        Ok(self.view(slot)?.0.to_string())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        pickled::<Self>(py, &*self.games()?)
    }

    #[staticmethod]
    fn load(state: &str) -> PyResult<Self> {
        decode(state).map(Self)
    }
}
