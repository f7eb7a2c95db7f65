//! A bot's advice in someone else's games.

use numpy::PyArray1;
use pyo3::prelude::*;
use spider_gym_agents::{AgentFault, Candidate, GuardedAgent, PlanEnv};
use spider_gym_env::{Action, Compact, Env, Info, Mask, Settings, View};

use super::Bot;
use crate::arrays::Array;
use crate::batch::Batch;
use crate::data::{Threads, busy};

/// What a player has to choose from.
pub struct Turn {
    view: View,
    mask: Mask,
    is_over: bool,
    forbids_repeats: bool,
    /// If an action picks one of these.
    plans: Option<Vec<Candidate>>,
}

impl Turn {
    pub fn new(view: &View, mask: Mask, info: Info, settings: &Settings) -> Self {
        let (is_over, forbids_repeats) = (info.ending.is_some(), settings.mask.forbid_repeats);
        Self { view: *view, mask, is_over, forbids_repeats, plans: None }
    }

    pub fn of(env: &Env<Compact>, around: Option<&PlanEnv>) -> Self {
        let plans = around.map(|env| env.plans().to_vec());
        Self { plans, ..Self::new(env.view(), env.mask(), env.info(), env.settings()) }
    }
}

/// An agent that follows a game, with the last view that it saw and what it chose there.
pub struct Adviser {
    agent: GuardedAgent,
    view: View,
    advice: Action,
}

/// An action that the mask allows, for each game of an `Env` or a `Batch`. Other threads may use
/// those while the bot thinks.
#[pyfunction]
pub fn advise<'py>(bot: &Bot, games: Bound<'py, PyAny>, threads: Threads) -> PyResult<Array<'py>> {
    let turns = match games.cast::<crate::env::Env>() {
        Ok(one) => {
            let env = &one.try_borrow().map_err(busy)?.env;
            vec![Turn::of(env, env.plan_env())]
        }
        Err(_) => games.cast::<Batch>()?.get().turns()?,
    };
    let mut advisers = std::mem::take(&mut *bot.advisers.lock().map_err(busy)?);
    advisers.resize_with(turns.len(), || None);
    let act = |(turn, last)| bot.action(turn, last).map_err(|cause| bot.failure(cause));
    let acts = bot.map(games.py(), turns.iter().zip(advisers), threads, act)?;
    let (actions, advisers) = acts.into_iter().map(|(at, own)| (at as i64, own)).unzip();
    *bot.advisers.lock().map_err(busy)? = advisers;
    Ok(PyArray1::from_vec(games.py(), actions).into_any())
}

impl Bot {
    fn action(
        &self,
        turn @ Turn { view, mask, .. }: &Turn,
        last: Option<Adviser>,
    ) -> Result<(usize, Option<Adviser>), AgentFault> {
        if let Some(plans) = &turn.plans {
            let nearest =
                || GuardedAgent::new(&self.bot, view, self.seed).nearest_plan(view, plans);
            return Ok((if plans.len() > 1 { nearest()? } else { 0 }, None));
        }
        let adviser = (!turn.is_over).then(|| self.follow(last, turn)).transpose()?;
        let advice = adviser.as_ref().map(|adviser| adviser.advice);
        // Repeating a refused action would never end the episode. Dealing comes last.
        let other = || mask.allowed().filter(|&action| action != Action::RESIGN).last();
        let action = advice.filter(|&advice| mask.allows(advice)).or_else(other);
        Ok((action.unwrap_or(Action::RESIGN).index(), adviser))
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
}
