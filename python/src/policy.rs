//! A Python policy as a player: it is asked for its choices in many games at once.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use spider_gym_agents::{Choice, PlanEnv};
use spider_gym_env::{Action, Compact, Env, Mask, Masker, RefusedAction, Settings, Start, View};
use spider_gym_eval::Referee;
use spider_gym_io::for_each_on;

use crate::arrays::{self, Array, Kind, flags, matrix};
use crate::data::{Data, Threads, bad_value, encode};
use crate::env::Setup;
use crate::evaluation::{Header, Laps};
use crate::plans;
use crate::pool::Pool;

pub struct Policy {
    /// Takes observations, masks and the rows' games, and gives checked actions.
    choose: Py<PyAny>,
    kind: Kind,
    /// What each game starts with.
    memory: Memory,
    pool: Pool,
}

#[derive(Clone)]
enum Memory {
    Moves(Masker),
    /// It is given only views, and serves to list and describe their plans.
    Plans(Box<PlanEnv>),
}

/// What is kept of one game for a policy.
pub struct Seat {
    /// It is random, since a count would give the deal's number away.
    game: i64,
    memory: Memory,
}

/// A game's view, its moves before the limit, and its seat.
pub type Row<'a> = (&'a View, u16, &'a mut Seat);

impl Policy {
    pub fn new(choose: Py<PyAny>, (Data(settings), Data(kind), planner): Setup) -> Self {
        let memory = match planner {
            Some(Data(planner)) => Memory::Plans(PlanEnv::new(settings, planner, 0).into()),
            None => Memory::Moves(Masker::new(settings.mask)),
        };
        Self { choose, kind, memory, pool: Pool::default() }
    }

    pub fn seat(&self) -> Seat {
        Seat { game: rand::random_range(0..i64::MAX), memory: self.memory.clone() }
    }

    /// The choices in some games, each with its row. A plan gives several in turn.
    pub fn ask(
        &self,
        py: Python<'_>,
        rows: Vec<Row<'_>>,
        threads: usize,
    ) -> PyResult<Vec<(usize, Choice)>> {
        let (mut by_moves, mut by_plans) = (Vec::new(), Vec::new());
        for (row, (view, moves_left, Seat { game, memory })) in rows.into_iter().enumerate() {
            match memory {
                Memory::Moves(masker) => {
                    by_moves.push((*game, view, moves_left, masker.visit(view)))
                }
                Memory::Plans(env) => by_plans.push((
                    row,
                    *game,
                    Start::View((*view).into(), moves_left.try_into().ok()),
                    &mut **env,
                )),
            }
        }
        if by_moves.is_empty() {
            self.ask_for_plans(py, by_plans, threads)
        } else {
            self.ask_for_moves(py, &by_moves)
        }
    }

    fn ask_for_moves(
        &self,
        py: Python<'_>,
        rows: &[(i64, &View, u16, Mask)],
    ) -> PyResult<Vec<(usize, Choice)>> {
        let observations =
            arrays::observe(py, self.kind, rows.iter().map(|row| (row.1, row.2)), &self.pool)?;
        let flags = Vec::from_iter(rows.iter().map(|row| flags(&row.3))).into_flattened();
        let actions = self.call(observations, flags, rows.iter().map(|row| row.0).collect())?;
        Ok(rows
            .iter()
            .zip(actions)
            .map(|(row, index)| move_of(index, row.1, &row.3))
            .enumerate()
            .collect())
    }

    /// A game with no plan is resigned unasked.
    fn ask_for_plans(
        &self,
        py: Python<'_>,
        mut rows: Vec<(usize, i64, Start, &mut PlanEnv)>,
        threads: usize,
    ) -> PyResult<Vec<(usize, Choice)>> {
        py.detach(|| {
            for_each_on(threads, rows.iter_mut(), |(.., start, env)| {
                _ = env.reset(std::mem::take(start))
            })
        });
        let stuck = rows.extract_if(.., |row| row.3.plan_count() == 0);
        let mut choices: Vec<_> = stuck.map(|row| (row.0, Choice::Resign)).collect();
        if rows.is_empty() {
            return Ok(choices);
        }
        let envs: Vec<_> = rows.iter().map(|row| &*row.3).collect();
        let observations = plans::observe(py, self.kind, &envs, &self.pool, threads)?;
        let flags = envs.iter().flat_map(|env| plans::mask(env)).collect();
        let actions = self.call(observations, flags, rows.iter().map(|row| row.1).collect())?;
        for ((row, .., env), index) in rows.iter().zip(actions) {
            match usize::try_from(index).ok().and_then(|at| env.moves_of(at)) {
                Some(plan) => {
                    choices.extend(plan.into_iter().map(|next| (*row, Choice::Play(next))))
                }
                None => choices.push((
                    *row,
                    Choice::Forfeit(format!(
                        "illegal action {index}: the position has only {} plan(s), numbered from 0",
                        env.plan_count()
                    )),
                )),
            }
        }
        Ok(choices)
    }

    fn call(&self, observations: Array<'_>, flags: Vec<i8>, games: Vec<i64>) -> PyResult<Vec<i64>> {
        let (py, width) = (observations.py(), flags.len() / games.len());
        let arguments = (observations, matrix(py, flags, width)?, PyArray1::from_vec(py, games));
        let actions = self.choose.bind(py).call1(arguments)?;
        Ok(actions.extract::<PyReadonlyArray1<'_, i64>>()?.as_array().to_vec())
    }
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

/// Plays a shard's games side by side. `keep` gets each as it ends.
#[pyfunction]
pub fn play_policy(
    choose: Py<PyAny>,
    setup: Setup,
    headers: Vec<Header>,
    threads: Threads,
    keep: Bound<'_, PyAny>,
) -> PyResult<()> {
    let (policy, mut laps) = (Policy::new(choose, setup), Laps::start());
    let open = |Header(at, header)| Referee::new(header).map(|own| (at, own, policy.seat()));
    let mut games =
        headers.into_iter().map(open).collect::<Result<Vec<_>, _>>().map_err(bad_value)?;
    loop {
        for (at, referee, _) in games.extract_if(.., |game| game.1.is_over()) {
            keep.call1(((at, encode(&referee.finish(Default::default()).0)?, laps.next()),))?;
        }
        if games.is_empty() {
            return Ok(());
        }
        let rows = games
            .iter_mut()
            .map(|(_, referee, seat)| (referee.view(), referee.moves_left() as u16, seat));
        for (row, choice) in policy.ask(keep.py(), rows.collect(), threads.0)? {
            games[row].1.hear(choice).map_err(bad_value)?;
        }
    }
}
