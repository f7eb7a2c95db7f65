//! Many games, stepped at once.

mod buffers;
mod stepping;
mod thread_pool;

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::time::Instant;
use std::{hint, io, thread};

use buffers::Stamp;
pub use buffers::{Buffers, BuffersMut, Destination};
use serde::{Deserialize, Serialize};
use stepping::Stepping;
use thread_pool::ThreadPool;

use crate::gym::action::Flags;
use crate::gym::episode::Episode;
use crate::{
    Action, DealId, Ending, Features, FinishedStart, Game, Info, Mask, Observation, Settings,
    Start, Suits, View,
};

/// Many environments that step together, allocate nothing, and reset themselves.
///
/// A slot's episodes depend on the seed, its index and its actions: not on the number of slots or
/// of threads. Serde carries the whole state but the threads.
///
/// ```
/// use spider_gym_env::{Action, Batch, Buffers, Compact, Settings};
///
/// let mut batch = Batch::<Compact>::new(Settings::default(), 64, 0);
/// let mut buffers = Buffers::new(64);
/// batch.observe(&mut buffers)?;
/// batch.step(&[Action::DEAL; 64], &mut buffers)?;
/// assert_eq!(batch.view(0).deals_left(), 4);
/// # Ok::<(), spider_gym_env::BatchError>(())
/// ```
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Batch<O: Observation = Features> {
    settings: Settings,
    #[serde(default)]
    autoreset: Autoreset,
    step_limit: Option<NonZeroU32>,
    slots: Vec<Slot<O>>,
    #[serde(skip)]
    thread_pool: ThreadPool,
    #[serde(skip)]
    stamp: Stamp,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "")]
struct Slot<O: Observation> {
    episode: Episode<O>,
    next: Start,
    /// The steps of its episode, refused ones too.
    #[serde(default)]
    steps: u32,
}

impl<O: Observation> Slot<O> {
    #[cold]
    fn restart(&mut self, settings: &Settings, mask: &mut Flags) {
        self.episode.restart(std::mem::take(&mut self.next), settings, mask);
        self.steps = 0;
    }

    /// Returns whether this step is the limit's last.
    fn count_step(&mut self, limit: NonZeroU32) -> bool {
        self.steps = self.steps.wrapping_add(1);
        let is_due = self.steps == limit.get();
        self.episode.ending = self.episode.ending.or(is_due.then_some(Ending::Truncated));
        is_due
    }
}

/// When a batch starts a slot's next episode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Autoreset {
    /// In the step that ends one, whose last observation and mask go to the final arrays.
    #[default]
    SameStep,
    /// In the step after that, which ignores the slot's action.
    NextStep,
    /// Never. Until it is [reset](Batch::reset), the slot reports its ending and refuses actions.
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

/// A method that takes a slot's index panics if there is no such slot, as indexing does.
impl<O: Observation> Batch<O> {
    /// A batch on one thread, with each slot at its first random deal.
    pub fn new(settings: Settings, slots: usize, seed: u64) -> Self {
        let slot = |index| Slot {
            episode: Episode::new(&settings, seed, index),
            next: Start::Next,
            steps: 0,
        };
        Self {
            slots: (0..slots as u64).map(slot).collect(),
            settings,
            autoreset: Autoreset::default(),
            step_limit: None,
            thread_pool: ThreadPool::default(),
            stamp: Stamp::default(),
        }
    }

    /// The same batch, which starts new episodes at another time than in the same step.
    #[must_use]
    pub fn with_autoreset(self, autoreset: Autoreset) -> Self {
        Self { autoreset, ..self }
    }

    /// The same batch, which also truncates an episode after this many steps. Refused actions
    /// count here, so that a learner that ignores the mask can't stall for ever.
    #[must_use]
    pub fn with_step_limit(self, step_limit: Option<NonZeroU32>) -> Self {
        Self { step_limit, ..self }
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

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What a slot's player knows.
    pub fn view(&self, slot: usize) -> &View {
        self.game(slot).view()
    }

    /// The actions allowed in a slot.
    pub fn mask(&self, slot: usize) -> Mask {
        let mut flags = [false; _];
        self.slots[slot].episode.write_mask(&mut flags);
        Mask(flags)
    }

    /// How many moves remain in a slot before the move limit.
    pub fn moves_left(&self, slot: usize) -> u16 {
        self.slots[slot].episode.moves_left
    }

    /// Where a slot's current episode stands: its ending, runs and moves.
    pub fn info(&self, slot: usize) -> Info {
        self.slots[slot].episode.info()
    }

    /// A slot's true game, for showing and saving it. An honest agent isn't given this.
    pub fn game(&self, slot: usize) -> &Game {
        &self.slots[slot].episode.game
    }

    /// A slot's deal, if it has a number. An honest agent isn't given this.
    pub fn deal(&self, slot: usize) -> Option<DealId> {
        self.slots[slot].episode.deal
    }

    /// Gives a slot the random deals that it would have in a new batch with this seed.
    pub fn set_next_seed(&mut self, slot: usize, seed: u64) {
        self.slots[slot].episode.reseed(seed, slot as u64);
    }

    /// Sets the mode of a slot's next episode and of those after it.
    pub fn set_next_suits(&mut self, slot: usize, suits: Suits) {
        self.slots[slot].episode.suits = suits;
    }

    /// Sets where a slot's next episode starts. Those after it get random deals again.
    pub fn set_next_start(&mut self, slot: usize, start: Start) -> Result<(), FinishedStart> {
        self.slots[slot].next = start.checked()?;
        Ok(())
    }

    /// Abandons a slot's episode for its next one. Call [`observe`](Self::observe) to see it.
    pub fn reset(&mut self, slot: usize) {
        self.slots[slot].restart(&self.settings, &mut [false; _]);
    }

    /// Writes every slot's current observation and mask.
    pub fn observe<'a>(&mut self, out: impl Into<Destination<'a, O>>) -> Result<(), BatchError> {
        let (out, _) = out.into().open(self.slots(), &mut self.stamp)?;
        let rows = out.observations.chunks_mut(O::LEN).zip(out.masks.as_chunks_mut().0);
        for (slot, (observation, mask)) in self.slots.iter_mut().zip(rows) {
            slot.episode.observe(observation);
            slot.episode.write_mask(mask);
        }
        Ok(())
    }

    /// Plays one action in each slot, and starts new episodes as its [`Autoreset`] says.
    ///
    /// An action that the mask forbids changes nothing in its slot, and is flagged in its info.
    pub fn step<'a>(
        &mut self,
        mut actions: &[Action],
        out: impl Into<Destination<'a, O>>,
    ) -> Result<(), BatchError> {
        buffers::check_size("actions", actions.len(), self.slots())?;
        let (mut out, is_current) = out.into().open(self.slots(), &mut self.stamp)?;
        let (settings, autoreset, arch) = (&self.settings, self.autoreset, pulp::Arch::new());
        let step_limit = self.step_limit;
        let mut slots = &mut self.slots[..];
        self.thread_pool.run(slots.len(), |count| {
            let slots = slots.split_off_mut(..count).unwrap_or_default();
            let actions = actions.split_off(..count).unwrap_or_default();
            let mut out = out.split_off(count);
            move || {
                let out = &mut out;
                arch.dispatch(Stepping {
                    slots,
                    actions,
                    settings,
                    autoreset,
                    step_limit,
                    out,
                    is_current,
                });
            }
        });
        Ok(())
    }
}
