//! The environment for one game at a time.

use ndarray::Array1;
use rand::RngCore;
use serde::{Deserialize, Serialize};

use super::episode::{Episode, FinishedStart, Info, RefusedAction, Start};
use crate::{
    Action, DealId, DealPool, Features, Game, Mask, Move, Observation, PoolError, Settings, Suits,
    View,
};

/// A Gym-style environment with observations of kind `O`. Serde carries its whole state.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Env<O: Observation = Features> {
    settings: Settings,
    /// For an [`Environment`](crate::Environment) that is built on this one.
    pub episode: Episode<O>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pool: Option<DealPool>,
}

/// The result of [`Env::step`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step<O: Observation> {
    /// What the player now sees.
    pub observation: Array1<O::Value>,
    /// What the action earned.
    pub reward: f32,
    /// The game was won, lost or resigned.
    pub terminated: bool,
    /// The move limit cut the game short.
    pub truncated: bool,
    /// The details.
    pub info: Info,
}

impl<O: Observation> Env<O> {
    /// An environment at the first random deal of `seed`.
    pub fn new(settings: Settings, seed: u64) -> Self {
        Self { episode: Episode::new(&settings, seed, 0), settings, pool: None }
    }

    /// Starts an episode, and returns its first observation.
    pub fn reset(&mut self, start: Start) -> Result<Array1<O::Value>, FinishedStart> {
        let (drawn, start) = self.episode.draw(start.checked()?, self.pool.as_ref());
        self.episode.restart(start, &self.settings);
        self.episode.drawn = drawn;
        Ok(self.observe())
    }

    /// Draws its next random deals from a pool, or with none from all the training deals.
    pub fn set_pool(&mut self, pool: Option<DealPool>) {
        (self.pool, self.episode.drawn) = (pool, None);
    }

    /// Changes the [weights](DealPool::set_weights) of its pool.
    pub fn set_weights(&mut self, weights: &[f64]) -> Result<(), PoolError> {
        self.pool.as_mut().ok_or(PoolError::Missing)?.set_weights(weights)
    }

    /// The index of the episode's deal in the pool, if it was drawn from there.
    pub fn pool_index(&self) -> Option<u32> {
        self.episode.drawn
    }

    /// Sets the mode of the next episode and of those after it.
    pub fn set_next_suits(&mut self, suits: Suits) {
        self.episode.suits = suits;
    }

    /// Takes its next random deals from those that a batch with this seed gives that slot.
    pub fn set_next_seed(&mut self, seed: u64, slot: usize) {
        self.episode.reseed(seed, slot as u64);
    }

    /// A copy whose unseen cards are dealt at random: the honest way to look ahead. A plain clone
    /// keeps the true ones. This copy has no pool, which could give them away.
    #[must_use]
    pub fn sample(&self, rng: &mut (impl RngCore + ?Sized)) -> Self {
        let mut copy = Self { settings: self.settings, episode: self.episode.clone(), pool: None };
        copy.episode.redeal(rng);
        copy
    }

    /// Plays an action. One that the mask forbids changes nothing.
    pub fn step(&mut self, action: Action) -> Result<Step<O>, RefusedAction> {
        let mut info = Info::default();
        self.episode.act(action, &mut info)?;
        Ok(self.conclude(info))
    }

    /// The same for a move, which unlike an action may go to any of several empty columns.
    pub fn play(&mut self, chosen: Move) -> Result<Step<O>, RefusedAction> {
        if self.episode.ending.is_some() {
            return Err(RefusedAction::EpisodeOver);
        }
        self.view().check(chosen)?;
        let mut info = Info::default();
        self.episode.play(chosen, &mut info)?;
        Ok(self.conclude(info))
    }

    fn conclude(&mut self, mut info: Info) -> Step<O> {
        let reward = self.episode.conclude(&self.settings, &mut info, &mut [false; _], None);
        let (terminated, truncated) = (info.terminated(), info.truncated());
        Step { observation: self.observe(), reward, terminated, truncated, info }
    }

    /// The actions allowed now. After truncation they are those that the game would have allowed.
    pub fn mask(&self) -> Mask {
        self.episode.mask()
    }

    /// The current observation.
    pub fn observe(&mut self) -> Array1<O::Value> {
        let mut values = vec![O::Value::default(); O::LEN];
        self.episode.observe(&mut values);
        values.into()
    }

    /// What the player knows.
    pub fn view(&self) -> &View {
        self.episode.game.view()
    }

    /// How many moves remain before the move limit.
    pub fn moves_left(&self) -> u16 {
        self.episode.moves_left
    }

    /// Where the episode stands: its ending, runs and moves.
    pub fn info(&self) -> Info {
        self.episode.info()
    }

    /// The true game, for showing and saving it. An honest agent isn't given this.
    pub fn game(&self) -> &Game {
        &self.episode.game
    }

    /// The episode's deal, if it has a number. An honest agent isn't given this.
    pub fn deal(&self) -> Option<DealId> {
        self.episode.deal
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }
}
