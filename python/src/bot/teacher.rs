//! A bot's advice in someone else's games.

use numpy::PyArray1;
use pyo3::prelude::*;
use spider_gym_agents::{AgentFault, GuardedAgent, PlanEnv, PlanSettings};
use spider_gym_env::{Action, Compact, Env, Info, Mask, Move, Settings, Status, View};
use spider_gym_eval::words::notation;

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
    move_limit: u16,
    /// If an action picks a plan: what lists them, and how many there are.
    plans: Option<(PlanSettings, usize)>,
}

impl Turn {
    pub fn new(view: &View, mask: Mask, info: Info, settings: &Settings) -> Self {
        let (is_over, forbids_repeats) = (info.ending.is_some(), settings.mask.forbid_repeats);
        let move_limit = settings.move_limit.get();
        Self { view: *view, mask, is_over, forbids_repeats, move_limit, plans: None }
    }

    pub fn of(env: &Env<Compact>, around: Option<&PlanEnv>) -> Self {
        let plans = around.map(|env| (*env.settings().1, env.plan_count()));
        Self { plans, ..Self::new(env.view(), env.mask(), env.info(), env.settings()) }
    }
}

/// How far ahead a bot is asked.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Move,
    Plan,
}

/// An agent that follows a game, with the last view that it saw and what it chose there.
pub struct Adviser {
    agent: GuardedAgent,
    view: View,
    reach: Reach,
    moves: Vec<Move>,
    resigns: bool,
}

/// An action that the mask allows, for each game of an `Env` or a `Batch`.
#[pyfunction]
pub fn advise<'py>(bot: &Bot, games: Bound<'py, PyAny>, threads: Threads) -> PyResult<Array<'py>> {
    let actions = bot.for_each_turn(&games, threads, |turn, adviser| bot.action(turn, adviser))?;
    Ok(PyArray1::from_iter(games.py(), actions.into_iter().map(|at| at as i64)).into_any())
}

/// The bot's own moves up to the next new card, for each game. One that is over gets none.
#[pyfunction]
pub fn own_plans(
    bot: &Bot,
    games: Bound<'_, PyAny>,
    threads: Threads,
) -> PyResult<Vec<Vec<String>>> {
    bot.for_each_turn(&games, threads, |turn, adviser| {
        let Some(Adviser { moves, resigns, .. }) = bot.follow(adviser, turn, Reach::Plan)? else {
            return Ok(Vec::new());
        };
        Ok(notation(moves).into_iter().chain(resigns.then(|| "resign".to_owned())).collect())
    })
}

impl Bot {
    /// Other threads may use the games while the bot thinks.
    fn for_each_turn<T: Send>(
        &self,
        games: &Bound<'_, PyAny>,
        threads: Threads,
        work: impl Fn(&Turn, &mut Option<Adviser>) -> Result<T, AgentFault> + Sync,
    ) -> PyResult<Vec<T>> {
        let turns = match games.cast::<crate::env::Env>() {
            Ok(one) => {
                let env = &one.try_borrow().map_err(busy)?.env;
                vec![Turn::of(env, env.plan_env())]
            }
            Err(_) => games.cast::<Batch>()?.get().turns()?,
        };
        let mut advisers = std::mem::take(&mut *self.advisers.lock().map_err(busy)?);
        advisers.resize_with(turns.len(), || None);
        let work = |(turn, adviser)| work(turn, adviser).map_err(|cause| self.failure(cause));
        let answers = self.map(games.py(), turns.iter().zip(&mut advisers), threads, work)?;
        *self.advisers.lock().map_err(busy)? = advisers;
        Ok(answers)
    }

    fn action(&self, turn: &Turn, adviser: &mut Option<Adviser>) -> Result<usize, AgentFault> {
        let Turn { view, mask, .. } = turn;
        match &turn.plans {
            Some((_, ..=1)) => return Ok(0),
            Some((settings, _)) => return self.agent(turn).best_plan(view, settings),
            None => {}
        }
        let advice = self.follow(adviser, turn, Reach::Move)?.map(|adviser| {
            let action = adviser.moves.first().and_then(|&own| Action::from_move(own, view).ok());
            action.unwrap_or(Action::RESIGN)
        });
        // Repeating a refused action would never end the episode. Dealing comes last.
        let other = || mask.allowed().filter(|&action| action != Action::RESIGN).last();
        let action = advice.filter(|&advice| mask.allows(advice)).or_else(other);
        Ok(action.unwrap_or(Action::RESIGN).index())
    }

    fn agent(&self, turn: &Turn) -> GuardedAgent {
        let mut agent = match turn.forbids_repeats {
            true => GuardedAgent::new(&self.bot.clone().without_repeats(), &turn.view, self.seed),
            false => GuardedAgent::new(&self.bot, &turn.view, self.seed),
        };
        agent.set_move_limit(turn.move_limit.into());
        agent
    }

    /// The agent stays on for as long as one game goes on by as many moves as it has advised.
    fn follow<'a>(
        &self,
        adviser: &'a mut Option<Adviser>,
        turn: &Turn,
        reach: Reach,
    ) -> Result<Option<&'a Adviser>, AgentFault> {
        let view = turn.view;
        let mut agent = match adviser.take().filter(|last| last.reach == reach) {
            _ if turn.is_over => return Ok(None),
            Some(last) if last.view == view => return Ok(Some(adviser.insert(last))),
            Some(Adviser { agent, view: last, moves, .. })
                if last.moves() + moves.len().max(1) as u32 == view.moves()
                    && last.suits() == view.suits() =>
            {
                agent
            }
            _ => self.agent(turn),
        };
        let (moves, resigns) = match reach {
            _ if view.status() != Status::Playing => (Vec::new(), true),
            Reach::Move => agent.choose(view).map(|own| (Vec::from_iter(own), own.is_none()))?,
            Reach::Plan => agent.exact_plan(&view)?,
        };
        Ok(Some(adviser.insert(Adviser { agent, view, reach, moves, resigns })))
    }
}
