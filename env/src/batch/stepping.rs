//! The inner loop of a batch.

use std::num::NonZeroU32;

use super::buffers::BuffersMut;
use super::slots::{Autoreset, Slot};
use crate::gym::log::Log;
use crate::gym::successors::Successors;
use crate::{Action, Compact, DealPool, Episode, Observation, RefusedAction, Settings, prefetch};

/// A group's games fit in the first-level cache.
const GROUP: usize = 8;

/// One thread's share of a step. All that it calls is inlined, so that it is compiled once for
/// each set of vector instructions.
pub struct Stepping<'a, 'b, O: Observation> {
    pub slots: &'a mut [Slot<Episode<O>>],
    pub actions: &'a [Action],
    pub settings: &'a Settings,
    pub pool: Option<&'a DealPool>,
    pub autoreset: Autoreset,
    pub step_limit: Option<NonZeroU32>,
    pub out: &'a mut BuffersMut<'b, O>,
    /// `out` holds the observations of the step before.
    pub is_current: bool,
    /// Logs are flushed all in one step. Each in its own time would wait for memory.
    pub flushes: bool,
}

impl<O: Observation> pulp::WithSimd for Stepping<'_, '_, O> {
    type Output = ();

    /// Each stage goes through a whole group before the next starts. Done game by game, a stage's
    /// vector loads would stall on the bytes that the stage before it has only just stored.
    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Self {
            slots,
            actions,
            settings,
            pool,
            autoreset,
            step_limit,
            out,
            is_current,
            flushes,
        } = self;
        // Slices of one known length need no bounds checks in the loops.
        let count = slots.len();
        let (actions, infos, rewards) =
            (&actions[..count], &mut out.infos[..count], &mut out.rewards[..count]);
        let (terminated, truncated) = (&mut out.terminated[..count], &mut out.truncated[..count]);
        let masks = &mut out.masks.as_chunks_mut().0[..count];
        let observations = &mut out.observations[..count * O::LEN];

        let mut successors =
            settings.mask.forbid_repeats.then(|| [(); GROUP].map(|()| Successors::new()));

        if flushes {
            flush_logs(slots);
        }
        prefetch::for_writing(infos);
        prefetch::for_writing(rewards);
        prefetch::for_writing(terminated);
        prefetch::for_writing(truncated);
        for first in (0..count).step_by(GROUP) {
            let group = first..count.min(first + GROUP);
            for index in group.clone() {
                if let Some(ahead) = masks.get(index + GROUP) {
                    prefetch::for_writing(ahead);
                    let episode = &slots[index + GROUP].env;
                    prefetch::for_writing(episode.game.view().tableau());
                    if successors.is_some() {
                        prefetch::for_writing(&episode.masker);
                    }
                }
                fetch_third::<O>(observations, index, 0, is_current);
                let (slot, info) = (&mut slots[index], &mut infos[index]);
                match slot.env.act(actions[index], info) {
                    Ok(()) => {}
                    Err(RefusedAction::EpisodeOver) => slot.pass(settings, pool, autoreset, info),
                    Err(_) => info.refused = true,
                }
            }
            if let Some(successors) = &mut successors {
                for (Slot { env: episode, .. }, listed) in
                    slots[group.clone()].iter().zip(successors)
                {
                    episode.masker.list(episode.game.view(), listed);
                }
                let next = slots[group.end..].iter().zip(&actions[group.end..]).take(GROUP);
                for (Slot { env: episode, .. }, &action) in next {
                    episode.masker.prefetch(episode.game.view(), action);
                }
            }
            for index in group.clone() {
                fetch_third::<O>(observations, index, 1, is_current);
                let (slot, info, mask) = (&mut slots[index], &mut infos[index], &mut masks[index]);
                if is_current {
                    slot.env.prefetch(&observations[index * O::LEN..]);
                }
                let listed = successors.as_ref().map(|all| &all[index % GROUP]);
                rewards[index] = slot.env.conclude(settings, info, mask, listed);
                let is_due = slot.count_step(autoreset, step_limit, info);
                terminated[index] = info.terminated();
                truncated[index] = info.truncated();
                if is_due {
                    slot.env.observe(&mut out.final_observations[index * O::LEN..]);
                    out.final_masks.as_chunks_mut().0[index] = *mask;
                    slot.restart(settings, pool);
                    slot.env.write_mask(mask);
                }
            }
            for index in group.clone() {
                fetch_third::<O>(observations, index, 2, is_current);
                slots[index].env.prepare();
            }
            let rows = observations[first * O::LEN..].chunks_exact_mut(O::LEN);
            for (slot, observation) in slots[group].iter_mut().zip(rows) {
                if is_current {
                    slot.env.observe_again(observation);
                } else {
                    slot.env.observe(observation);
                }
            }
        }
    }
}

#[inline(never)]
fn flush_logs<O: Observation>(slots: &mut [Slot<Episode<O>>]) {
    for group in slots.chunks_mut(4 * GROUP) {
        group.iter().filter_map(|slot| slot.env.log.as_ref()).for_each(Log::prefetch);
        group.iter_mut().filter_map(|slot| slot.env.log.as_mut()).for_each(Log::flush);
    }
}

/// Each stage fetches a third of a long row that is to be written whole, so memory works meanwhile.
#[inline(always)]
fn fetch_third<O: Observation>(rows: &[O::Value], index: usize, third: usize, is_current: bool) {
    if O::LEN > Compact::LEN && !is_current {
        let row = &rows[index * O::LEN..][..O::LEN];
        prefetch::for_writing(&row[third * O::LEN / 3..(third + 1) * O::LEN / 3]);
    }
}
