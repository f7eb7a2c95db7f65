//! A Python policy as a player: it is asked for its choices in many games at once.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use spider_gym_agents::Choice;
use spider_gym_env::{Action, Ending, Start};
use spider_gym_eval::Referee;
use spider_gym_io::for_each_on;

use crate::arrays::{self, matrix};
use crate::data::{Threads, bad_value, encode};
use crate::env::{AnyEnv, Setup};
use crate::evaluation::{Header, Laps};
use crate::plans;
use crate::pool::Pool;

/// A game that goes on. The policy plays it in an environment, and the referee hears each move.
struct Open {
    place: usize,
    referee: Referee,
    env: AnyEnv,
}

impl Open {
    fn act(&mut self, index: i64) {
        let played = arrays::index_among(index, self.env.action_count()).and_then(|index| {
            self.env.step(index, None).map_err(|cause| format!("illegal action {index}: {cause}"))
        });
        // Any agent may resign at any time, whatever the mask says.
        let resigns = self.env.plan_env().is_none() && index == Action::RESIGN.index() as i64;
        match played {
            Ok((_, moves)) => moves.into_iter().for_each(|next| self.tell(Choice::Play(next))),
            Err(cause) if !resigns => self.tell(Choice::Forfeit(cause)),
            Err(_) => {}
        }
        if resigns || self.env.info().ending == Some(Ending::Resigned) {
            self.tell(Choice::Resign);
        }
    }

    /// A referee refuses only `Choice::Abort`.
    fn tell(&mut self, choice: Choice) {
        let _ = self.referee.hear(choice);
    }
}

/// `choose` takes observations and masks, and gives checked actions. `keep` gets each game as it ends.
#[pyfunction]
pub fn play_policy(
    choose: Bound<'_, PyAny>,
    setup: Setup,
    headers: Vec<Header>,
    threads: Threads,
    keep: Bound<'_, PyAny>,
) -> PyResult<()> {
    let (py, mut laps, pool) = (choose.py(), Laps::start(), Pool::default());
    let (env, kind) = (AnyEnv::new(&setup), setup.1.0);
    // Only planning takes long enough to share.
    let threads = if env.plan_env().is_some() { threads.0 } else { 1 };
    let (mut games, mut starts) = (Vec::new(), Vec::new());
    for Header(place, header) in headers {
        starts.push(header.deal.game(header.suits, header.dealing).map_err(bad_value)?);
        let referee = Referee::new(header).map_err(bad_value)?;
        games.push(Open { place, referee, env: env.clone() });
    }
    py.detach(|| {
        for_each_on(threads, games.iter_mut().zip(starts), |(game, start)| {
            let is_on = game.env.reset(Start::Game(start.into())).is_ok();
            if is_on && game.env.plan_env().is_some_and(|env| env.plan_count() == 0) {
                game.tell(Choice::Resign);
            }
        })
    });
    loop {
        for Open { place, referee, .. } in games.extract_if(.., |game| game.referee.is_over()) {
            keep.call1(((place, encode(&referee.finish(Default::default()).0)?, laps.next()),))?;
        }
        if games.is_empty() {
            return Ok(());
        }
        let envs = || games.iter().map(|game| &game.env);
        let observations = match envs().map(AnyEnv::plan_env).collect::<Option<Vec<_>>>() {
            Some(envs) => plans::observe(py, kind, &envs, &pool, threads)?,
            None => arrays::observe(py, kind, envs().map(|env| (env.view(), env.moves_left())))?,
        };
        let masks = matrix(py, envs().flat_map(AnyEnv::flags).collect(), env.action_count())?;
        let actions: PyReadonlyArray1<'_, i64> = choose.call1((observations, masks))?.extract()?;
        let jobs = games.iter_mut().zip(actions.as_slice()?);
        py.detach(|| for_each_on(threads, jobs, |(game, &index)| game.act(index)));
    }
}
