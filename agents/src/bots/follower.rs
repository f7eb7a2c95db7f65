//! An agent that makes a plan, and follows it move by move.

use std::collections::VecDeque;

use spider_gym_env::{Move, Suits, View};

use crate::planner::{Plan, after};
use crate::search::Search;
use crate::value::ValueFunction;
use crate::{Agent, Bot, Choice, Prospect};

/// Where plans come from.
pub trait Strategy: Send + 'static {
    /// `None` gives the game up. It leaves what it made of the plan and its rivals in `prospects`.
    fn plan(&mut self, view: &View, prospects: &mut Vec<Prospect>) -> Result<Option<Plan>, String>;
}

impl<V: ValueFunction + 'static> Strategy for Search<V> {
    fn plan(&mut self, view: &View, prospects: &mut Vec<Prospect>) -> Result<Option<Plan>, String> {
        *prospects =
            self.rank(view).map_err(|cause| format!("the value function failed: {cause}"))?;
        Ok(prospects.first().map(|best| best.plan.clone()))
    }
}

impl Bot {
    /// A bot that plays by [`Search`], with a value function that is made for each game.
    pub fn searching<V: ValueFunction + 'static>(
        name: &str,
        effort: f64,
        new_value: impl Fn(Suits) -> V + Send + Sync + 'static,
    ) -> Self {
        let start = move |suits, seed| Search::new(new_value(suits), suits, effort, seed);
        Follower::bot(name, start).with_setting("effort", effort)
    }
}

pub struct Follower<S> {
    strategy: S,
    prospects: Vec<Prospect>,
    /// Each move still to play, with the fingerprints before and after it. They ignore the order
    /// of columns, so the plan holds even if a move lands in another empty column than was meant.
    steps: VecDeque<(Move, [u64; 2])>,
}

impl<S: Strategy> Follower<S> {
    /// A bot whose strategies come from `start`, which is given the mode and a seed.
    pub fn bot(name: &str, start: impl Fn(Suits, u64) -> S + Send + Sync + 'static) -> Bot {
        Bot::by_view(name, move |first, seed| Self {
            strategy: start(first.suits(), seed),
            prospects: Vec::new(),
            steps: VecDeque::new(),
        })
    }

    fn adopt(&mut self, plan: Plan, view: &View) {
        let mut tableau = *view.tableau();
        let step = |planned| {
            let before = tableau.fingerprint();
            tableau = after(tableau, planned);
            (planned, [before, tableau.fingerprint()])
        };
        self.steps = plan.into_iter().map(step).collect();
    }

    /// There is none if the plan is over, or the game has left it.
    fn next_move(&mut self, view: &View) -> Option<Move> {
        let tableau = view.tableau();
        let (planned, [_, end]) =
            self.steps.pop_front().filter(|(_, [start, _])| *start == tableau.fingerprint())?;
        let fits = |&chosen: &Move| {
            view.check(chosen).is_ok() && after(*tableau, chosen).fingerprint() == end
        };
        std::iter::once(planned).chain(tableau.shifts()).find(fits)
    }
}

impl<S: Strategy> Agent for Follower<S> {
    fn choose(&mut self, view: &View) -> Choice {
        if let Some(planned) = self.next_move(view) {
            return Choice::Play(planned);
        }
        match self.strategy.plan(view, &mut self.prospects) {
            Ok(plan) => self.adopt(plan.unwrap_or_default(), view),
            Err(cause) => return Choice::Abort(cause),
        }
        self.next_move(view).into()
    }

    fn prospects(&self) -> &[Prospect] {
        &self.prospects
    }
}
