//! Many games, stepped at once.

mod buffers;
mod slots;
mod stepping;
mod thread_pool;

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::time::Instant;
use std::{hint, thread};

use buffers::Stamp;
pub use buffers::{Buffers, BuffersMut, Destination};
use serde::{Deserialize, Serialize};
pub use slots::{Autoreset, BatchError, Environment, Slots, Stepped};
use stepping::Stepping;

use crate::gym::log::Log;
use crate::{Action, Episode, Features, Mask, Observation, Settings, Start};

/// Many environments that step together, allocate nothing, and reset themselves. [`Slots`] has more
/// of its methods.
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
#[derive(Debug, Serialize, Deserialize, derive_more::Deref, derive_more::DerefMut)]
#[serde(bound = "", transparent)]
pub struct Batch<O: Observation = Features> {
    #[deref]
    #[deref_mut]
    slots: Slots<Episode<O>>,
    #[serde(skip)]
    stamp: Stamp,
    /// The steps since its logs were flushed.
    #[serde(skip)]
    unflushed: usize,
}

/// The settings are kept once for the batch, so that more games fit in the cache.
impl<O: Observation> Environment for Episode<O> {
    type Shared = Settings;
    type Observation = O;

    #[inline(always)]
    fn episode(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn episode_mut(&mut self) -> &mut Self {
        self
    }

    fn restart(&mut self, start: Start, settings: &Settings) {
        Episode::restart(self, start, settings);
    }
}

impl<O: Observation> Batch<O> {
    /// A batch on one thread, with each slot at its first random deal.
    pub fn new(settings: Settings, slots: usize, seed: u64) -> Self {
        let episodes = (0..slots as u64).map(|index| Episode::new(&settings, seed, index));
        Self { slots: Slots::new(settings, episodes), stamp: Stamp::default(), unflushed: 0 }
    }

    /// The same after [`Slots::set_autoreset`].
    #[must_use]
    pub fn with_autoreset(mut self, autoreset: Autoreset) -> Self {
        self.set_autoreset(autoreset);
        self
    }

    /// The same after [`Slots::set_step_limit`].
    #[must_use]
    pub fn with_step_limit(mut self, step_limit: Option<NonZeroU32>) -> Self {
        self.set_step_limit(step_limit);
        self
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.slots.settings
    }

    /// The actions allowed in a slot.
    pub fn mask(&self, slot: usize) -> Mask {
        self.env(slot).mask()
    }

    /// Writes every slot's current observation and mask.
    pub fn observe<'a>(&mut self, out: impl Into<Destination<'a, O>>) -> Result<(), BatchError> {
        let (out, _) = out.into().open(self.slots(), &mut self.stamp)?;
        let rows = out.observations.chunks_mut(O::LEN).zip(out.masks.as_chunks_mut().0);
        for (slot, (observation, mask)) in self.slots.slots.iter_mut().zip(rows) {
            slot.env.observe(observation);
            slot.env.write_mask(mask);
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
        slots::check_size("actions", actions.len(), self.slots())?;
        let (mut out, is_current) = out.into().open(self.slots(), &mut self.stamp)?;
        self.unflushed = (self.unflushed + 1) % Log::RECENT;
        let flushes = self.unflushed == 0;
        let Slots { settings, autoreset, step_limit, pool, slots, thread_pool } = &mut self.slots;
        let (settings, autoreset, step_limit) = (&*settings, *autoreset, *step_limit);
        let (mut slots, pool, arch) = (&mut slots[..], pool.as_ref(), pulp::Arch::new());
        thread_pool.run(slots.len(), |count| {
            let slots = slots.split_off_mut(..count).unwrap_or_default();
            let actions = actions.split_off(..count).unwrap_or_default();
            let mut out = out.split_off(count);
            move || {
                let out = &mut out;
                arch.dispatch(Stepping {
                    slots,
                    actions,
                    settings,
                    pool,
                    autoreset,
                    step_limit,
                    out,
                    is_current,
                    flushes,
                });
            }
        });
        Ok(())
    }
}
