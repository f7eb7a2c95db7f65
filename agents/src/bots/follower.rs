//! An agent that makes a plan, and follows it move by move.

use std::collections::VecDeque;

use spider_gym_env::{Move, Suits, Tableau, View};

use crate::planner::Plan;
use crate::{Agent, Bot, Choice, Prospect};

/// Where plans come from.
pub trait Strategy: Send + 'static {
    /// `None` gives the game up.
    fn plan(&mut self, view: &View) -> Option<Plan>;

    /// What it made of its last plan and of the rivals.
    fn prospects(&self) -> &[Prospect] {
        &[]
    }
}

pub struct Follower<S> {
    strategy: S,
    /// Each move still to play, with the fingerprints before and after it. They ignore the order
    /// of columns, so the plan holds even if a move lands in another empty column than was meant.
    steps: VecDeque<(Move, [u64; 2])>,
}

impl<S: Strategy> Follower<S> {
    /// A bot whose strategies come from `start`, which is given the mode and a seed.
    pub fn bot(name: &str, start: impl Fn(Suits, u64) -> S + Send + Sync + 'static) -> Bot {
        Bot::by_view(name, move |first, seed| Self {
            strategy: start(first.suits(), seed),
            steps: VecDeque::new(),
        })
    }

    fn make_plan(&mut self, view: &View) {
        let plan = self.strategy.plan(view);
        let mut tableau = *view.tableau();
        let step = |planned| {
            let before = tableau.fingerprint();
            tableau = after(tableau, planned);
            (planned, [before, tableau.fingerprint()])
        };
        self.steps = plan.into_iter().flatten().map(step).collect();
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
        let chosen = self.next_move(view).or_else(|| {
            self.make_plan(view);
            self.next_move(view)
        });
        chosen.into()
    }

    fn prospects(&self) -> &[Prospect] {
        self.strategy.prospects()
    }
}

/// The table after a move, with no new card in sight.
pub fn after(mut tableau: Tableau, played: Move) -> Tableau {
    if let Move::Shift { from, to, count } = played {
        tableau.carry(from.into(), to.into(), count.into());
    }
    tableau
}
