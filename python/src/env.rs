//! One environment, of moves or of plans, which remembers its episode for the record.

use numpy::PyArray1;
use pyo3::prelude::*;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spider_gym_agents::{PlanEnv, PlanSettings};
use spider_gym_env::{self as gym, Action, Compact, Ending, Info, Mask, Move, Settings, View};
use spider_gym_eval::{Deal, Outcome, Record};

use crate::arrays::{self, Array, Kind};
use crate::data::{Data, Pickled, bad_value, busy, decode, pickled};
use crate::plans::{self, Observer};
use crate::reset::Reset;

#[pyclass(module = "spider_gym._native")]
#[derive(Serialize, Deserialize)]
pub struct Env {
    env: AnyEnv,
    kind: Kind,
    deal: Deal,
    moves: Vec<String>,
    #[serde(skip)]
    observer: Observer,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, try_from = "Value")]
enum AnyEnv {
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

/// What a player has to choose from.
pub struct Turn {
    pub view: View,
    pub mask: Mask,
    pub is_over: bool,
    pub forbids_repeats: bool,
}

impl Turn {
    pub fn new(view: &View, mask: Mask, info: Info, settings: &Settings) -> Self {
        let (is_over, forbids_repeats) = (info.ending.is_some(), settings.mask.forbid_repeats);
        Self { view: *view, mask, is_over, forbids_repeats }
    }
}

impl Env {
    /// Takes an environment that has just begun an episode.
    fn following(env: AnyEnv, kind: Kind) -> Self {
        let (deal, observer) = (Deal::Id(gym::DealId::Own(0)), Observer::default());
        let mut following = Self { env, kind, deal, moves: Vec::new(), observer };
        following.begin_record();
        following
    }

    fn begin_record(&mut self) {
        let position = || Deal::Position(self.env().game().position().into());
        (self.deal, self.moves) = (self.env().deal().map_or_else(position, Deal::Id), Vec::new());
    }

    /// The one that plays the moves.
    pub fn env(&self) -> &gym::Env<Compact> {
        match &self.env {
            AnyEnv::Moves(env) => env,
            AnyEnv::Plans(env) => env,
        }
    }

    pub fn plan_env(&self) -> Option<&PlanEnv> {
        if let AnyEnv::Plans(env) = &self.env { Some(env) } else { None }
    }

    /// The move that the text names, if it is one of the action's.
    fn meant(&self, action: Action, text: Option<&str>) -> Option<Move> {
        let view = self.env().view();
        view.parse_move(text?).ok().filter(|&meant| Action::from_move(meant, view) == Ok(action))
    }
}

#[pymethods]
impl Env {
    /// With `plans`, an action is a plan.
    #[new]
    #[pyo3(signature = (settings, kind, plans = None))]
    fn new(settings: Data<Settings>, kind: Data<Kind>, plans: Option<Data<PlanSettings>>) -> Self {
        let env = match plans {
            Some(plans) => AnyEnv::Plans(PlanEnv::new(settings.0, plans.0, 0)),
            None => AnyEnv::Moves(gym::Env::new(settings.0, 0)),
        };
        Self::following(env, kind.0)
    }

    /// Converting `Data` runs Python, which may switch threads, so no borrow is held meanwhile.
    fn reset(this: &Bound<'_, Self>, reset: Reset) -> PyResult<()> {
        let mut this = this.try_borrow_mut().map_err(busy)?;
        let suits = reset.suits.as_ref().map(|suits| suits.0);
        for start in reset.starts(1, this.env().settings().dealing)?.into_iter().flatten().flatten()
        {
            let started = match &mut this.env {
                AnyEnv::Moves(env) => {
                    suits.into_iter().for_each(|suits| env.set_next_suits(suits));
                    env.reset(start).map(drop)
                }
                AnyEnv::Plans(env) => {
                    suits.into_iter().for_each(|suits| env.set_next_suits(suits));
                    env.reset(start)
                }
            };
            started.map_err(bad_value)?;
        }
        this.begin_record();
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
                let action = plans::action(index, env).map_err(bad_value)?;
                let step = py.detach(|| env.step(action));
                step.map(|step| (step.reward, step.moves)).map_err(|cause| cause.to_string())
            }
        };
        self.moves.extend(played.iter().flat_map(|played| &played.1).map(Move::to_string));
        Ok(played.map_or_else(|cause| (0.0, Some(cause)), |played| (played.0, None)))
    }

    fn compact<'py>(&self, py: Python<'py>) -> Array<'py> {
        Kind::Compact.observe(py, self.env().view(), self.env().moves_left())
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        match &self.env {
            AnyEnv::Moves(env) => Ok(self.kind.observe(py, env.view(), env.moves_left())),
            AnyEnv::Plans(env) => self.observer.observe_one(py, self.kind, env),
        }
    }

    fn mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        match &self.env {
            AnyEnv::Moves(env) => PyArray1::from_slice(py, &arrays::flags(&env.mask())),
            AnyEnv::Plans(env) => PyArray1::from_iter(py, plans::mask(env)),
        }
    }

    /// Terminated, truncated, won, the runs and the moves.
    fn progress(&self) -> (bool, bool, bool, u8, u32) {
        let info = self.env().info();
        let won = info.ending == Some(Ending::Won);
        (info.terminated(), info.truncated(), won, info.runs, info.moves)
    }

    fn view(this: PyRef<'_, Self>) -> Data<View> {
        Data(*this.env().view())
    }

    fn text(&self) -> String {
        self.env().view().to_string()
    }

    fn plans(this: PyRef<'_, Self>) -> Data<Vec<Value>> {
        Data(this.plan_env().map(plans::described).unwrap_or_default())
    }

    fn action_of(&self, text: &str) -> PyResult<usize> {
        if text.trim().eq_ignore_ascii_case("resign") {
            return Ok(Action::RESIGN.index());
        }
        let view = self.env().view();
        let action = view.parse_move(text).and_then(|chosen| Action::from_move(chosen, view));
        action.map(Action::index).map_err(|rule| bad_value(format!("{text:?}: {rule}")))
    }

    fn move_of(&self, action: i64, meant: Option<&str>) -> PyResult<Option<String>> {
        Ok(match arrays::action(action).map_err(bad_value)? {
            Action::RESIGN => Some("resign".to_owned()),
            action => self
                .meant(action, meant)
                .or(action.to_move(self.env().view()))
                .as_ref()
                .map(Move::to_string),
        })
    }

    fn record(this: PyRef<'_, Self>, agent: &str) -> Data<Record> {
        let (env, deal) = (this.env(), this.deal.clone());
        let mut record = Record::new(deal, env.view().suits(), env.view().dealing(), agent);
        record.move_limit = Some(env.settings().move_limit.get().into());
        let terms = match this.plan_env().map(|env| *env.settings().1) {
            Some(PlanSettings { plans, effort, hints, .. }) => json!({
                "plans": plans, "effort": effort, "hints": hints, "planner": PlanSettings::VERSION
            }),
            None => json!({ "mask": env.settings().mask }),
        };
        record.settings.extend(terms.as_object().cloned().unwrap_or_default());
        record.settings.insert("observation".to_owned(), json!(this.kind));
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
