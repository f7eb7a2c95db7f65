//! The plan environment for one game at a time.

use std::fmt::Display;
use std::sync::OnceLock;

use rand::RngCore;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use spider_gym_env::ndarray::{Array1, Array2};
use spider_gym_env::{
    Action, Compact, DealPool, Env, Environment, Episode, FinishedStart, IllegalMove, Info,
    MaskSettings, Move, PoolError, Resign, Settings, Start, Suits, View,
};

use super::plans::with_short_moves;
use super::{PlanObservation, PlanSettings};
use crate::planner::{Candidate, has_uncovered, shortened, view_after_moves};

/// An environment in which an action picks a plan, and a step plays it through to the next new
/// card. It dereferences to the [`Env`] that plays the moves. Serde carries its whole state.
///
/// ```
/// use spider_gym_agents::{PlanEnv, PlanSettings};
/// use spider_gym_env::{Features, Settings};
///
/// let mut env = PlanEnv::new(Settings::default(), PlanSettings::default(), 0);
/// let (view, plans) = env.observe::<Features>();
/// assert_eq!(plans.nrows(), env.plans().len());
/// let step = env.step(0)?;
/// assert!(env.view().unseen_count() < 94 && !step.moves.is_empty());
/// # Ok::<(), spider_gym_agents::RefusedPlan>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, derive_more::Deref)]
pub struct PlanEnv {
    #[serde(deserialize_with = "this_version")]
    planner: u32,
    #[deref]
    env: Env<Compact>,
    settings: PlanSettings,
    /// Their moves are long. Observations don't need them, and a step needs only one plan's.
    #[serde(skip)]
    plans: OnceLock<Vec<Candidate>>,
    #[serde(skip)]
    shown: OnceLock<Vec<Candidate>>,
}

/// The result of [`PlanEnv::step`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PlanStep {
    /// The moves that were played: the plan's, unless the move limit cut them short.
    pub moves: Vec<Move>,
    /// What they earned together.
    pub reward: f32,
    /// Where they left the episode.
    pub info: Info,
    /// Why [`PlanEnv::play`] stopped early, if a move after a new card was illegal.
    pub stopped: Option<RefusedPlan>,
}

/// Why a plan was not played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RefusedPlan {
    /// The episode has ended.
    #[error("the episode is over: reset the environment")]
    EpisodeOver,
    /// The position has only so many plans.
    #[error("the position has only {0} plan(s), numbered from 0")]
    NoSuchPlan(usize),
    /// This move of a list, counted from 1, breaks a rule.
    #[error("move {0} of the list: {1}")]
    Illegal(usize, IllegalMove),
}

impl PlanEnv {
    /// An environment at the first random deal of `seed`. The settings' mask doesn't apply to plans.
    pub fn new(settings: Settings, plans: PlanSettings, seed: u64) -> Self {
        Self::in_slot(settings, plans, seed, 0)
    }

    pub(super) fn in_slot(
        mut settings: Settings,
        plans: PlanSettings,
        seed: u64,
        slot: usize,
    ) -> Self {
        settings.mask = MaskSettings::default();
        settings.mask.resign = Resign::Always;
        let mut env = Env::new(settings, seed);
        env.set_next_seed(seed, slot);
        let (planner, unfound) = (PlanSettings::VERSION, OnceLock::new);
        let mut env = Self { planner, env, settings: plans, plans: unfound(), shown: unfound() };
        env.restart(Start::Next, &());
        env
    }

    /// After truncation they are those that the game would have had.
    fn long_plans(&self) -> &[Candidate] {
        self.plans.get_or_init(|| match self.info().terminated() {
            true => Vec::new(),
            false => self.settings.long_plans_in(self.view()),
        })
    }

    /// It doesn't wait to be asked, so that a batch does this work on all its threads.
    fn find_plans(&mut self) {
        (self.plans, self.shown) = Default::default();
        self.long_plans();
    }

    /// Starts an episode.
    pub fn reset(&mut self, start: Start) -> Result<(), FinishedStart> {
        self.env.reset(start).map(|_| self.find_plans())
    }

    /// Sets the mode of the next episode and of those after it.
    pub fn set_next_suits(&mut self, suits: Suits) {
        self.env.set_next_suits(suits);
    }

    /// See [`Env::set_pool`].
    pub fn set_pool(&mut self, pool: Option<DealPool>) {
        self.env.set_pool(pool);
    }

    /// See [`Env::set_weights`].
    pub fn set_weights(&mut self, weights: &[f64]) -> Result<(), PoolError> {
        self.env.set_weights(weights)
    }

    /// A copy whose unseen cards are dealt at random: the honest way to look ahead.
    #[must_use]
    pub fn sample(&self, rng: &mut (impl RngCore + ?Sized)) -> Self {
        let (plans, shown) = (self.plans.clone(), self.shown.clone());
        Self { env: self.env.sample(rng), plans, shown, ..*self }
    }

    /// Plays the plan at this place in [`plans`](Self::plans), and resigns if the next position has
    /// none. If an episode starts with none, 0 resigns.
    pub fn step(&mut self, action: usize) -> Result<PlanStep, RefusedPlan> {
        if self.info().ending.is_some() {
            return Err(RefusedPlan::EpisodeOver);
        } else if action >= self.plan_count().max(1) {
            return Err(RefusedPlan::NoSuchPlan(self.plan_count().max(1)));
        }
        let mut step = PlanStep::default();
        for planned in self.moves_of(action).unwrap_or_default() {
            // Only the move limit stops a plan.
            let Ok(played) = self.env.play(planned) else { break };
            step.moves.push(planned);
            step.reward += played.reward;
        }
        self.find_plans();
        if self.plan_count() == 0 {
            let _ = self.env.step(Action::RESIGN);
        }
        Ok(PlanStep { info: self.info(), ..step })
    }

    /// Plays any legal moves as one step, given as [`Move`]s or as text. `resign` resigns, and so does
    /// an empty list. Nothing else does, since the caller may see a way on where the planner sees none.
    ///
    /// An illegal move before the first new card changes nothing. After that card the moves so far
    /// stand, or a refusal would tell of hidden cards for free.
    pub fn play(&mut self, moves: &[impl Display]) -> Result<PlanStep, RefusedPlan> {
        self.check(moves)?;
        let (mut step, mut resigns) = (PlanStep::default(), moves.is_empty());
        for (number, text) in (1..).zip(moves) {
            match read(self.view(), number, text) {
                _ if self.info().ending.is_some() => break,
                Ok(Some(chosen)) => {
                    step.reward += self.env.play(chosen).map_or(0.0, |played| played.reward);
                    step.moves.push(chosen);
                    continue;
                }
                Ok(None) => resigns = true,
                Err(refusal) => step.stopped = Some(refusal),
            }
            break;
        }
        if resigns {
            let _ = self.env.step(Action::RESIGN);
        }
        self.find_plans();
        Ok(PlanStep { info: self.info(), ..step })
    }

    /// Why [`play`](Self::play) would change nothing, if it would.
    pub fn check(&self, moves: &[impl Display]) -> Result<(), RefusedPlan> {
        if self.info().ending.is_some() {
            return Err(RefusedPlan::EpisodeOver);
        }
        let mut view = *self.view();
        for (number, text) in (1..).zip(moves) {
            match read(&view, number, text)? {
                None | Some(Move::Deal) => break,
                Some(shift) => view = view_after_moves(&view, &[shift]),
            }
            if has_uncovered(view.tableau()) {
                break;
            }
        }
        Ok(())
    }

    /// The plans to choose from.
    pub fn plans(&self) -> &[Candidate] {
        self.shown.get_or_init(|| with_short_moves(self.view(), self.long_plans().to_vec()))
    }

    /// How many those are. It is quicker than listing them.
    pub fn plan_count(&self) -> usize {
        self.long_plans().len()
    }

    /// The moves of one of them.
    pub fn moves_of(&self, action: usize) -> Option<Vec<Move>> {
        Some(shortened(self.view(), &self.long_plans().get(action)?.moves))
    }

    /// The observation of the view, and a row for each plan.
    pub fn observe<O: PlanObservation>(&self) -> (Array1<O::Value>, Array2<O::Value>) {
        let (mut view, mut plans) =
            (vec![Default::default(); O::LEN], Array2::default((self.plan_count(), O::PLAN_LEN)));
        self.observe_into::<O>(&mut view, plans.as_slice_mut().unwrap_or_default());
        (view.into(), plans)
    }

    /// The same, in your own memory. Rows beyond the last plan become zeros.
    pub fn observe_into<O: PlanObservation>(&self, view: &mut [O::Value], plans: &mut [O::Value]) {
        O::fill(self.view(), self.moves_left(), view);
        let mut rows = plans.chunks_exact_mut(O::PLAN_LEN);
        for (plan, row) in self.long_plans().iter().zip(&mut rows) {
            O::fill_plan(plan, self.settings.hints, row);
        }
        rows.for_each(|row| row.fill(Default::default()));
    }

    /// The settings that it plays by.
    pub fn settings(&self) -> (&Settings, &PlanSettings) {
        (self.env.settings(), &self.settings)
    }
}

impl Environment for PlanEnv {
    type Shared = ();
    type Observation = Compact;

    fn episode(&self) -> &Episode<Compact> {
        &self.env.episode
    }

    fn episode_mut(&mut self) -> &mut Episode<Compact> {
        &mut self.env.episode
    }

    fn restart(&mut self, start: Start, (): &()) {
        self.reset(start).expect("the start has been checked");
    }
}

/// A legal move, or `None` for resigning.
fn read(view: &View, number: usize, text: impl Display) -> Result<Option<Move>, RefusedPlan> {
    let text = Some(text.to_string()).filter(|text| !text.trim().eq_ignore_ascii_case("resign"));
    let chosen = text.map(|text| view.parse_move(&text)).transpose();
    chosen.map_err(|rule| RefusedPlan::Illegal(number, rule))
}

fn this_version<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    let found = u32::deserialize(input)?;
    let refusal = || format!("the state has planner {found}, which only a later version has");
    (found == PlanSettings::VERSION).then_some(found).ok_or_else(|| Error::custom(refusal()))
}
