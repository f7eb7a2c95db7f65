//! A Python policy as a player: it is asked for its choices in many games at once.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use spider_gym_agents::{Choice, PlanEnv};
use spider_gym_env::{Action, Compact, Env, Mask, Masker, RefusedAction, Settings, Start, View};
use spider_gym_eval::Referee;
use spider_gym_io::for_each_on;

use crate::arrays::{self, Array, flags, matrix};
use crate::data::{Data, Threads, bad_value, encode};
use crate::env::Setup;
use crate::evaluation::{Header, Laps};
use crate::plans;
use crate::pool::Pool;

/// A game that goes on, with its place and what its player keeps of it.
struct Open<T>(usize, Referee, T);

/// `choose` takes observations and masks, and gives checked actions. `keep` gets each game as it ends.
#[pyfunction]
pub fn play_policy(
    choose: Bound<'_, PyAny>,
    setup: Setup,
    headers: Vec<Header>,
    threads: Threads,
    keep: Bound<'_, PyAny>,
) -> PyResult<()> {
    let (py, pool, (Data(settings), Data(kind), planner)) = (choose.py(), Pool::default(), setup);
    let ask = |observations: Array<'_>, flags, width| -> PyResult<Vec<i64>> {
        let actions = choose.call1((observations, matrix(py, flags, width)?))?;
        Ok(actions.extract::<PyReadonlyArray1<'_, i64>>()?.as_array().to_vec())
    };
    let Some(Data(planner)) = planner else {
        return play(headers, Masker::new(settings.mask), &keep, |games| {
            let masks: Vec<_> = games.iter_mut().map(|game| game.2.visit(game.1.view())).collect();
            let views = games.iter().map(|game| (game.1.view(), game.1.moves_left() as u16));
            let flags = masks.iter().map(flags).collect::<Vec<_>>().into_flattened();
            let actions = ask(arrays::observe(py, kind, views, &pool)?, flags, Action::COUNT)?;
            for ((Open(_, referee, _), mask), index) in games.iter_mut().zip(&masks).zip(actions) {
                referee.hear(move_of(index, referee.view(), mask)).map_err(bad_value)?;
            }
            Ok(())
        });
    };
    play(headers, PlanEnv::new(settings, planner, 0), &keep, |games| {
        py.detach(|| for_each_on(threads.0, games.iter_mut(), list_plans));
        let games: Vec<_> = games.iter_mut().filter(|game| !game.1.is_over()).collect();
        let envs: Vec<_> = games.iter().map(|game| &game.2).collect();
        if envs.is_empty() {
            return Ok(());
        }
        let flags = envs.iter().flat_map(|env| plans::mask(env)).collect();
        let actions =
            ask(plans::observe(py, kind, &envs, &pool, threads.0)?, flags, planner.plans)?;
        games.into_iter().zip(actions).try_for_each(play_plan).map_err(bad_value)
    })
}

/// Any agent may resign at any time.
fn move_of(index: i64, view: &View, mask: &Mask) -> Choice {
    let refusal = |action: Action| {
        let mut env = Env::<Compact>::new(Settings::default(), 0);
        let illegal =
            env.reset(Start::View((*view).into(), None)).ok().and_then(|_| env.step(action).err());
        let cause = illegal.or(action.to_move(view).map(RefusedAction::Repeats));
        cause.map(|cause| cause.to_string()).unwrap_or_default()
    };
    match arrays::action(index) {
        Ok(Action::RESIGN) => Choice::Resign,
        Ok(action) if mask.allows(action) => action.to_move(view).into(),
        Ok(action) => Choice::Forfeit(format!("illegal action {index}: {}", refusal(action))),
        Err(cause) => Choice::Forfeit(cause),
    }
}

/// The environment is given only the view, and serves to list and describe its plans.
fn list_plans(Open(_, referee, env): &mut Open<PlanEnv>) {
    let moves_left = (referee.moves_left() as u16).try_into().ok();
    let start = Start::View((*referee.view()).into(), moves_left);
    if env.reset(start).is_ok() && env.plan_count() == 0 {
        let _ = referee.hear(Choice::Resign);
    }
}

fn play_plan((Open(_, referee, env), index): (&mut Open<PlanEnv>, i64)) -> Result<(), String> {
    match usize::try_from(index).ok().and_then(|at| env.moves_of(at)) {
        Some(plan) => plan.into_iter().try_for_each(|next| referee.hear(Choice::Play(next))),
        None => referee.hear(Choice::Forfeit(format!(
            "illegal action {index}: the position has only {} plan(s), numbered from 0",
            env.plan_count()
        ))),
    }
}

fn play<T: Clone>(
    headers: Vec<Header>,
    memory: T,
    keep: &Bound<'_, PyAny>,
    mut step: impl FnMut(&mut [Open<T>]) -> PyResult<()>,
) -> PyResult<()> {
    let open = |Header(at, header)| Referee::new(header).map(|own| Open(at, own, memory.clone()));
    let games = headers.into_iter().map(open).collect::<Result<Vec<_>, _>>();
    let (mut games, mut laps, mut stepped) = (games.map_err(bad_value)?, Laps::start(), Ok(()));
    loop {
        for Open(at, referee, _) in games.extract_if(.., |game| game.1.is_over()) {
            keep.call1(((at, encode(&referee.finish(Default::default()).0)?, laps.next()),))?;
        }
        if games.is_empty() || stepped.is_err() {
            return stepped;
        }
        stepped = step(&mut games);
    }
}
