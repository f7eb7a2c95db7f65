//! Many plan environments, stepped at once.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use spider_gym_env::ndarray::Array2;
use spider_gym_env::{Autoreset, BatchError, Ending, Info, Settings, Start};

use super::{PlanEnv, PlanObservation, PlanSettings, PlanStep};
use spider_gym_io::for_each_on;

/// Many [`PlanEnv`]s that step together, and reset themselves.
///
/// A slot has the deals of the same slot in a [`Batch`](spider_gym_env::Batch), whatever the number
/// of slots or of threads. Serde carries the whole state but the threads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlanBatch {
    autoreset: Autoreset,
    step_limit: Option<NonZeroU32>,
    slots: Vec<Slot>,
    #[serde(skip)]
    threads: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Slot {
    env: PlanEnv,
    /// The steps of its episode, refused ones too.
    steps: u32,
    /// The end of the episode that its last step replaced.
    #[serde(skip)]
    ended: Option<PlanEnv>,
}

/// The observations of a batch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlanRows<Value> {
    /// A row for each slot's view.
    pub views: Array2<Value>,
    /// A row for each plan, slot after slot.
    pub plans: Array2<Value>,
    /// Slot `i` has the plans from `offsets[i]` up to `offsets[i + 1]`.
    pub offsets: Vec<usize>,
}

/// A method that takes a slot's index panics if there is no such slot, as indexing does.
impl PlanBatch {
    /// A batch on one thread, with each slot at its first random deal.
    pub fn new(settings: Settings, plans: PlanSettings, slots: usize, seed: u64) -> Self {
        let slot = |index| Slot {
            env: PlanEnv::in_slot(settings, plans, seed, index),
            steps: 0,
            ended: None,
        };
        let slots = (0..slots).map(slot).collect();
        Self { autoreset: Autoreset::default(), step_limit: None, slots, threads: 1 }
    }

    /// The same batch, which starts new episodes at another time than in the same step.
    #[must_use]
    pub fn with_autoreset(self, autoreset: Autoreset) -> Self {
        Self { autoreset, ..self }
    }

    /// The same batch, which also truncates an episode after this many steps, refused ones too.
    #[must_use]
    pub fn with_step_limit(self, step_limit: Option<NonZeroU32>) -> Self {
        Self { step_limit, ..self }
    }

    /// Works on this many threads, the caller's among them.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = threads;
    }

    /// How many games it holds.
    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    /// A slot's environment.
    pub fn env(&self, slot: usize) -> &PlanEnv {
        &self.slots[slot].env
    }

    /// The same, to choose its next mode or seed.
    pub fn env_mut(&mut self, slot: usize) -> &mut PlanEnv {
        &mut self.slots[slot].env
    }

    /// The end of the episode that the last step ended and replaced, if it did.
    pub fn ended(&self, slot: usize) -> Option<&PlanEnv> {
        self.slots[slot].ended.as_ref()
    }

    /// Where a slot's current episode stands: its ending, runs and moves.
    pub fn info(&self, slot: usize) -> Info {
        self.slots[slot].info(self.step_limit)
    }

    /// Starts an episode in each slot that `starts` has one for. A finished game is passed over.
    pub fn reset(&mut self, starts: impl IntoIterator<Item = Option<Start>, IntoIter: Send>) {
        let due =
            self.slots.iter_mut().zip(starts).filter_map(|(slot, start)| Some((slot, start?)));
        for_each_on(self.threads, due, |(slot, start)| slot.restart(start));
    }

    /// Plays one plan in each slot, and starts new episodes as its [`Autoreset`] says. An action that
    /// names no plan changes nothing in its slot, and is flagged in its info.
    pub fn step(&mut self, actions: &[usize]) -> Result<Vec<PlanStep>, BatchError> {
        let (expected, found) = (self.slots(), actions.len());
        if found != expected {
            return Err(BatchError::Size { name: "actions", expected, found });
        }
        let mut steps = vec![PlanStep::default(); expected];
        let jobs = self.slots.iter_mut().zip(actions).zip(&mut steps);
        for_each_on(self.threads, jobs, |((slot, &action), step)| {
            *step = slot.step(action, self.autoreset, self.step_limit);
        });
        Ok(steps)
    }

    /// Every slot's observation.
    pub fn observe<O: PlanObservation>(&self) -> PlanRows<O::Value> {
        let counts = self.slots.iter().map(|slot| slot.env.plan_count());
        let mut offsets = vec![0];
        counts.clone().for_each(|count| offsets.push(offsets[offsets.len() - 1] + count));
        let mut views = Array2::default((self.slots(), O::LEN));
        let mut plans = Array2::default((offsets[self.slots()], O::PLAN_LEN));
        let mut rest = plans.as_slice_mut().unwrap_or_default();
        let rows =
            counts.map(|count| rest.split_off_mut(..count * O::PLAN_LEN).unwrap_or_default());
        let rows = views.as_slice_mut().unwrap_or_default().chunks_exact_mut(O::LEN).zip(rows);
        for_each_on(self.threads, self.slots.iter().zip(rows), |(slot, (view, plans))| {
            slot.env.observe_into::<O>(view, plans);
        });
        PlanRows { views, plans, offsets }
    }
}

impl Slot {
    fn info(&self, step_limit: Option<NonZeroU32>) -> Info {
        let mut info = self.env.info();
        let is_due = step_limit.is_some_and(|limit| self.steps >= limit.get());
        info.ending = info.ending.or(is_due.then_some(Ending::Truncated));
        info
    }

    fn restart(&mut self, start: Start) {
        if self.env.reset(start).is_ok() {
            self.steps = 0;
        }
    }

    fn step(&mut self, action: usize, autoreset: Autoreset, limit: Option<NonZeroU32>) -> PlanStep {
        let (mut step, mut refused, mut is_due) = (PlanStep::default(), false, false);
        self.ended = None;
        match (self.info(limit).ending, autoreset) {
            (None, _) => {
                self.steps = self.steps.saturating_add(1);
                refused = self.env.step(action).map(|played| step = played).is_err();
                is_due = limit.is_some_and(|limit| self.steps == limit.get());
            }
            (Some(_), Autoreset::Disabled) => refused = true,
            (Some(_), _) => self.restart(Start::Next),
        }
        step.info = self.info(limit);
        (step.info.refused, step.info.is_at_step_limit) = (refused, is_due);
        if step.info.ending.is_some() && autoreset == Autoreset::SameStep {
            self.ended = Some(self.env.clone());
            self.restart(Start::Next);
        }
        step
    }
}
