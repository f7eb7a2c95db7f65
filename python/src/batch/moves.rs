//! A batch of move environments with one kind of observation, and the arrays that it writes.

use bytemuck::Pod;
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArray2, PyReadwriteArray2, dtype};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use serde::{Deserialize, Serialize};
use spider_gym_env::{Action, Batch, BuffersMut, Info, Observation, Settings};

use crate::arrays::{self, Array, info_dict};
use crate::bot::Turn;
use crate::data::bad_value;
use crate::pool::Pool;

#[derive(Serialize, Deserialize)]
#[serde(bound = "", transparent)]
pub struct Games<O: Observation> {
    pub batch: Batch<O>,
    #[serde(skip)]
    scratch: Scratch<O::Value>,
    #[serde(skip)]
    pool: Pool,
}

/// What a step writes that Python gets only copies of.
#[derive(Default)]
struct Scratch<Value> {
    actions: Vec<Action>,
    rewards: Vec<f32>,
    terminated: Vec<bool>,
    truncated: Vec<bool>,
    infos: Vec<Info>,
    final_observations: Vec<Value>,
    final_masks: Vec<bool>,
}

impl<O: Observation<Value: Pod + Element>> Games<O> {
    pub fn new(settings: Settings, slots: usize) -> Self {
        let batch = Batch::new(settings, slots, 0);
        Self { batch, scratch: Scratch::default(), pool: Pool::default() }
    }

    pub fn settings(&self) -> &Settings {
        self.batch.settings()
    }

    pub fn mask(&self, slot: usize) -> [i8; Action::COUNT] {
        arrays::flags(&self.batch.mask(slot))
    }

    pub fn turns(&self) -> Vec<Turn> {
        let batch = &self.batch;
        let turn = |slot| {
            Turn::new(batch.view(slot), batch.mask(slot), batch.info(slot), batch.settings())
        };
        (0..batch.slots()).map(turn).collect()
    }

    pub fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: Option<&[i64]>,
        out: Option<(Array<'py>, Array<'py>)>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let slots = self.batch.slots();
        let (observations_array, masks_array) = match out {
            Some(arrays) => arrays,
            None => (
                self.pool.lend::<O::Value>(py, [slots, O::LEN])?.into_any(),
                self.pool.lend::<i8>(py, [slots, Action::COUNT])?.into_any(),
            ),
        };
        let mut observations =
            writable::<O::Value>(&observations_array, "observations", [slots, O::LEN])?;
        let mut masks = writable::<i8>(&masks_array, "action_masks", [slots, Action::COUNT])?;
        let (observations, masks) = (observations.as_slice_mut()?, masks.as_slice_mut()?);
        py.detach(|| self.write(actions, observations, masks)).map_err(bad_value)?;

        let Scratch { rewards, terminated, truncated, infos, .. } = &self.scratch;
        let info = info_dict(py, masks_array.clone(), infos)?;
        let rewards = PyArray1::from_slice(py, rewards);
        let [terminated, truncated] = [terminated, truncated].map(|f| PyArray1::from_slice(py, f));
        (observations_array, rewards, terminated, truncated, info).into_pyobject(py)
    }

    fn write(
        &mut self,
        actions: Option<&[i64]>,
        observations: &mut [O::Value],
        masks: &mut [i8],
    ) -> Result<(), String> {
        let Self { batch, scratch, .. } = self;
        let slots = batch.slots();
        if scratch.infos.is_empty() {
            *scratch = Scratch {
                actions: vec![Action::DEAL; slots],
                rewards: vec![0.0; slots],
                terminated: vec![false; slots],
                truncated: vec![false; slots],
                infos: vec![Info::default(); slots],
                final_observations: vec![Default::default(); slots * O::LEN],
                final_masks: vec![false; slots * Action::COUNT],
            };
        }
        let indices = actions.unwrap_or_default();
        // Checking apart from converting lets both use vector instructions.
        if indices.iter().fold(false, |any, &index| any | (index as u64 >= Action::COUNT as u64)) {
            indices.iter().try_for_each(|&index| arrays::action(index).map(drop))?;
        }
        for (action, &index) in scratch.actions.iter_mut().zip(indices) {
            *action = Action::new((index as u8).into()).unwrap_or(Action::RESIGN);
        }
        let masks = cleared(masks);
        let out = BuffersMut {
            observations,
            masks: &mut *masks,
            rewards: &mut scratch.rewards,
            terminated: &mut scratch.terminated,
            truncated: &mut scratch.truncated,
            infos: &mut scratch.infos,
            final_observations: &mut scratch.final_observations,
            final_masks: &mut scratch.final_masks,
        };
        let written = match actions {
            Some(_) => batch.step(&scratch.actions, out),
            None => batch.observe(out),
        };
        written.map_err(|cause| cause.to_string())?;
        if actions.is_none() {
            for (slot, info) in scratch.infos.iter_mut().enumerate() {
                *info = batch.info(slot);
                scratch.terminated[slot] = info.terminated();
            }
        }
        for (slot, _) in scratch.terminated.iter().enumerate().filter(|(_, ended)| **ended) {
            // As Gymnasium's `TimeLimit` has it.
            scratch.truncated[slot] = scratch.infos[slot].is_at_step_limit;
            // As in `arrays::flags`.
            masks[slot * Action::COUNT + Action::RESIGN.index()] |= batch.info(slot).terminated();
        }
        Ok(())
    }

    pub fn last_of<'py>(&self, py: Python<'py>, slot: usize) -> PyResult<(Array<'py>, Array<'py>)> {
        let Scratch { final_observations, final_masks, terminated, .. } = &self.scratch;
        let mut mask = final_masks.as_chunks::<{ Action::COUNT }>().0[slot].map(i8::from);
        mask[Action::RESIGN.index()] |= i8::from(terminated[slot]);
        let observation = PyArray1::from_slice(py, &final_observations[slot * O::LEN..][..O::LEN]);
        Ok((observation.into_any(), PyArray1::from_slice(py, &mask).into_any()))
    }
}

fn writable<'py, T: Element>(
    array: &Array<'py>,
    name: &str,
    shape: [usize; 2],
) -> PyResult<PyReadwriteArray2<'py, T>> {
    let fits = |array: &&Bound<'py, PyArray2<T>>| array.shape() == shape && array.is_c_contiguous();
    let borrowed = array.cast().ok().filter(fits).and_then(|array| array.try_readwrite().ok());
    borrowed.ok_or_else(|| {
        let (kind, [rows, width]) = (dtype::<T>(array.py()), shape);
        bad_value(format!(
            "`{name}` must be a writable, C-contiguous {kind} array of shape ({rows}, {width}), \
             which nothing else is using"
        ))
    })
}

fn cleared(bytes: &mut [i8]) -> &mut [bool] {
    bytes.fill(0);
    // SAFETY: The two types have one size and alignment, 0 is a `bool`, and each `bool` is an `i8`.
    unsafe { std::slice::from_raw_parts_mut(bytes.as_mut_ptr().cast(), bytes.len()) }
}
