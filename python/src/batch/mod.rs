//! Many environments, stepped without the interpreter's lock.

mod moves;
mod plans;

use std::num::NonZeroU32;
use std::sync::{Mutex, MutexGuard};

use moves::Games;
use numpy::{PyArray1, PyReadonlyArray1};
use plans::PlanGames;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use spider_gym_agents::{Candidate, PlanBatch, PlanEnv, PlanSettings};
use spider_gym_env::{
    Autoreset, Compact, Environment, FeatureBytes, Features, Observation, Settings, Slots, Suits,
    View,
};

use crate::arrays::{Array, Kind};
use crate::data::{Data, Pickled, bad_value, busy, decode, pickled, reserve, within};
use crate::env::Turn;
use crate::plans::described;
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
    Plans(PlanGames),
}

/// Does the same with any kind of games.
macro_rules! with_games {
    ($any:expr, $games:ident => $work:expr) => {
        match $any {
            AnyGames::Compact($games) => $work,
            AnyGames::Features($games) => $work,
            AnyGames::FeatureBytes($games) => $work,
            AnyGames::Plans($games) => $work,
        }
    };
}

/// Checks `num_envs` and `max_episode_steps`.
fn sizes(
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
        Ok(match &*self.games()? {
            AnyGames::Compact(games) => games.turns(),
            AnyGames::Features(games) => games.turns(),
            AnyGames::FeatureBytes(games) => games.turns(),
            AnyGames::Plans(_) => Vec::new(),
        })
    }

    /// What `of` makes of each plan environment.
    pub fn each_plan_env<T>(&self, of: impl Fn(&PlanEnv) -> T) -> PyResult<Vec<T>> {
        let AnyGames::Plans(games) = &*self.games()? else { return Ok(Vec::new()) };
        Ok(games.envs().into_iter().map(of).collect())
    }
}

fn reset<E: Environment>(
    py: Python<'_>,
    slots: &mut Slots<E>,
    reset: &Reset,
    settings: Settings,
) -> PyResult<()>
where
    Slots<E>: Send,
{
    let mut starts = reset.starts(slots.slots(), settings.dealing)?;
    for &slot in &reset.slots {
        reset.suits.iter().for_each(|suits| slots.set_next_suits(slot, suits.0));
        reset.seed.into_iter().for_each(|seed| slots.set_next_seed(slot, seed));
    }
    for turn in 0..2 {
        let mut is_due = vec![false; slots.slots()];
        for (&slot, starts) in reset.slots.iter().zip(&mut starts) {
            if let Some(start) = starts[turn].take() {
                slots.set_next_start(slot, start).map_err(bad_value)?;
                is_due[slot] = true;
            }
        }
        py.detach(|| slots.reset_each(&is_due));
    }
    Ok(())
}

#[pymethods]
impl Batch {
    /// With `plans`, an action is a plan.
    #[new]
    #[pyo3(signature = (settings, kind, slots, autoreset, step_limit, plans = None))]
    fn new(
        settings: Data<Settings>,
        kind: Data<Kind>,
        slots: Array<'_>,
        autoreset: Data<Autoreset>,
        step_limit: Option<Array<'_>>,
        plans: Option<Data<PlanSettings>>,
    ) -> PyResult<Self> {
        let ((slots, steps), settings) = (sizes(&slots, step_limit)?, settings.0);
        let mut games = match (plans, kind.0) {
            (Some(Data(plans)), kind) => {
                reserve(&mut Vec::<Candidate>::new(), slots * plans.plans)?;
                AnyGames::Plans(PlanGames::new(PlanBatch::new(settings, plans, slots, 0), kind))
            }
            (_, Kind::Compact) => AnyGames::Compact(Games::new(settings, slots)),
            (_, Kind::Features) => AnyGames::Features(Games::new(settings, slots)),
            (_, Kind::FeatureBytes) => AnyGames::FeatureBytes(Games::new(settings, slots)),
        };
        with_games!(&mut games, games => {
            games.batch.set_autoreset(autoreset.0);
            games.batch.set_step_limit(steps);
        });
        Ok(Self(Mutex::new(games)))
    }

    fn set_threads(&self, threads: Array<'_>) -> PyResult<()> {
        let threads = within("threads", &threads, spider_gym_io::MAX_THREADS)?;
        let mut games = self.games()?;
        if let AnyGames::Plans(games) = &mut *games {
            games.threads = threads;
        }
        with_games!(&mut *games, games => games.batch.set_threads(threads)).map_err(bad_value)
    }

    fn set_next_suits(&self, slots: Vec<usize>, suits: Data<Suits>) -> PyResult<()> {
        for slot in slots {
            with_games!(&mut *self.games()?, games => games.batch.set_next_suits(slot, suits.0));
        }
        Ok(())
    }

    fn reset(&self, py: Python<'_>, wanted: Reset) -> PyResult<()> {
        with_games!(&mut *self.games()?, games => {
            let settings = *games.settings();
            reset(py, &mut games.batch, &wanted, settings)
        })
    }

    fn compact<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<u8>>> {
        with_games!(&*self.games()?, games => {
            let observe = |slot| Compact::of(games.batch.view(slot), games.batch.moves_left(slot));
            Ok(PyArray1::from_vec(py, (0..games.batch.slots()).flat_map(observe).collect()))
        })
    }

    /// Names the first action that the mask forbids in a game that goes on.
    fn refusal(&self, actions: PyReadonlyArray1<'_, i64>) -> PyResult<Option<String>> {
        let games = self.games()?;
        for (slot, &index) in actions.as_slice()?.iter().enumerate() {
            let is_fine = with_games!(&*games, games => {
                games.allows(slot, index).map_err(bad_value)? || games.batch.info(slot).ending.is_some()
            });
            if !is_fine {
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

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        with_games!(&*self.games()?, games => games.masks(py))
    }

    fn plans(&self) -> PyResult<Data<Vec<Vec<Value>>>> {
        self.each_plan_env(described).map(Data)
    }

    /// The last observation and mask of the episode that a slot has just ended and replaced.
    fn last_of<'py>(&self, py: Python<'py>, slot: usize) -> PyResult<(Array<'py>, Array<'py>)> {
        with_games!(&*self.games()?, games => games.last_of(py, slot))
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
        // A stored batch of plans may have no tag.
        let tagged = state.starts_with(r#"{"batch""#).then(|| format!(r#"{{"plans":{state}}}"#));
        decode(tagged.as_deref().unwrap_or(state)).map(Self)
    }
}
