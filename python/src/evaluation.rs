//! An evaluation's deals in shards, and a Python policy's games on one shard.

use std::sync::{Arc, Mutex};

use numpy::{PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;
use serde_json::Value;
use spider_gym_env::{self as gym, RefusedAction, Settings, Start, Suits};
use spider_gym_eval::{Deal, DealSet, Outcome, Record};

use crate::arrays::{self, Kind, Rows};
use crate::batch::MAX_SLOTS;
use crate::data::{Data, bad_value, encode, within};
use crate::env::{Env, new_record};

type Shard = (Suits, Vec<Deal>);

/// The deals of each mode in turn, a few at a time.
#[pyclass(frozen, module = "spider_gym._native")]
pub struct Shards {
    shards: Mutex<Box<dyn Iterator<Item = Shard> + Send>>,
    #[pyo3(get)]
    warnings: Vec<String>,
    #[pyo3(get)]
    modes: usize,
    /// A mode whose other deals are not wanted.
    skipped: Arc<Mutex<Option<Suits>>>,
}

#[pymethods]
impl Shards {
    /// `deals` is what `--deals` takes, or a list.
    #[new]
    #[pyo3(signature = (deals, suits, size, resume = false, luck = false))]
    fn new(
        deals: Data<Value>,
        suits: Data<Vec<Suits>>,
        size: Bound<'_, PyAny>,
        resume: bool,
        luck: bool,
    ) -> PyResult<Self> {
        let size = within("batch_size", &size, MAX_SLOTS)?;
        if suits.0.is_empty() {
            return Err(bad_value("`suits` holds no mode to play"));
        }
        let set = match deals.0 {
            Value::String(text) => DealSet::from_argument(&text),
            Value::Array(list) => DealSet::from_json(list),
            one => DealSet::from_json([one]),
        };
        let set = set.map_err(bad_value)?;
        let modes = set.modes_among(&suits.0).map_err(bad_value)?;
        if resume && set.has_fresh_deals() {
            return Err(bad_value(DealSet::NO_RESUMING));
        }
        let bias = set.luck_warning().filter(|_| luck);
        let warnings = set.warning().into_iter().chain(set.left_out(&modes)).chain(bias).collect();
        let (count, skipped) = (modes.len(), Arc::<Mutex<_>>::default());
        let unwanted = Arc::clone(&skipped);
        let shards = modes.into_iter().flat_map(move |suits| {
            let unwanted = Arc::clone(&unwanted);
            let is_wanted = move |_: &Deal| unwanted.lock().is_ok_and(|mode| *mode != Some(suits));
            let mut deals = set.deals(suits).take_while(is_wanted);
            let shards = std::iter::repeat_with(move || deals.by_ref().take(size).collect());
            shards.take_while(|shard: &Vec<_>| !shard.is_empty()).map(move |shard| (suits, shard))
        });
        Ok(Self { shards: Mutex::new(Box::new(shards)), warnings, modes: count, skipped })
    }

    /// Goes on to the mode after this one.
    fn skip(&self, suits: Data<Suits>) -> PyResult<()> {
        *self.skipped.lock().map_err(bad_value)? = Some(suits.0);
        Ok(())
    }

    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__(&self) -> PyResult<Option<Data<Shard>>> {
        Ok(self.shards.lock().map_err(bad_value)?.next().map(Data))
    }
}

/// A policy's games on some deals, played side by side.
#[pyclass(module = "spider_gym._native")]
pub struct PolicyGames {
    records: Vec<Record>,
    /// The games that go on, each with its record's place.
    open: Vec<(usize, Env)>,
    kind: Kind,
}

#[pymethods]
impl PolicyGames {
    /// `player` is its name, its seed and the hash of its weights.
    #[new]
    fn new(
        deals: Data<Vec<Deal>>,
        settings: Data<Settings>,
        kind: Data<Kind>,
        player: Data<(String, u64, Option<String>)>,
    ) -> PyResult<Self> {
        let (settings, kind, (agent, seed, weights)) = (settings.0, kind.0, player.0);
        let mut games = Self { records: Vec::new(), open: Vec::new(), kind };
        for (place, deal) in deals.0.into_iter().enumerate() {
            let game = deal.game(settings.suits, settings.dealing).map_err(bad_value)?;
            let mut record = new_record(deal, game.view(), &agent, &settings, kind);
            (record.seed, record.weights) = (Some(seed), weights.clone());
            record.result = Outcome::of(game.view());
            games.records.push(record);
            let mut env = gym::Env::new(settings, 0);
            if env.reset(Start::Game(game.into())).is_ok() {
                games.open.push((place, Env::following(env, kind)));
            }
        }
        Ok(games)
    }

    /// How many games go on.
    fn __len__(&self) -> usize {
        self.open.len()
    }

    fn observe<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyArray2<i8>>)> {
        let mut rows = Rows::default();
        for (_, Env { env, .. }) in &self.open {
            rows.push(env.view(), env.moves_left(), &arrays::flags(&env.mask()));
        }
        rows.into_arrays(py, self.kind)
    }

    fn step(&mut self, actions: PyReadonlyArray1<'_, i64>) -> PyResult<()> {
        let mut actions = actions.as_slice()?.iter();
        self.open.retain_mut(|(place, env)| {
            let Some(&action) = actions.next() else { return true };
            let record = &mut self.records[*place];
            (record.result, record.forfeit) = match take_turn(env, action) {
                Ok(None) => return true,
                Ok(outcome) => (outcome, None),
                Err(cause) => (Some(Outcome::Resigned), Some(cause)),
            };
            record.moves = std::mem::take(&mut env.moves);
            false
        });
        Ok(())
    }

    /// Each game's record, and whether the game has ended.
    fn records(&self) -> PyResult<Vec<(String, bool)>> {
        self.records.iter().map(|record| Ok((encode(record)?, record.result.is_some()))).collect()
    }
}

/// How the game ended, if it did, or the cause of a forfeit. Any agent may resign at any time.
fn take_turn(env: &mut Env, index: i64) -> Result<Option<Outcome>, String> {
    match env.act(arrays::action(index)?) {
        Ok(_) => Ok(env.env.info().ending.map(Outcome::from)),
        Err(RefusedAction::EarlyResign) => Ok(Some(Outcome::Resigned)),
        Err(cause) => Err(format!("illegal action {index}: {cause}")),
    }
}
