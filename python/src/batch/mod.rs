//! Many environments, stepped without the interpreter's lock.

mod moves;
mod plans;

use std::num::NonZeroU32;
use std::sync::{Mutex, MutexGuard};

use moves::Games;
use numpy::{PyArray1, PyArray2, PyReadonlyArray1};
use plans::{PlanAction, PlanGames};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use spider_gym_agents::{Candidate, PlanBatch};
use spider_gym_env::{
    Autoreset, Compact, FeatureBytes, Features, FinishedGame, State, Suits, View,
};
use spider_gym_eval::Record;
use spider_gym_eval::words::notation;

use crate::arrays::{self, Array, Kind, matrix};
use crate::bot::Turn;
use crate::data::{Data, Pickled, bad_value, busy, decode, pickled, reserve, within};
use crate::env::{Setup, header, start_of};
use crate::evaluation::pool_of;
use crate::plans::described;
use crate::pool::Pool;
use crate::reset::{Reset, Views};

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

impl AnyGames {
    fn kind(&self) -> Kind {
        match self {
            Self::Compact(_) => Kind::Compact,
            Self::Features(_) => Kind::Features,
            Self::FeatureBytes(_) => Kind::FeatureBytes,
            Self::Plans(games) => games.kind,
        }
    }

    fn last_record(&self, slot: usize, agent: &str) -> Option<Record> {
        let (settings, game) =
            with_games!(self, games => (games.settings(), games.batch.last_game(slot)?));
        let FinishedGame { deal, start, moves, ending, .. } = game;
        let planner = if let Self::Plans(games) = self { Some(games.planner()) } else { None };
        let setup = (settings, self.kind(), planner);
        let mut record = header(start_of(deal, &start, settings), start.view(), setup, agent);
        (record.moves, record.result) = (notation(&moves), Some(ending.into()));
        Some(record)
    }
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
        setup: Setup,
        slots: Array<'_>,
        autoreset: Data<Autoreset>,
        step_limit: Option<Array<'_>>,
    ) -> PyResult<Self> {
        let (Data(settings), kind, plans) = setup;
        let slots = within("num_envs", &slots, MAX_SLOTS)?;
        reserve(&mut Vec::<[u8; SLOT_BYTES]>::new(), slots)?;
        // That is Gymnasium's way to ask for no limit.
        let step_limit = step_limit.filter(|steps| steps.extract::<i64>().ok() != Some(-1));
        let steps = step_limit.map(|steps| within("max_episode_steps", &steps, i32::MAX as usize));
        let steps = steps.transpose()?.and_then(|steps| NonZeroU32::new(steps as u32));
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

    fn set_deals(
        &self,
        py: Python<'_>,
        deals: Option<Data<Value>>,
        weights: Option<Vec<f64>>,
    ) -> PyResult<()> {
        let settings = with_games!(&*self.games()?, games => *games.settings());
        let pool = pool_of(py, deals, weights, &settings)?;
        with_games!(&mut *self.games()?, games => games.batch.set_pool(pool));
        Ok(())
    }

    fn set_weights(&self, weights: PyReadonlyArray1<'_, f64>) -> PyResult<()> {
        let weights = weights.as_slice()?;
        with_games!(&mut *self.games()?, games => games.batch.set_weights(weights))
            .map_err(bad_value)
    }

    fn deals(&self) -> PyResult<Vec<Option<String>>> {
        with_games!(&*self.games()?, games => {
            let id = |slot| games.batch.deal(slot).map(|id| id.to_string());
            Ok((0..games.batch.slots()).map(id).collect())
        })
    }

    fn pool_indices<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        with_games!(&*self.games()?, games => {
            let index = |slot| games.batch.pool_index(slot).map_or(-1, i64::from);
            Ok(PyArray1::from_iter(py, (0..games.batch.slots()).map(index)))
        })
    }

    fn keep_records(&self) -> PyResult<()> {
        with_games!(&mut *self.games()?, games => games.batch.keep_games());
        Ok(())
    }

    fn records(&self, slots: Vec<usize>, agent: &str) -> PyResult<Data<Vec<Option<Record>>>> {
        let games = self.games()?;
        Ok(Data(slots.into_iter().map(|slot| games.last_record(slot, agent)).collect()))
    }

    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<u8>>> {
        with_games!(&*self.games()?, games => {
            let state = |slot| State::of(games.batch.game(slot), games.batch.moves_left(slot));
            matrix(py, Vec::from_iter((0..games.batch.slots()).map(state)).into_flattened(), State::LEN)
        })
    }

    fn reset(
        &self,
        py: Python<'_>,
        slots: Vec<usize>,
        wanted: Data<Reset>,
        views: Views,
    ) -> PyResult<()> {
        let Data(wanted) = wanted;
        with_games!(&mut *self.games()?, games => {
            let (dealing, batch) = (games.settings().dealing, &mut games.batch);
            let mut starts = wanted.starts(&slots, batch.slots(), &views, dealing)?;
            for &slot in &slots {
                wanted.suits.into_iter().for_each(|suits| batch.set_next_suits(slot, suits));
                wanted.seed.into_iter().for_each(|seed| batch.set_next_seed(slot, seed));
            }
            for turn in 0..2 {
                let mut is_due = vec![false; batch.slots()];
                for (&slot, starts) in slots.iter().zip(&mut starts) {
                    if let Some(start) = starts[turn].take() {
                        batch.set_next_start(slot, start).map_err(bad_value)?;
                        is_due[slot] = true;
                    }
                }
                py.detach(|| batch.reset_each(&is_due));
            }
        });
        Ok(())
    }

    fn compact<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        with_games!(&*self.games()?, games => {
            let seen = |slot| (games.batch.view(slot), games.batch.moves_left(slot));
            arrays::observe(py, Kind::Compact, (0..games.batch.slots()).map(seen), &Pool::default())
        })
    }

    /// Names the first action that the mask forbids in a game that goes on.
    fn refusal(&self, actions: PyReadonlyArray1<'_, i64>) -> PyResult<Option<String>> {
        let games = self.games()?;
        let refused = actions.as_slice()?.iter().enumerate().find(|&(slot, &index)| {
            with_games!(&*games, games => {
                let goes_on = games.batch.info(slot).ending.is_none();
                goes_on && games.mask(slot).get(index as usize) == Some(&0)
            })
        });
        Ok(refused.map(|(slot, at)| format!("the mask forbids action {at} in environment {slot}")))
    }

    /// Plays the actions, or with none only observes, and returns what Gymnasium's `step` does. It
    /// writes the observations and the masks into `out`, or into new arrays.
    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: Option<PyReadonlyArray1<'py, i64>>,
        out: Option<(Array<'py>, Array<'py>)>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let actions = actions.as_ref().map(|actions| actions.as_slice()).transpose()?;
        with_games!(&mut *self.games()?, games => games.step(py, actions, out))
    }

    /// A step of plans, where an action may also be a list of moves.
    fn play<'py>(
        &self,
        py: Python<'py>,
        actions: Vec<PlanAction>,
        is_strict: bool,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let AnyGames::Plans(games) = &mut *self.games()? else {
            return Err(bad_value("it has no plans"));
        };
        games.play(py, &actions, is_strict)
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        with_games!(&*self.games()?, games => {
            let masks: Vec<_> = (0..games.batch.slots()).map(|slot| games.mask(slot)).collect();
            matrix(py, masks.concat(), masks[0].len())
        })
    }

    fn plans(&self) -> PyResult<Data<Vec<Vec<Value>>>> {
        let AnyGames::Plans(games) = &*self.games()? else { return Ok(Data(Vec::new())) };
        Ok(Data(games.envs().into_iter().map(described).collect()))
    }

    /// The last observation and mask of the episode that a slot has just ended and replaced.
    fn last_of<'py>(&self, py: Python<'py>, slot: usize) -> PyResult<(Array<'py>, Array<'py>)> {
        with_games!(&*self.games()?, games => games.last_of(py, slot))
    }

    fn view(&self, slot: usize) -> PyResult<Data<View>> {
        Ok(Data(with_games!(&*self.games()?, games => *games.batch.view(slot))))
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
