//! A Python policy as a player: it is asked for its choices in many games at once.

use cpu_time::ProcessTime;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use spider_gym_agents::{Choice, PlanEnv, PlanSettings};
use spider_gym_env::{Action, Compact, Env, Mask, Masker, RefusedAction, Settings, Start, View};
use spider_gym_eval::Referee;
use spider_gym_io::for_each_on;

use crate::arrays::{self, Kind, Rows};
use crate::data::{Data, Header, bad_value, encode, read_header};
use crate::plans::{self, Observer};

/// A game that goes on, with its place and what its player keeps of it.
struct Open<T>(usize, Referee, T);

/// `choose` takes observations and masks, and gives checked actions. `keep` gets each game as it ends.
#[pyfunction]
pub fn play_moves(
    choose: Bound<'_, PyAny>,
    headers: Vec<Header>,
    settings: Data<Settings>,
    kind: Data<Kind>,
    keep: Bound<'_, PyAny>,
) -> PyResult<()> {
    let step = |games: &mut [Open<Masker>]| {
        let (mut rows, mut masks) = (Rows::default(), Vec::with_capacity(games.len()));
        for Open(_, referee, masker) in &mut *games {
            let mask = masker.visit(referee.view());
            rows.push(referee.view(), referee.moves_left() as u16, &arrays::flags(&mask));
            masks.push(mask);
        }
        let actions: PyReadonlyArray1<'_, i64> =
            choose.call1(rows.into_arrays(choose.py(), kind.0)?)?.extract()?;
        for ((Open(_, referee, _), mask), &index) in
            games.iter_mut().zip(&masks).zip(actions.as_slice()?)
        {
            referee.hear(move_of(index, referee.view(), mask)).map_err(bad_value)?;
        }
        Ok(())
    };
    play(headers, Masker::new(settings.0.mask), step, &keep)
}

/// Any agent may resign at any time.
fn move_of(index: i64, view: &View, mask: &Mask) -> Choice {
    let refusal = |action: Action| {
        let mut env = Env::<Compact>::new(Settings::default(), 0);
        let illegal =
            env.reset(Start::View((*view).into(), None)).ok().and_then(|_| env.step(action).err());
        illegal.or(action.to_move(view).map(RefusedAction::Repeats)).map(|cause| cause.to_string())
    };
    match arrays::action(index) {
        Ok(Action::RESIGN) => Choice::Resign,
        Ok(action) if mask.allows(action) => action.to_move(view).into(),
        Ok(action) => Choice::Forfeit(format!(
            "illegal action {index}: {}",
            refusal(action).unwrap_or_default()
        )),
        Err(cause) => Choice::Forfeit(cause),
    }
}

/// The same for a policy that picks plans.
#[pyfunction]
pub fn play_plans(
    choose: Bound<'_, PyAny>,
    headers: Vec<Header>,
    settings: Data<PlanSettings>,
    kind: Data<Kind>,
    threads: usize,
    keep: Bound<'_, PyAny>,
) -> PyResult<()> {
    let (py, observer) = (choose.py(), Observer::default());
    let step = |games: &mut [Open<PlanEnv>]| {
        // Each environment is given only the view, and serves to list and describe its plans.
        let list = |Open(_, referee, env): &mut Open<PlanEnv>| {
            let moves_left = (referee.moves_left() as u16).try_into().ok();
            if env.reset(Start::View((*referee.view()).into(), moves_left)).is_ok()
                && env.plan_count() == 0
            {
                let _ = referee.hear(Choice::Resign);
            }
        };
        py.detach(|| for_each_on(threads, games.iter_mut(), list));
        let games: Vec<_> = games.iter_mut().filter(|game| !game.1.is_over()).collect();
        let envs: Vec<_> = games.iter().map(|game| &game.2).collect();
        if envs.is_empty() {
            return Ok(());
        }
        let seen = (observer.observe(py, kind.0, &envs, threads)?, plans::masks(py, &envs)?);
        let actions: PyReadonlyArray1<'_, i64> = choose.call1(seen)?.extract()?;
        for (Open(_, referee, env), &index) in games.into_iter().zip(actions.as_slice()?) {
            let heard = match usize::try_from(index).ok().and_then(|at| env.moves_of(at)) {
                Some(plan) => {
                    plan.into_iter().try_for_each(|next| referee.hear(Choice::Play(next)))
                }
                None => referee.hear(Choice::Forfeit(format!(
                    "illegal action {index}: the position has only {} plan(s), numbered from 0",
                    env.plan_count()
                ))),
            };
            heard.map_err(bad_value)?;
        }
        Ok(())
    };
    play(headers, PlanEnv::new(Settings::default(), settings.0, 0), step, &keep)
}

fn play<T: Clone>(
    headers: Vec<Header>,
    memory: T,
    mut step: impl FnMut(&mut [Open<T>]) -> PyResult<()>,
    keep: &Bound<'_, PyAny>,
) -> PyResult<()> {
    let open = |(at, line): Header| {
        Ok(Open(at, Referee::new(read_header(&line)?).map_err(bad_value)?, memory.clone()))
    };
    let mut games = headers.into_iter().map(open).collect::<PyResult<Vec<_>>>()?;
    let (mut laps, mut stepped) = (Laps::start(), Ok(()));
    loop {
        for Open(at, referee, _) in games.extract_if(.., |game| game.1.is_over()) {
            let seconds = laps.next();
            keep.call1(((at, encode(&referee.finish(Default::default()).0)?, seconds),))?;
        }
        if games.is_empty() || stepped.is_err() {
            return stepped;
        }
        stepped = step(&mut games);
    }
}

/// Games that share their calls have no times of their own. Each is charged the process's time since
/// the last one ended, which gives the right mean.
pub struct Laps(ProcessTime);

impl Laps {
    pub fn start() -> Self {
        Self(ProcessTime::now())
    }

    pub fn next(&mut self) -> f64 {
        std::mem::replace(self, Self::start()).0.elapsed().as_secs_f64()
    }
}
