//! The caller's arrays, which a batch writes into.

use ndarray::{Array1, Array2, ArrayBase, DataMut, Dimension};

use super::BatchError;
use crate::{Action, Info, Observation};

/// Arrays for a [`Batch`](crate::Batch) to write into, with one row for each slot.
///
/// When an episode ends, `observations` and `masks` already belong to the slot's next episode,
/// and the rest to the one that ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Buffers<O: Observation> {
    /// What each player sees.
    pub observations: Array2<O::Value>,
    /// The actions allowed to each.
    pub masks: Array2<bool>,
    /// What the step earned.
    pub rewards: Array1<f32>,
    /// The game was won, lost or resigned.
    pub terminated: Array1<bool>,
    /// The move limit cut the game short.
    pub truncated: Array1<bool>,
    /// The step's details.
    pub infos: Array1<Info>,
    /// An ended episode's last observation. Other rows are left as they were.
    pub final_observations: Array2<O::Value>,
    /// An ended episode's last mask. Other rows are left as they were.
    pub final_masks: Array2<bool>,
}

/// The same as [`Buffers`], borrowed from any memory, row after row.
#[derive(Debug)]
#[expect(missing_docs, reason = "the fields are those of `Buffers`")]
pub struct BuffersMut<'a, O: Observation> {
    pub observations: &'a mut [O::Value],
    pub masks: &'a mut [bool],
    pub rewards: &'a mut [f32],
    pub terminated: &'a mut [bool],
    pub truncated: &'a mut [bool],
    pub infos: &'a mut [Info],
    pub final_observations: &'a mut [O::Value],
    pub final_masks: &'a mut [bool],
}

impl<O: Observation> Buffers<O> {
    /// Zeroed arrays for this many slots.
    pub fn new(slots: usize) -> Self {
        Self {
            observations: aligned(slots, O::LEN),
            masks: aligned(slots, Action::COUNT),
            rewards: Array1::default(slots),
            terminated: Array1::default(slots),
            truncated: Array1::default(slots),
            infos: Array1::default(slots),
            final_observations: aligned(slots, O::LEN),
            final_masks: aligned(slots, Action::COUNT),
        }
    }
}

/// Starts at a cache line, since a vector store that straddles two costs double.
fn aligned<T: Clone + Default>(rows: usize, width: usize) -> Array2<T> {
    const CACHE_LINE: usize = 64;
    let padded = Array1::<T>::default(rows * width + CACHE_LINE);
    let start = padded.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
    let values = padded.slice_move(ndarray::s![start..start + rows * width]);
    values.into_shape_with_order((rows, width)).expect("the slice has rows × width values")
}

impl<'a, O: Observation> From<&'a mut Buffers<O>> for BuffersMut<'a, O> {
    fn from(buffers: &'a mut Buffers<O>) -> Self {
        // An array that isn't in row order becomes an empty slice, which `check` refuses.
        fn flat<S: DataMut, D: Dimension>(array: &mut ArrayBase<S, D>) -> &mut [S::Elem] {
            array.as_slice_mut().unwrap_or_default()
        }
        Self {
            observations: flat(&mut buffers.observations),
            masks: flat(&mut buffers.masks),
            rewards: flat(&mut buffers.rewards),
            terminated: flat(&mut buffers.terminated),
            truncated: flat(&mut buffers.truncated),
            infos: flat(&mut buffers.infos),
            final_observations: flat(&mut buffers.final_observations),
            final_masks: flat(&mut buffers.final_masks),
        }
    }
}

impl<O: Observation> BuffersMut<'_, O> {
    pub(super) fn check(&self, slots: usize) -> Result<(), BatchError> {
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

pub fn check_size(name: &'static str, found: usize, expected: usize) -> Result<(), BatchError> {
    if found == expected { Ok(()) } else { Err(BatchError::Size { name, expected, found }) }
}
