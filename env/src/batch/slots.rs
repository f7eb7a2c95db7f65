//! What every batch has: episodes in slots, their autoreset, a step limit, a pool of deals and threads.

use std::io;
use std::num::NonZeroU32;
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::thread_pool::ThreadPool;
use crate::{
    DealId, DealPool, Ending, Episode, FinishedGame, FinishedStart, Game, Info, Observation,
    PoolError, Start, Suits, View,
};

/// What a kind of environment gives to be stepped in [`Slots`].
pub trait Environment: Send {
    /// The settings that it needs from outside, which all slots share.
    type Shared: Default + Sync;
    /// The kind that its episode keeps up to date.
    type Observation: Observation;

    /// Its game, and how that stands.
    fn episode(&self) -> &Episode<Self::Observation>;
    /// The same, to change.
    fn episode_mut(&mut self) -> &mut Episode<Self::Observation>;
    /// Begins an episode. `start` is not a finished game.
    fn restart(&mut self, start: Start, shared: &Self::Shared);
}

/// When a batch starts a slot's next episode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Autoreset {
    /// In the step that ends one, whose last observation and mask are kept apart.
    #[default]
    SameStep,
    /// In the step after that, which ignores the slot's action.
    NextStep,
    /// Never. Until it is [reset](Slots::reset), the slot reports its ending and refuses actions.
    Disabled,
}

/// Why a batch could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BatchError {
    /// An array doesn't fit the number of slots.
    #[error("`{name}` must hold {expected} values, not {found}")]
    Size {
        /// The array.
        name: &'static str,
        /// The length that is needed.
        expected: usize,
        /// Its own.
        found: usize,
    },
    /// The system refused a thread.
    #[error("can't start the batch's threads: {0}")]
    Threads(io::Error),
}

/// The games of a batch. Both kinds of batch dereference to it.
///
/// A slot's episodes depend on the seed, its index and its actions: not on the number of slots or
/// of threads. Serde carries the whole state but the threads. A method that takes a slot's index
/// panics if there is no such slot, as indexing does.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(serialize = "E: Serialize, E::Shared: Serialize"))]
#[serde(bound(deserialize = "E: DeserializeOwned, E::Shared: DeserializeOwned"))]
pub struct Slots<E: Environment> {
    #[serde(default)]
    pub(super) settings: E::Shared,
    #[serde(default)]
    pub(super) autoreset: Autoreset,
    pub(super) step_limit: Option<NonZeroU32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) pool: Option<DealPool>,
    pub(super) slots: Vec<Slot<E>>,
    #[serde(skip)]
    pub(super) thread_pool: ThreadPool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Slot<E> {
    #[serde(rename = "episode", alias = "env")]
    pub env: E,
    #[serde(default)]
    next: Start,
    /// The steps of its episode, refused ones too.
    #[serde(default)]
    steps: u32,
}

/// A step is the action, or [`pass`](Self::pass) if the episode is over, and then
/// [`count_step`](Self::count_step).
impl<E: Environment> Slot<E> {
    #[cold]
    pub fn restart(&mut self, shared: &E::Shared, pool: Option<&DealPool>) {
        let (drawn, start) = self.env.episode_mut().draw(std::mem::take(&mut self.next), pool);
        self.env.restart(start, shared);
        (self.env.episode_mut().drawn, self.steps) = (drawn, 0);
    }

    #[cold]
    pub fn pass(
        &mut self,
        shared: &E::Shared,
        pool: Option<&DealPool>,
        autoreset: Autoreset,
        info: &mut Info,
    ) {
        match autoreset {
            Autoreset::Disabled => info.refused = true,
            _ => self.restart(shared, pool),
        }
        // This step is no episode's, so counting it must give 0.
        self.steps = u32::MAX;
    }

    /// Fills in the ending, and returns whether the next episode is due in this same step.
    #[inline(always)]
    pub fn count_step(
        &mut self,
        autoreset: Autoreset,
        limit: Option<NonZeroU32>,
        info: &mut Info,
    ) -> bool {
        let Episode { ending, deal, log, .. } = self.env.episode_mut();
        self.steps = self.steps.wrapping_add(1);
        if let Some(limit) = limit {
            info.is_at_step_limit = self.steps == limit.get();
            *ending = ending.or(info.is_at_step_limit.then_some(Ending::Truncated));
        }
        info.ending = *ending;
        let Some(ending) = *ending else { return false };
        log.iter_mut().for_each(|log| log.end(*deal, ending));
        autoreset == Autoreset::SameStep
    }
}

impl<E: Environment> Slots<E> {
    /// These environments, on one thread.
    pub fn new(settings: E::Shared, envs: impl IntoIterator<Item = E>) -> Self {
        let slots = envs.into_iter().map(|env| Slot { env, next: Start::Next, steps: 0 }).collect();
        let (autoreset, thread_pool) = (Autoreset::default(), ThreadPool::default());
        Self { settings, autoreset, step_limit: None, pool: None, slots, thread_pool }
    }

    /// Chooses when new episodes start. By default it is in the same step.
    pub fn set_autoreset(&mut self, autoreset: Autoreset) {
        self.autoreset = autoreset;
    }

    /// Truncates an episode after this many steps. Refused actions count here, so that a learner
    /// that ignores the mask can't stall for ever.
    pub fn set_step_limit(&mut self, step_limit: Option<NonZeroU32>) {
        self.step_limit = step_limit;
        let is_past = |slot: &&mut Slot<E>| step_limit.is_some_and(|most| slot.steps >= most.get());
        for slot in self.slots.iter_mut().filter(is_past) {
            slot.env.episode_mut().ending.get_or_insert(Ending::Truncated);
        }
    }

    /// Its step limit.
    pub fn step_limit(&self) -> Option<NonZeroU32> {
        self.step_limit
    }

    /// Draws its next random deals from a pool, or with none from all the training deals.
    pub fn set_pool(&mut self, pool: Option<DealPool>) {
        self.pool = pool;
        self.slots.iter_mut().for_each(|slot| slot.env.episode_mut().drawn = None);
    }

    /// Changes the [weights](DealPool::set_weights) of its pool.
    pub fn set_weights(&mut self, weights: &[f64]) -> Result<(), PoolError> {
        self.pool.as_mut().ok_or(PoolError::Missing)?.set_weights(weights)
    }

    /// The index of a slot's deal in the pool, if it was drawn from there.
    pub fn pool_index(&self, slot: usize) -> Option<u32> {
        self.env(slot).episode().drawn
    }

    /// Keeps the moves of each episode that starts from now on, for [`last_game`](Self::last_game).
    pub fn keep_games(&mut self) {
        self.slots
            .iter_mut()
            .for_each(|slot| _ = slot.env.episode_mut().log.get_or_insert_default());
    }

    /// The last game that a slot played to its end, if games are [kept](Self::keep_games).
    pub fn last_game(&self, slot: usize) -> Option<FinishedGame> {
        self.env(slot).episode().log.as_ref()?.last()
    }

    /// Steps on this many threads, the caller's among them, and at most one for each slot.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), BatchError> {
        self.thread_pool = ThreadPool::new(threads.min(self.slots()), self.slots())
            .map_err(BatchError::Threads)?;
        Ok(())
    }

    /// How many games it holds.
    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    /// A slot's environment.
    pub fn env(&self, slot: usize) -> &E {
        &self.slots[slot].env
    }

    /// What a slot's player knows.
    pub fn view(&self, slot: usize) -> &View {
        self.game(slot).view()
    }

    /// How many moves remain in a slot before the move limit.
    pub fn moves_left(&self, slot: usize) -> u16 {
        self.env(slot).episode().moves_left
    }

    /// Where a slot's current episode stands: its ending, runs and moves.
    pub fn info(&self, slot: usize) -> Info {
        self.env(slot).episode().info()
    }

    /// A slot's true game, for showing and saving it. An honest agent isn't given this.
    pub fn game(&self, slot: usize) -> &Game {
        &self.env(slot).episode().game
    }

    /// A slot's deal, if it has a number. An honest agent isn't given this.
    pub fn deal(&self, slot: usize) -> Option<DealId> {
        self.env(slot).episode().deal
    }

    /// Gives a slot the random deals that it would have in a new batch with this seed.
    pub fn set_next_seed(&mut self, slot: usize, seed: u64) {
        self.slots[slot].env.episode_mut().reseed(seed, slot as u64);
    }

    /// Sets the mode of a slot's next episode and of those after it.
    pub fn set_next_suits(&mut self, slot: usize, suits: Suits) {
        self.slots[slot].env.episode_mut().suits = suits;
    }

    /// Sets where a slot's next episode starts. Those after it get random deals again.
    pub fn set_next_start(&mut self, slot: usize, start: Start) -> Result<(), FinishedStart> {
        self.slots[slot].next = start.checked()?;
        Ok(())
    }

    /// Abandons a slot's episode for its next one. Observe the batch to see it.
    pub fn reset(&mut self, slot: usize) {
        self.slots[slot].restart(&self.settings, self.pool.as_ref());
    }

    /// The same for each slot whose flag is set, on all its threads.
    pub fn reset_each(&mut self, flags: &[bool]) {
        let (count, pool) = (self.slots(), self.pool.as_ref());
        let due = self.slots.iter_mut().zip(flags).filter(|(_, flag)| **flag);
        share(&mut self.thread_pool, count, due, |(slot, _)| slot.restart(&self.settings, pool));
    }

    /// Does slow work with each environment and its job, on all its threads.
    pub fn for_each<J>(
        &mut self,
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&E, J) + Sync,
    ) {
        let count = self.slots();
        let jobs = self.slots.iter_mut().zip(jobs);
        share(&mut self.thread_pool, count, jobs, |(slot, job)| work(&slot.env, job));
    }

    /// A step of an environment that is slow enough to be stepped one slot at a time. `act` plays an
    /// action in an episode that goes on, and gives `None` if it is refused.
    pub fn step_each<A: Sync, T: Send>(
        &mut self,
        actions: &[A],
        act: impl Fn(&mut E, &A) -> Option<T> + Sync,
    ) -> Result<Vec<Stepped<T, E>>, BatchError>
    where
        E: Clone,
    {
        check_size("actions", actions.len(), self.slots())?;
        let Self { settings, autoreset, step_limit, pool, slots, thread_pool } = self;
        let blank = |_| Stepped { played: None, info: Info::default(), ended: None };
        let mut steps: Vec<_> = actions.iter().map(blank).collect();
        let jobs = slots.iter_mut().zip(actions).zip(&mut steps);
        share(thread_pool, actions.len(), jobs, |((slot, action), step)| {
            let Stepped { played, info, ended } = step;
            if slot.env.episode().ending.is_some() {
                slot.pass(settings, pool.as_ref(), *autoreset, info);
            } else {
                *played = act(&mut slot.env, action);
                info.refused = played.is_none();
            }
            *info = Info { refused: info.refused, ..slot.env.episode().info() };
            if slot.count_step(*autoreset, *step_limit, info) {
                *ended = Some(Box::new(slot.env.clone()));
                slot.restart(settings, pool.as_ref());
            }
        });
        Ok(steps)
    }
}

/// What [`Slots::step_each`] did in one slot.
#[derive(Debug)]
pub struct Stepped<T, E> {
    /// What `act` gave, if the action was played.
    pub played: Option<T>,
    /// Where the step left the episode.
    pub info: Info,
    /// The end of the episode, if the step replaced it.
    pub ended: Option<Box<E>>,
}

/// Each thread takes the next job as soon as it is free, whatever its share of the slots.
fn share<J>(
    pool: &mut ThreadPool,
    slots: usize,
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J) + Sync,
) {
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
    pool.run(slots, |_| || std::iter::from_fn(next).for_each(&work));
}

pub(super) fn check_size(
    name: &'static str,
    found: usize,
    expected: usize,
) -> Result<(), BatchError> {
    if found == expected { Ok(()) } else { Err(BatchError::Size { name, expected, found }) }
}
