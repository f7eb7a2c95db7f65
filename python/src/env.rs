//! One environment, which remembers its episode for the record.

use numpy::PyArray1;
use pyo3::prelude::*;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use serde_json::json;
use spider_gym_env::{
    self as gym, Action, Compact, Dealing, Ending, FinishedStart, Game, Info, Mask, Move,
    RefusedAction, Settings, Start, Status, Suits, View,
};
use spider_gym_eval::{Deal, Outcome, Record};

use crate::arrays::{self, Kind};
use crate::data::{Data, Pickled, bad_value, busy, decode, pickled};

#[pyclass(module = "spider_gym._native")]
#[derive(Serialize, Deserialize)]
pub struct Env {
    pub env: gym::Env<Compact>,
    kind: Kind,
    deal: Deal,
    pub moves: Vec<String>,
}

/// What a player has to choose from.
pub struct Turn {
    pub view: View,
    pub mask: Mask,
    pub is_over: bool,
}

impl Turn {
    pub fn new(view: &View, mask: Mask, info: Info) -> Self {
        Self { view: *view, mask, is_over: info.ending.is_some() }
    }
}

/// A record with no moves yet, and with the settings that sway a policy's play.
pub fn new_record(deal: Deal, view: &View, agent: &str, settings: &Settings, kind: Kind) -> Record {
    let mut record = Record::new(deal, view.suits(), view.dealing(), agent);
    record.move_limit = Some(settings.move_limit.get().into());
    record.settings.insert("observation".to_owned(), json!(kind));
    record.settings.insert("mask".to_owned(), json!(settings.mask));
    record
}

/// Where an episode starts, if it can start at this deal.
pub fn start_at(deal: &Deal, dealing: Dealing) -> PyResult<Start> {
    match deal {
        Deal::Id(id) => Ok(Start::Deal(*id)),
        Deal::Position(position) => {
            let game = Game::from_position(position, dealing).map_err(bad_value)?;
            let is_playing = game.view().status() == Status::Playing;
            let cause = "an episode can't start from a game that is already over";
            is_playing.then(|| Start::Game(game.into())).ok_or_else(|| bad_value(cause))
        }
    }
}

impl Env {
    /// Takes an environment that has just begun an episode.
    pub fn following(env: gym::Env<Compact>, kind: Kind) -> Self {
        let position = || Deal::Position(env.game().position().into());
        Self { deal: env.deal().map_or_else(position, Deal::Id), env, kind, moves: Vec::new() }
    }

    fn restart(&mut self, start: Start) -> Result<(), FinishedStart> {
        self.env.reset(start)?;
        *self = Self::following(self.env.clone(), self.kind);
        Ok(())
    }

    pub fn act(&mut self, action: Action) -> Result<f32, RefusedAction> {
        let step = self.env.step(action)?;
        self.moves.extend(step.info.played.as_ref().map(Move::to_string));
        Ok(step.reward)
    }
}

#[pymethods]
impl Env {
    #[new]
    fn new(settings: Data<Settings>, kind: Data<Kind>) -> Self {
        Self::following(gym::Env::new(settings.0, 0), kind.0)
    }

    /// Converting `Data` runs Python, which may switch threads, so no borrow is held meanwhile.
    fn reset(
        this: &Bound<'_, Self>,
        seed: Option<u64>,
        deal: Option<Data<Deal>>,
        suits: Option<Data<Suits>>,
    ) -> PyResult<()> {
        let mut this = this.try_borrow_mut().map_err(busy)?;
        let dealing = this.env.settings().dealing;
        let chosen = deal.map(|deal| start_at(&deal.0, dealing)).transpose()?;
        suits.into_iter().for_each(|suits| this.env.set_next_suits(suits.0));
        let random = seed.map(Start::Seed).or(chosen.is_none().then_some(Start::Next));
        random
            .into_iter()
            .chain(chosen)
            .try_for_each(|start| this.restart(start))
            .map_err(bad_value)
    }

    /// The reward, and why the action was refused, if it was.
    fn step(&mut self, action: i64) -> PyResult<(f32, Option<String>)> {
        Ok(match self.act(arrays::action(action).map_err(bad_value)?) {
            Ok(reward) => (reward, None),
            Err(cause) => (0.0, Some(cause.to_string())),
        })
    }

    fn observe<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        self.kind.observe(py, self.env.view(), self.env.moves_left())
    }

    fn mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_slice(py, &arrays::flags(&self.env.mask()))
    }

    /// Terminated, truncated, won, the runs and the moves.
    fn progress(&self) -> (bool, bool, bool, u8, u32) {
        let info = self.env.info();
        let won = info.ending == Some(Ending::Won);
        (info.terminated(), info.truncated(), won, info.runs, info.moves)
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

    fn move_of(&self, action: i64) -> PyResult<Option<String>> {
        Ok(match arrays::action(action).map_err(bad_value)? {
            Action::RESIGN => Some("resign".to_owned()),
            action => action.to_move(self.env.view()).as_ref().map(Move::to_string),
        })
    }

    fn record(this: PyRef<'_, Self>, agent: &str) -> Data<Record> {
        let Self { env, kind, deal, .. } = &*this;
        let mut record = new_record(deal.clone(), env.view(), agent, env.settings(), *kind);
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
