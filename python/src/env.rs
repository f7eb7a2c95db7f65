//! One environment, which remembers its episode for the record.

use numpy::PyArray1;
use pyo3::prelude::*;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use serde_json::json;
use spider_gym_env::{
    self as gym, Action, Compact, DealId, Ending, FinishedStart, Game, Info, Mask, Move,
    RefusedAction, Settings, Start, Step, View,
};
use spider_gym_eval::{Deal, Outcome, Record};

use crate::arrays::{self, Kind};
use crate::data::{Data, Pickled, bad_value, busy, decode, pickled};
use crate::reset::Reset;

#[pyclass(module = "spider_gym._native")]
#[derive(Serialize, Deserialize)]
pub struct Env {
    pub env: gym::Env<Compact>,
    kind: Kind,
    deal: Deal,
    moves: Vec<String>,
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

/// What a record names as its start, for an episode that has just begun.
pub fn deal_of(id: Option<DealId>, game: &Game) -> Deal {
    id.map_or_else(|| Deal::Position(game.position().into()), Deal::Id)
}

/// Terminated, truncated, won, the runs and the moves.
pub type Progress = (bool, bool, bool, u8, u32);

pub fn progress(info: Info) -> Progress {
    let won = info.ending == Some(Ending::Won);
    (info.terminated(), info.truncated(), won, info.runs, info.moves)
}

/// The reward, and why the action was refused, if it was.
pub fn outcome(reward: Result<f32, impl ToString>) -> (f32, Option<String>) {
    reward.map_or_else(|cause| (0.0, Some(cause.to_string())), |reward| (reward, None))
}

impl Env {
    /// Takes an environment that has just begun an episode.
    fn following(env: gym::Env<Compact>, kind: Kind) -> Self {
        Self { deal: deal_of(env.deal(), env.game()), env, kind, moves: Vec::new() }
    }

    fn restart(&mut self, start: Start) -> Result<(), FinishedStart> {
        self.env.reset(start)?;
        *self = Self::following(self.env.clone(), self.kind);
        Ok(())
    }

    fn act(&mut self, action: Action) -> Result<f32, RefusedAction> {
        self.env.step(action).map(|step| self.note(&step))
    }

    /// The move that the text names, if it is one of the action's.
    fn meant(&self, action: Action, text: Option<&str>) -> Option<Move> {
        let view = self.env.view();
        view.parse_move(text?).ok().filter(|&meant| Action::from_move(meant, view) == Ok(action))
    }

    fn note(&mut self, step: &Step<Compact>) -> f32 {
        self.moves.extend(step.info.played.as_ref().map(Move::to_string));
        step.reward
    }
}

#[pymethods]
impl Env {
    #[new]
    fn new(settings: Data<Settings>, kind: Data<Kind>) -> Self {
        Self::following(gym::Env::new(settings.0, 0), kind.0)
    }

    /// Converting `Data` runs Python, which may switch threads, so no borrow is held meanwhile.
    fn reset(this: &Bound<'_, Self>, reset: Reset) -> PyResult<()> {
        let mut this = this.try_borrow_mut().map_err(busy)?;
        let starts = reset.starts(1, this.env.settings().dealing)?;
        reset.suits.into_iter().for_each(|suits| this.env.set_next_suits(suits.0));
        starts
            .into_iter()
            .flatten()
            .flatten()
            .try_for_each(|start| this.restart(start))
            .map_err(bad_value)
    }

    fn step(&mut self, action: i64, meant: Option<&str>) -> PyResult<(f32, Option<String>)> {
        let action = arrays::action(action).map_err(bad_value)?;
        Ok(outcome(match self.meant(action, meant) {
            Some(meant) => self.env.play(meant).map(|step| self.note(&step)),
            None => self.act(action),
        }))
    }

    fn compact<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        Kind::Compact.observe(py, self.env.view(), self.env.moves_left())
    }

    fn observe<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        self.kind.observe(py, self.env.view(), self.env.moves_left())
    }

    fn mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_slice(py, &arrays::flags(&self.env.mask()))
    }

    fn progress(&self) -> Progress {
        progress(self.env.info())
    }

    fn view(this: PyRef<'_, Self>) -> Data<View> {
        Data(*this.env.view())
    }

    fn text(&self) -> String {
        self.env.view().to_string()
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
        Ok(match arrays::action(action).map_err(bad_value)? {
            Action::RESIGN => Some("resign".to_owned()),
            action => self
                .meant(action, meant)
                .or(action.to_move(self.env.view()))
                .as_ref()
                .map(Move::to_string),
        })
    }

    fn record(this: PyRef<'_, Self>, agent: &str) -> Data<Record> {
        let Self { env, kind, deal, .. } = &*this;
        let mut record = Record::new(deal.clone(), env.view().suits(), env.view().dealing(), agent);
        record.move_limit = Some(env.settings().move_limit.get().into());
        record.settings.insert("observation".to_owned(), json!(kind));
        record.settings.insert("mask".to_owned(), json!(env.settings().mask));
        record.moves = this.moves.clone();
        record.result = Some(this.env.info().ending.map_or(Outcome::Unfinished, Outcome::from));
        Data(record)
    }

    fn sample(&self, seed: u64) -> Self {
        Self::following(self.env.sample(&mut ChaCha8Rng::seed_from_u64(seed)), self.kind)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        pickled::<Self>(py, self)
    }

    #[staticmethod]
    fn load(state: &str) -> PyResult<Self> {
        decode(state)
    }
}
