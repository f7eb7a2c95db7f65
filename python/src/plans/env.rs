//! One plan environment, which remembers its episode for the record.

use numpy::PyArray1;
use pyo3::prelude::*;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spider_gym_agents::{self as agents, Candidate, PlanSettings, RefusedPlan};
use spider_gym_env::{Move, Settings, View};
use spider_gym_eval::{Deal, Outcome, Record};

use super::rows::{self, Observer};
use crate::arrays::{Array, Kind};
use crate::data::{Data, Pickled, bad_value, busy, decode, pickled};
use crate::env::{Progress, deal_of, outcome, progress};
use crate::reset::Reset;

#[pyclass(module = "spider_gym._native")]
#[derive(Serialize, Deserialize)]
pub struct PlanEnv {
    pub env: agents::PlanEnv,
    kind: Kind,
    deal: Deal,
    moves: Vec<String>,
    #[serde(skip)]
    observer: Observer,
}

impl PlanEnv {
    /// Takes an environment that has just begun an episode.
    fn following(env: agents::PlanEnv, kind: Kind) -> Self {
        let deal = deal_of(env.deal(), env.game());
        Self { env, kind, deal, moves: Vec::new(), observer: Observer::default() }
    }

    fn act(&mut self, action: usize) -> Result<f32, RefusedPlan> {
        let step = self.env.step(action)?;
        self.moves.extend(step.moves.iter().map(Move::to_string));
        Ok(step.reward)
    }
}

#[pymethods]
impl PlanEnv {
    #[new]
    fn new(settings: Data<Settings>, plans: Data<PlanSettings>, kind: Data<Kind>) -> Self {
        Self::following(agents::PlanEnv::new(settings.0, plans.0, 0), kind.0)
    }

    fn reset(this: &Bound<'_, Self>, reset: Reset) -> PyResult<()> {
        let mut this = this.try_borrow_mut().map_err(busy)?;
        let starts = reset.starts(1, this.env.settings().0.dealing)?;
        reset.suits.into_iter().for_each(|suits| this.env.set_next_suits(suits.0));
        starts
            .into_iter()
            .flatten()
            .flatten()
            .try_for_each(|start| this.env.reset(start))
            .map_err(bad_value)?;
        (this.deal, this.moves) = (deal_of(this.env.deal(), this.env.game()), Vec::new());
        Ok(())
    }

    fn step(&mut self, py: Python<'_>, action: i64) -> PyResult<(f32, Option<String>)> {
        let action = rows::action(action, &self.env).map_err(bad_value)?;
        Ok(outcome(py.detach(|| self.act(action))))
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        self.observer.observe_one(py, self.kind, &self.env)
    }

    fn compact<'py>(&self, py: Python<'py>) -> Array<'py> {
        Kind::Compact.observe(py, self.env.view(), self.env.moves_left())
    }

    fn mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_iter(py, rows::mask(&self.env))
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

    fn plans(this: PyRef<'_, Self>) -> Data<Vec<Value>> {
        Data(described(&this.env))
    }

    fn record(this: PyRef<'_, Self>, agent: &str) -> Data<Record> {
        let Self { env, kind, deal, moves, .. } = &*this;
        let (view, (settings, plans)) = (env.view(), env.settings());
        let mut record = Record::new(deal.clone(), view.suits(), view.dealing(), agent);
        record.move_limit = Some(settings.move_limit.get().into());
        let terms = [
            ("observation", json!(kind)),
            ("plans", json!(plans.plans)),
            ("effort", json!(plans.effort)),
            ("hints", json!(plans.hints)),
            ("planner", json!(PlanSettings::VERSION)),
        ];
        record.settings = terms.map(|(key, value)| (key.to_owned(), value)).into();
        record.moves = moves.clone();
        record.result = Some(env.info().ending.map_or(Outcome::Unfinished, Outcome::from));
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

/// One for each action that the mask allows.
pub fn described(env: &agents::PlanEnv) -> Vec<Value> {
    let describe = |Candidate { moves, end, afterstate, beyond, score, .. }: &Candidate| {
        let moves: Vec<_> = moves.iter().map(Move::to_string).collect();
        let mut plan =
            json!({ "moves": moves, "end": end, "afterstate": afterstate, "beyond": beyond });
        if env.settings().1.hints {
            plan["score"] = json!(score);
        }
        plan
    };
    match env.plans() {
        [] => vec![json!({ "moves": [], "end": "resign" })],
        plans => plans.iter().map(describe).collect(),
    }
}
