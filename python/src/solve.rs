//! The solver, which sees every card.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use spider_gym_env::{Dealing, Game, Layout, Suits};
use spider_gym_eval::Deal;
use spider_gym_eval::words::notation;
use spider_gym_solver::{Solver, Verdict};

use crate::data::{Data, SIGNALS_EVERY, Threads, bad_value, busy};
use crate::env::Env;

#[derive(Deserialize)]
struct Problem {
    position: Deal,
    suits: Option<Suits>,
    layout: Layout,
    dealing: Dealing,
}

fn game_of(problem: &Bound<'_, PyAny>) -> PyResult<Game> {
    if let Ok(env) = problem.cast::<Env>() {
        return Ok(env.try_borrow().map_err(busy)?.env.game().clone());
    }
    let Data(Problem { position, suits, layout, dealing }) = problem.extract()?;
    match (position, suits) {
        (Deal::Id(id), Some(suits)) => Ok(Game::laid_out(id, suits, dealing, layout)),
        (Deal::Id(id), None) => Err(bad_value(format!("deal {id} needs `suits`"))),
        (Deal::Position(position), _) => Game::from_position(&position, dealing).map_err(bad_value),
    }
}

/// `problem` is an `Env`, or a deal with its terms.
#[pyfunction]
pub fn solve(problem: Bound<'_, PyAny>, seconds: f64, threads: Threads) -> PyResult<Data<Value>> {
    let (py, game, mut solver) = (problem.py(), game_of(&problem)?, Solver::default());
    let time = Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero());
    let refusal = || bad_value(format!("`seconds` must be a finite number above 0, not {seconds}"));
    solver.time_limit = time.ok_or_else(refusal)?;
    solver.threads = NonZeroUsize::new(threads.0).unwrap_or(solver.threads);
    let (stop, (sender, mut found)) = (Arc::clone(&solver.stop), mpsc::channel());
    thread::Builder::new().spawn(move || sender.send(solver.solve(&game)))?;
    loop {
        let next;
        (next, found) = py.detach(move || (found.recv_timeout(SIGNALS_EVERY), found));
        if next == Err(RecvTimeoutError::Timeout) {
            py.check_signals().inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
            continue;
        }
        let verdict = next.map_err(bad_value)?;
        let moves = if let Verdict::Won(moves) = &verdict { notation(moves) } else { Vec::new() };
        return Ok(Data(json!({ "verdict": verdict.to_string(), "moves": moves })));
    }
}
