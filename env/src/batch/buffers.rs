//! The caller's arrays, which a batch writes into.

use std::sync::atomic::{AtomicU64, Ordering};

use ndarray::{Array1, Array2, ArrayView2};

use super::slots::{BatchError, check_size};
use crate::prefetch::CACHE_LINE;
use crate::{Action, Info, Observation};

/// Arrays for a [`Batch`](crate::Batch) to write into, with one row for each slot.
///
/// By default, when an episode ends, its slot's observation and mask already belong to the next
/// episode, and the rest to the one that ended. Only a batch can change these arrays, so one that
/// gets the same buffers each step writes only what the step has changed.
#[derive(Clone, Debug)]
pub struct Buffers<O: Observation> {
    observations: Array2<O::Value>,
    masks: Array2<bool>,
    rewards: Vec<f32>,
    terminated: Vec<bool>,
    truncated: Vec<bool>,
    infos: Vec<Info>,
    final_observations: Array2<O::Value>,
    final_masks: Array2<bool>,
    stamp: Stamp,
}

/// The same arrays as [`Buffers`], borrowed from any memory, row after row.
#[derive(Debug)]
pub struct BuffersMut<'a, O: Observation> {
    /// As [`Buffers::observations`].
    pub observations: &'a mut [O::Value],
    /// As [`Buffers::masks`].
    pub masks: &'a mut [bool],
    /// As [`Buffers::rewards`].
    pub rewards: &'a mut [f32],
    /// As [`Buffers::terminated`].
    pub terminated: &'a mut [bool],
    /// As [`Buffers::truncated`].
    pub truncated: &'a mut [bool],
    /// As [`Buffers::infos`].
    pub infos: &'a mut [Info],
    /// As [`Buffers::final_observations`].
    pub final_observations: &'a mut [O::Value],
    /// As [`Buffers::final_masks`].
    pub final_masks: &'a mut [bool],
}

/// Marks one writing of observations. No other has the same stamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(u64);

impl Default for Stamp {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Where a batch writes: `&mut Buffers`, or a `BuffersMut`.
#[derive(Debug)]
pub struct Destination<'a, O: Observation> {
    arrays: BuffersMut<'a, O>,
    stamp: Option<&'a mut Stamp>,
}

impl<O: Observation> Buffers<O> {
    /// Zeroed arrays for this many slots.
    pub fn new(slots: usize) -> Self {
        Self {
            observations: aligned(slots, O::LEN),
            masks: aligned(slots, Action::COUNT),
            rewards: vec![0.0; slots],
            terminated: vec![false; slots],
            truncated: vec![false; slots],
            infos: vec![Info::default(); slots],
            final_observations: aligned(slots, O::LEN),
            final_masks: aligned(slots, Action::COUNT),
            stamp: Stamp::default(),
        }
    }

    /// What each player sees.
    pub fn observations(&self) -> ArrayView2<'_, O::Value> {
        self.observations.view()
    }

    /// The actions allowed to each.
    pub fn masks(&self) -> ArrayView2<'_, bool> {
        self.masks.view()
    }

    /// What the step earned.
    pub fn rewards(&self) -> &[f32] {
        &self.rewards
    }

    /// Whether the game was won, lost or resigned.
    pub fn terminated(&self) -> &[bool] {
        &self.terminated
    }

    /// Whether the move limit or the step limit cut the game short.
    pub fn truncated(&self) -> &[bool] {
        &self.truncated
    }

    /// The step's details.
    pub fn infos(&self) -> &[Info] {
        &self.infos
    }

    /// The last observation of the last episode that ended and was reset in the same step.
    pub fn final_observations(&self) -> ArrayView2<'_, O::Value> {
        self.final_observations.view()
    }

    /// The mask that goes with it.
    pub fn final_masks(&self) -> ArrayView2<'_, bool> {
        self.final_masks.view()
    }
}

/// Starts at a cache line, since a vector store that straddles two costs double.
fn aligned<T: Clone + Default>(rows: usize, width: usize) -> Array2<T> {
    let padded = Array1::<T>::default(rows * width + CACHE_LINE);
    let start = padded.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
    let values = padded.slice_move(ndarray::s![start..start + rows * width]);
    values.into_shape_with_order((rows, width)).expect("the slice has rows × width values")
}

impl<'a, O: Observation> From<&'a mut Buffers<O>> for Destination<'a, O> {
    fn from(buffers: &'a mut Buffers<O>) -> Self {
        fn flat<T>(array: &mut Array2<T>) -> &mut [T] {
            array.as_slice_mut().expect("`aligned` makes arrays in row order")
        }
        let arrays = BuffersMut {
            observations: flat(&mut buffers.observations),
            masks: flat(&mut buffers.masks),
            rewards: &mut buffers.rewards,
            terminated: &mut buffers.terminated,
            truncated: &mut buffers.truncated,
            infos: &mut buffers.infos,
            final_observations: flat(&mut buffers.final_observations),
            final_masks: flat(&mut buffers.final_masks),
        };
        Self { arrays, stamp: Some(&mut buffers.stamp) }
    }
}

impl<'a, O: Observation> From<BuffersMut<'a, O>> for Destination<'a, O> {
    fn from(arrays: BuffersMut<'a, O>) -> Self {
        Self { arrays, stamp: None }
    }
}

impl<'a, O: Observation> Destination<'a, O> {
    /// Checks the sizes, and gives both this and the batch, whose stamp is `last`, a new stamp.
    /// Returns the arrays, and whether they hold the batch's last observations.
    pub(super) fn open(
        self,
        slots: usize,
        last: &mut Stamp,
    ) -> Result<(BuffersMut<'a, O>, bool), BatchError> {
        self.arrays.check(slots)?;
        let before = std::mem::take(last);
        Ok((self.arrays, self.stamp.is_some_and(|stamp| std::mem::replace(stamp, *last) == before)))
    }
}

impl<O: Observation> BuffersMut<'_, O> {
    fn check(&self, slots: usize) -> Result<(), BatchError> {
        let sizes = [
            ("observations", self.observations.len(), O::LEN),
            ("masks", self.masks.len(), Action::COUNT),
            ("rewards", self.rewards.len(), 1),
            ("terminated", self.terminated.len(), 1),
            ("truncated", self.truncated.len(), 1),
            ("infos", self.infos.len(), 1),
            ("final_observations", self.final_observations.len(), O::LEN),
            ("final_masks", self.final_masks.len(), Action::COUNT),
        ];
        sizes
            .into_iter()
            .try_for_each(|(name, found, width)| check_size(name, found, slots * width))
    }

    /// Takes the rows of the first `slots` slots.
    pub(super) fn split_off(&mut self, slots: usize) -> Self {
        fn take<'a, T>(values: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            values.split_off_mut(..count).expect("the sizes were checked")
        }
        Self {
            observations: take(&mut self.observations, slots * O::LEN),
            masks: take(&mut self.masks, slots * Action::COUNT),
            rewards: take(&mut self.rewards, slots),
            terminated: take(&mut self.terminated, slots),
            truncated: take(&mut self.truncated, slots),
            infos: take(&mut self.infos, slots),
            final_observations: take(&mut self.final_observations, slots * O::LEN),
            final_masks: take(&mut self.final_masks, slots * Action::COUNT),
        }
    }
}
