//! A bot's advice in someone else's games.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use spider_gym_agents::{AgentFault, Candidate, GuardedAgent};
use spider_gym_env::{Action, View};

use super::Bot;
use crate::data::busy;
use crate::env::Turn;

/// An agent that follows a game, with the last view that it saw and what it chose there.
pub struct Adviser {
    agent: GuardedAgent,
    view: View,
    advice: Action,
}

impl Bot {
    /// An action that the mask allows, for each turn.
    pub(super) fn advise(
        &self,
        py: Python<'_>,
        turns: Vec<Turn>,
        threads: usize,
    ) -> PyResult<Vec<i64>> {
        let mut advisers = std::mem::take(&mut *self.advisers.lock().map_err(busy)?);
        advisers.resize_with(turns.len(), || None);
        let mut jobs: Vec<_> = turns.iter().zip(advisers.into_iter().map(Ok)).collect();
        self.for_each(py, &mut jobs, threads, |(turn, adviser)| {
            let last = adviser.as_mut().ok().and_then(Option::take);
            *adviser = (!turn.is_over).then(|| self.follow(last, turn)).transpose();
        })?;
        let advisers =
            jobs.into_iter().map(|(_, adviser)| adviser.map_err(|cause| self.failure(&cause)));
        let advisers = advisers.collect::<PyResult<Vec<_>>>()?;
        let action = |(Turn { mask, .. }, adviser): (&Turn, &Option<Adviser>)| {
            let advice = adviser.as_ref().map(|adviser| adviser.advice);
            // Repeating a refused action would never end the episode. Dealing comes last.
            let other = || mask.allowed().filter(|&action| action != Action::RESIGN).last();
            let action = advice.filter(|&advice| mask.allows(advice)).or_else(other);
            action.unwrap_or(Action::RESIGN).index() as i64
        };
        let actions = turns.iter().zip(&advisers).map(action).collect();
        *self.advisers.lock().map_err(busy)? = advisers;
        Ok(actions)
    }

    /// The agent stays on for as long as it sees each position of one game.
    fn follow(&self, last: Option<Adviser>, turn: &Turn) -> Result<Adviser, AgentFault> {
        let view = turn.view;
        let mut agent = match last {
            Some(last) if last.view == view => return Ok(last),
            Some(Adviser { agent, view: last, .. })
                if last.moves() + 1 == view.moves() && last.suits() == view.suits() =>
            {
                agent
            }
            _ if turn.forbids_repeats => {
                GuardedAgent::new(&self.bot.clone().without_repeats(), &view, self.seed)
            }
            _ => GuardedAgent::new(&self.bot, &view, self.seed),
        };
        let advice = agent.choose(view)?.and_then(|chosen| Action::from_move(chosen, &view).ok());
        Ok(Adviser { agent, view, advice: advice.unwrap_or(Action::RESIGN) })
    }

    /// The place of the plan that it likes, among those of each view.
    pub(super) fn pick_plans(
        &self,
        py: Python<'_>,
        choices: Vec<(View, Vec<Candidate>)>,
        threads: usize,
    ) -> PyResult<Vec<i64>> {
        let mut jobs: Vec<_> = choices.iter().map(|choice| (choice, Ok(0))).collect();
        self.for_each(py, &mut jobs, threads, |((view, plans), place)| {
            if plans.len() > 1 {
                *place = GuardedAgent::new(&self.bot, view, self.seed).nearest_plan(view, plans);
            }
        })?;
        jobs.into_iter()
            .map(|(_, place)| Ok(place.map_err(|cause| self.failure(&cause))? as i64))
            .collect()
    }

    pub(super) fn failure(&self, cause: &dyn std::fmt::Display) -> PyErr {
        PyRuntimeError::new_err(format!("{}: {cause}", self.bot.name()))
    }
}
