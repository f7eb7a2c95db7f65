//! The trait that every bot implements.

use std::sync::Arc;
use std::time::Duration;

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};
use spider_gym_env::{Action, Move, Suits, View};

use crate::planner::{Candidate, Candidates};
use crate::value::net::SharedNet;
use crate::value::{Estimate, ValueFunction};
use crate::{BotError, Identity};

/// What an agent does on its turn.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Choice {
    /// Plays a move.
    Play(Move),
    /// Gives up.
    Resign,
    /// Gives up because something went wrong, and says what.
    Forfeit(String),
    /// Can't play at all, and says why: its program won't start, say. An evaluation ends with that
    /// error, and counts no game.
    Abort(String),
}

impl Choice {
    /// The environment's action for this choice, unless it is an illegal move or an abort.
    pub fn action(&self, view: &View) -> Option<Action> {
        match *self {
            Self::Play(chosen) => Action::from_move(chosen, view).ok(),
            Self::Resign | Self::Forfeit(_) => Some(Action::RESIGN),
            Self::Abort(_) => None,
        }
    }
}

/// No move means resigning.
impl From<Option<Move>> for Choice {
    fn from(chosen: Option<Move>) -> Self {
        chosen.map_or(Self::Resign, Self::Play)
    }
}

/// The player of one game. Its choices may depend only on its views, its settings and its seed.
pub trait Agent: Send {
    /// Chooses a move in a game that is not over.
    fn choose(&mut self, view: &View) -> Choice;

    /// The plan that its last move was part of, and then the rivals that it weighed, best first.
    /// `watch` and hints show them.
    fn prospects(&self) -> &[Prospect] {
        &[]
    }

    /// What it had to say of its last choice, such as a comment or a value. Records keep it.
    fn note(&self) -> Option<&Note> {
        None
    }

    /// All that it makes of the plans in a view, the best first, if it is an agent that weighs plans.
    fn analyse(&mut self, _view: &View) -> Result<Vec<AnalysedCandidate>, String> {
        Err("it weighs no plans".to_owned())
    }

    /// The places of some candidates that it didn't find itself, the best first. An agent that weighs
    /// no plans gives none.
    fn order(&mut self, _candidates: &Candidates) -> Result<Vec<usize>, String> {
        Ok(Vec::new())
    }

    /// An evaluation says this before the first choice: after how many moves it ends the game.
    fn set_move_limit(&mut self, _moves: u32) {}

    /// How long it has waited for work done outside the calling thread, which counts as its time.
    fn time_waited(&self) -> Duration {
        Duration::ZERO
    }

    /// What went wrong on the way without costing it the game, for `spider check`.
    fn mishap(&self) -> Option<&str> {
        None
    }
}

/// A plan that an agent has weighed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prospect {
    /// Its moves, from the position in which the agent weighed it.
    pub plan: Vec<Move>,
    /// The agent's estimate of winning after them, from 0 to 1.
    pub chance: f64,
}

impl Prospect {
    /// A plan, and the chance of winning after it.
    pub fn new(plan: Vec<Move>, chance: f64) -> Self {
        Self { plan, chance }
    }
}

/// Named values that go with a choice.
pub type Note = serde_json::Map<String, serde_json::Value>;

/// All that an agent found out about a plan.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AnalysedCandidate {
    /// The plan.
    pub candidate: Candidate,
    /// What the value function made of it.
    pub estimate: Estimate,
    /// How many rollouts it had.
    pub rollouts: usize,
    /// Their mean result. The n-th rollouts of all plans have the same cards.
    pub rollout_mean: Option<f64>,
    /// The agent's estimate of winning after it, from both.
    pub chance: f64,
}

/// A named way to play. It makes a fresh agent for each game, so no game can sway the next.
#[derive(Clone, derive_more::Debug)]
pub struct Bot {
    pub(crate) identity: Identity,
    #[debug(skip)]
    pub(crate) files: Vec<Arc<[u8]>>,
    pub(crate) is_calibrated: bool,
    pub(crate) net: Option<SharedNet>,
    #[debug(skip)]
    pub(crate) new_value: Option<Arc<NewValue>>,
    #[debug(skip)]
    pub(crate) new_agent: Arc<NewAgent>,
}

type NewValue = dyn Fn(Suits) -> Box<dyn ValueFunction> + Send + Sync;
type NewAgent = dyn Fn(&View, u64) -> Box<dyn Agent> + Send + Sync;

impl Bot {
    /// A bot whose agents come from `new_agent`, which is given a seed for the game.
    pub fn new<A: Agent + 'static>(
        name: &str,
        new_agent: impl Fn(u64) -> A + Send + Sync + 'static,
    ) -> Self {
        Self::by_view(name, move |_, seed| new_agent(seed))
    }

    /// The same, where `new_agent` is also given the game's first view.
    pub(crate) fn by_view<A: Agent + 'static>(
        name: &str,
        new_agent: impl Fn(&View, u64) -> A + Send + Sync + 'static,
    ) -> Self {
        Self {
            identity: Identity { name: name.to_owned(), ..Identity::default() },
            files: Vec::new(),
            is_calibrated: false,
            net: None,
            new_value: None,
            new_agent: Arc::new(move |first, seed| Box::new(new_agent(first, seed))),
        }
    }

    /// The same bot under another name, as two in one evaluation need.
    #[must_use]
    pub fn renamed(mut self, name: &str) -> Self {
        self.identity.name = name.to_owned();
        self
    }

    /// Notes a setting, for records.
    #[must_use]
    pub fn with_setting(mut self, key: &str, value: impl Into<serde_json::Value>) -> Self {
        self.identity.settings.insert(key.to_owned(), value.into());
        self
    }

    /// Notes the SHA-256 of the weights' file, for records.
    #[must_use]
    pub fn with_weights_hash_of(mut self, file: &[u8]) -> Self {
        self.identity.weights = Some(format!("{:x}", Sha256::digest(file)));
        self
    }

    /// The name that it was asked for by, with its settings.
    pub fn name(&self) -> &str {
        &self.identity.name
    }

    /// All that its records say of it.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// The files that its name points to, as they were read. [`Registry::bot_with`](crate::Registry::bot_with)
    /// makes the same bot from those, whatever has become of them.
    pub fn files(&self) -> &[Arc<[u8]>] {
        &self.files
    }

    /// Whether its chances of winning have been fitted to its results.
    pub fn is_calibrated(&self) -> bool {
        self.is_calibrated
    }

    /// Its value net.
    pub fn net(&self) -> Result<&SharedNet, BotError> {
        let advice = "name `neural`, or `neural:PATH` for a net from TD learning";
        let refusal = || format!("`{}` has no value net to judge by: {advice}", self.name());
        self.net.as_ref().ok_or_else(|| BotError::Other(refusal()))
    }

    /// What it ranks plans by in a mode, if it has a value function.
    pub fn value_function(&self, suits: Suits) -> Option<Box<dyn ValueFunction>> {
        Some(self.new_value.as_ref()?(suits))
    }

    pub(crate) fn with_value_function<V: ValueFunction + 'static>(
        self,
        new_value: impl Fn(Suits) -> V + Send + Sync + 'static,
    ) -> Self {
        Self { new_value: Some(Arc::new(move |suits| Box::new(new_value(suits)))), ..self }
    }

    /// The agent for a game that starts at `first`. Its seed depends on nothing but the arguments.
    pub fn agent(&self, first: &View, seed: u64) -> Box<dyn Agent> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(first.fingerprint());
        (self.new_agent)(first, rng.next_u64())
    }
}
