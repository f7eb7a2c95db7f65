//! Many plan environments, stepped at once.

use serde::{Deserialize, Serialize};
use spider_gym_env::ndarray::Array2;
use spider_gym_env::{BatchError, Settings, Slots, Stepped};

use super::{PlanEnv, PlanObservation, PlanSettings, PlanStep, RefusedPlan};

/// Many [`PlanEnv`]s that step together, and reset themselves. [`Slots`] has more of its methods.
///
/// A slot has the deals of the same slot in a [`Batch`](spider_gym_env::Batch).
#[derive(Debug, Serialize, derive_more::Deref, derive_more::DerefMut)]
#[serde(transparent)]
pub struct PlanBatch {
    #[deref]
    #[deref_mut]
    slots: Slots<PlanEnv>,
    #[serde(skip)]
    ended: Vec<Option<Box<PlanEnv>>>,
}

impl<'de> Deserialize<'de> for PlanBatch {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut slots = Slots::deserialize(input)?;
        // A stored episode may have reached the limit without being marked.
        slots.set_step_limit(slots.step_limit());
        Ok(Self { slots, ended: Vec::new() })
    }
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

impl PlanBatch {
    /// A batch on one thread, with each slot at its first random deal.
    pub fn new(settings: Settings, plans: PlanSettings, slots: usize, seed: u64) -> Self {
        let envs = (0..slots).map(|index| PlanEnv::in_slot(settings, plans, seed, index));
        Self { slots: Slots::new((), envs), ended: Vec::new() }
    }

    /// The end of the episode that the last step ended and replaced, if it did.
    pub fn ended(&self, slot: usize) -> Option<&PlanEnv> {
        self.ended.get(slot)?.as_deref()
    }

    /// Plays one plan in each slot, and starts new episodes as its autoreset says. An action that
    /// names no plan changes nothing in its slot, and is flagged in its info.
    pub fn step(&mut self, actions: &[usize]) -> Result<Vec<PlanStep>, BatchError> {
        self.step_by(actions, |env, &action| env.step(action))
    }

    /// The same for actions of any kind, which `act` plays, as by [`PlanEnv::play`].
    pub fn step_by<A: Sync>(
        &mut self,
        actions: &[A],
        act: impl Fn(&mut PlanEnv, &A) -> Result<PlanStep, RefusedPlan> + Sync,
    ) -> Result<Vec<PlanStep>, BatchError> {
        let stepped = self.step_each(actions, |env, action| act(env, action).ok())?;
        let split = |Stepped { played, mut info, ended }: Stepped<PlanStep, _>| {
            let step = played.unwrap_or_default();
            info.refused |= step.stopped.is_some();
            (PlanStep { info, ..step }, ended)
        };
        let steps;
        (steps, self.ended) = stepped.into_iter().map(split).unzip();
        Ok(steps)
    }

    /// Every slot's observation.
    pub fn observe<O: PlanObservation>(&mut self) -> PlanRows<O::Value> {
        let counts: Vec<_> = (0..self.slots()).map(|slot| self.env(slot).plan_count()).collect();
        let mut offsets = vec![0];
        counts.iter().for_each(|count| offsets.push(offsets[offsets.len() - 1] + count));
        let mut views = Array2::default((self.slots(), O::LEN));
        let mut plans = Array2::default((offsets[self.slots()], O::PLAN_LEN));
        let mut rest = plans.as_slice_mut().unwrap_or_default();
        let rows = counts
            .iter()
            .map(|count| rest.split_off_mut(..count * O::PLAN_LEN).unwrap_or_default());
        let rows = views.as_slice_mut().unwrap_or_default().chunks_exact_mut(O::LEN).zip(rows);
        self.for_each(rows, |env, (view, plans)| env.observe_into::<O>(view, plans));
        PlanRows { views, plans, offsets }
    }
}
