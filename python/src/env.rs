//! One environment, of moves or of plans, which remembers its episode for the record.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spider_gym_agents::{PlanEnv, PlanSettings};
use spider_gym_env::{
    self as gym, Action, Compact, DealId, Ending, Game, Move, Observation, Settings, State, View,
};
use spider_gym_eval::{Deal, Outcome, Record};

use crate::arrays::{self, Array, Kind, with_kind};
use crate::data::{Data, Pickled, bad_value, busy, decode, pickled};
use crate::evaluation::pool_of;
use crate::plans;
use crate::pool::Pool;
use crate::reset::{Reset, Views};

/// What an environment is made from. With the last part, an action is a plan.
pub type Setup = (Data<Settings>, Data<Kind>, Option<Data<PlanSettings>>);

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, try_from = "Value")]
pub enum AnyEnv {
    Moves(gym::Env<Compact>),
    Plans(PlanEnv),
}

/// Trying each in turn would hide why a state is refused.
impl TryFrom<Value> for AnyEnv {
    type Error = serde_json::Error;

    fn try_from(state: Value) -> Result<Self, Self::Error> {
        match state.get("planner") {
            Some(_) => serde_json::from_value(state).map(Self::Plans),
            None => serde_json::from_value(state).map(Self::Moves),
        }
    }
}

/// To the environment that plays the moves.
impl std::ops::Deref for AnyEnv {
    type Target = gym::Env<Compact>;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Moves(env) => env,
            Self::Plans(env) => env,
        }
    }
}

impl AnyEnv {
    pub fn plan_env(&self) -> Option<&PlanEnv> {
        if let Self::Plans(env) = self { Some(env) } else { None }
    }
}

#[pyclass(module = "spider_gym._native")]
#[derive(Serialize, Deserialize)]
pub struct Env {
    pub env: AnyEnv,
    kind: Kind,
    deal: Deal,
    moves: Vec<String>,
    #[serde(skip)]
    pool: Pool,
}

impl Env {
    /// Takes an environment that has just begun an episode.
    fn following(env: AnyEnv, kind: Kind) -> Self {
        Self { deal: deal_of(&env), env, kind, moves: Vec::new(), pool: Pool::default() }
    }

    /// The move that the text names, if it is one of the action's.
    fn meant(&self, action: Action, text: Option<&str>) -> Option<Move> {
        let view = self.env.view();
        view.parse_move(text?).ok().filter(|&meant| Action::from_move(meant, view) == Ok(action))
    }
}

fn deal_of(env: &AnyEnv) -> Deal {
    start_of(env.deal(), env.game(), env.settings())
}

/// Where a record of a game starts.
pub fn start_of(id: Option<DealId>, start: &Game, settings: &Settings) -> Deal {
    match id {
        Some(id) => Deal::laid_out(id, start.view().suits(), settings.layout),
        None => Deal::Position(start.position().into()),
    }
}

/// The record of a game with no moves yet. `view` is any view of it.
pub fn header(
    deal: Deal,
    view: &View,
    (settings, kind, planner): (&Settings, Kind, Option<&PlanSettings>),
    agent: &str,
) -> Record {
    let mut record = Record::new(deal, view.suits(), view.dealing(), agent);
    record.move_limit = Some(settings.move_limit.get().into());
    let terms = match planner {
        Some(PlanSettings { plans, effort, hints, .. }) => json!({
            "plans": plans, "effort": effort, "hints": hints, "planner": PlanSettings::VERSION
        }),
        None => json!({ "mask": settings.mask }),
    };
    record.settings.extend(terms.as_object().cloned().unwrap_or_default());
    record.settings.insert("observation".to_owned(), json!(kind));
    if planner.is_some_and(|own| !own.planner.is_standard()) {
        record.settings.insert("wide".to_owned(), true.into());
    }
    record
}

#[pymethods]
impl Env {
    #[new]
    fn new(setup: Setup) -> Self {
        let (Data(settings), Data(kind), planner) = setup;
        let env = match planner {
            Some(Data(planner)) => AnyEnv::Plans(PlanEnv::new(settings, planner, 0)),
            None => AnyEnv::Moves(gym::Env::new(settings, 0)),
        };
        Self::following(env, kind)
    }

    /// Converting `Data` runs Python, which may switch threads, so no borrow is held meanwhile.
    fn reset(this: &Bound<'_, Self>, wanted: Data<Reset>, views: Views) -> PyResult<()> {
        let Self { env, deal, moves, .. } = &mut *this.try_borrow_mut().map_err(busy)?;
        let starts = wanted.0.starts(&[0], 1, &views, env.settings().dealing)?;
        let (mut starts, suits) = (starts.into_iter().flatten().flatten(), wanted.0.suits);
        let started = match env {
            AnyEnv::Moves(env) => {
                suits.into_iter().for_each(|suits| env.set_next_suits(suits));
                starts.try_for_each(|start| env.reset(start).map(drop))
            }
            AnyEnv::Plans(env) => {
                suits.into_iter().for_each(|suits| env.set_next_suits(suits));
                starts.try_for_each(|start| env.reset(start))
            }
        };
        started.map_err(bad_value)?;
        (*deal, *moves) = (deal_of(env), Vec::new());
        Ok(())
    }

    /// The reward, and why the action was refused, if it was.
    fn step(
        &mut self,
        py: Python<'_>,
        index: i64,
        meant: Option<&str>,
    ) -> PyResult<(f32, Option<String>)> {
        let meant = arrays::action(index).ok().and_then(|action| self.meant(action, meant));
        let played = match &mut self.env {
            AnyEnv::Moves(env) => {
                let action = arrays::action(index).map_err(bad_value)?;
                let step = if let Some(meant) = meant { env.play(meant) } else { env.step(action) };
                let moves = |step: gym::Step<_>| (step.reward, Vec::from_iter(step.info.played));
                step.map(moves).map_err(|cause| cause.to_string())
            }
            AnyEnv::Plans(env) => {
                let action =
                    arrays::index_among(index, env.settings().1.plans).map_err(bad_value)?;
                let step = py.detach(|| env.step(action));
                step.map(|step| (step.reward, step.moves)).map_err(|cause| cause.to_string())
            }
        };
        self.moves.extend(played.iter().flat_map(|played| &played.1).map(Move::to_string));
        Ok(played.map_or_else(|cause| (0.0, Some(cause)), |played| (played.0, None)))
    }

    /// The same for a list of moves, in an environment of plans.
    fn play(&mut self, py: Python<'_>, moves: Vec<String>) -> PyResult<(f32, Option<String>)> {
        let AnyEnv::Plans(env) = &mut self.env else { return Err(bad_value("it has no plans")) };
        let played = py.detach(|| env.play(&moves));
        self.moves.extend(played.iter().flat_map(|step| &step.moves).map(Move::to_string));
        let (reward, refusal) =
            played.map_or_else(|cause| (0.0, Some(cause)), |step| (step.reward, step.stopped));
        Ok((reward, refusal.map(|cause| cause.to_string())))
    }

    fn set_deals(
        this: &Bound<'_, Self>,
        deals: Option<Data<Value>>,
        weights: Option<Vec<f64>>,
    ) -> PyResult<()> {
        let settings = *this.try_borrow().map_err(busy)?.env.settings();
        let pool = pool_of(this.py(), deals, weights, &settings)?;
        match &mut this.try_borrow_mut().map_err(busy)?.env {
            AnyEnv::Moves(env) => env.set_pool(pool),
            AnyEnv::Plans(env) => env.set_pool(pool),
        }
        Ok(())
    }

    fn set_weights(&mut self, weights: PyReadonlyArray1<'_, f64>) -> PyResult<()> {
        match &mut self.env {
            AnyEnv::Moves(env) => env.set_weights(weights.as_slice()?).map_err(bad_value),
            AnyEnv::Plans(env) => env.set_weights(weights.as_slice()?).map_err(bad_value),
        }
    }

    fn deal(&self) -> Option<String> {
        self.env.deal().map(|id| id.to_string())
    }

    fn pool_index(&self) -> i64 {
        self.env.pool_index().map_or(-1, i64::from)
    }

    fn state<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u8>> {
        PyArray1::from_slice(py, &State::of(self.env.game(), self.env.moves_left()))
    }

    fn compact<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        let seen = (self.env.view(), self.env.moves_left());
        arrays::observe(py, Kind::Compact, [seen].into_iter(), &Pool::default())
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        match &self.env {
            AnyEnv::Moves(env) => with_kind!(self.kind, O => {
                let (values, _) = O::of(env.view(), env.moves_left()).into_raw_vec_and_offset();
                Ok(PyArray1::from_slice(py, &values).into_any())
            }),
            AnyEnv::Plans(env) => plans::observe_one(py, self.kind, env, &self.pool),
        }
    }

    fn mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        match &self.env {
            AnyEnv::Moves(env) => PyArray1::from_slice(py, &arrays::flags(&env.mask())),
            AnyEnv::Plans(env) => PyArray1::from_slice(py, &plans::mask(env)),
        }
    }

    fn is_over(&self) -> bool {
        self.env.info().ending.is_some()
    }

    /// The `terminated`, `truncated` and `info` of a step.
    fn outcome<'py>(
        &self,
        py: Python<'py>,
        is_illegal: bool,
    ) -> PyResult<(bool, bool, Bound<'py, PyDict>)> {
        let (info, dict) = (self.env.info(), PyDict::new(py));
        dict.set_item(intern!(py, "action_mask"), self.mask(py))?;
        dict.set_item(intern!(py, "illegal_action"), is_illegal)?;
        dict.set_item(intern!(py, "is_success"), info.ending == Some(Ending::Won))?;
        dict.set_item(intern!(py, "runs"), info.runs)?;
        dict.set_item(intern!(py, "moves"), info.moves)?;
        Ok((info.terminated(), info.truncated(), dict))
    }

    fn view(this: PyRef<'_, Self>) -> Data<View> {
        Data(*this.env.view())
    }

    fn plans(this: PyRef<'_, Self>) -> Data<Vec<Value>> {
        Data(this.env.plan_env().map(plans::described).unwrap_or_default())
    }

    fn action_of(&self, text: &str) -> PyResult<usize> {
        if text.trim().eq_ignore_ascii_case("resign") {
            return Ok(Action::RESIGN.index());
        }
        let view = self.env.view();
        let action = view.parse_move(text).and_then(|chosen| Action::from_move(chosen, view));
        action.map(Action::index).map_err(|rule| bad_value(format!("{text:?}: {rule}")))
    }

    fn move_of(&self, action: i64, meant: Option<&str>) -> PyResult<Option<String>> {
        let action = arrays::action(action).map_err(bad_value)?;
        let chosen = self.meant(action, meant).or(action.to_move(self.env.view()));
        let resign = (action == Action::RESIGN).then(|| "resign".to_owned());
        Ok(chosen.as_ref().map(Move::to_string).or(resign))
    }

    fn record(this: PyRef<'_, Self>, agent: &str) -> Data<Record> {
        let env = &this.env;
        let setup = (env.settings(), this.kind, env.plan_env().map(|env| env.settings().1));
        let mut record = header(this.deal.clone(), env.view(), setup, agent);
        record.moves = this.moves.clone();
        record.result = Some(env.info().ending.map_or(Outcome::Unfinished, Outcome::from));
        Data(record)
    }

    fn sample(&self, seed: u64) -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let sample = match &self.env {
            AnyEnv::Moves(env) => AnyEnv::Moves(env.sample(rng)),
            AnyEnv::Plans(env) => AnyEnv::Plans(env.sample(rng)),
        };
        Self::following(sample, self.kind)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        pickled::<Self>(py, self)
    }

    #[staticmethod]
    fn load(state: &str) -> PyResult<Self> {
        decode(state)
    }
}
