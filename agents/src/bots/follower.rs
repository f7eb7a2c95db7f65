//! An agent that makes a plan, and follows it move by move.

use std::cell::OnceCell;
use std::collections::VecDeque;

use spider_gym_env::{Move, Suits, View};

use super::strategy::{Direct, Strategy};
use crate::planner::{Plan, shortened_in_any_order, view_after_moves, without_loops};
use crate::{Agent, AnalysedCandidate, Bot, Candidates, Choice, Prospect};

pub struct Follower<S> {
    strategy: S,
    prospects: Vec<Prospect>,
    /// Where those start, and the same with their moves shortened, once somebody asks.
    shown: Option<(View, OnceCell<Vec<Prospect>>)>,
    /// Each move still to play, with the fingerprints before and after it. They ignore the order
    /// of columns, so the plan holds even if a move lands in another empty column than was meant.
    steps: VecDeque<(Move, [u64; 2])>,
}

impl<S: Strategy> Follower<S> {
    /// A bot whose strategies come from `start`, which is given the mode and a seed.
    pub fn bot(name: &str, start: impl Fn(Suits, u64) -> S + Send + Sync + 'static) -> Bot {
        Bot::by_view(name, move |first, seed| Follower::new(Direct(start(first.suits(), seed))))
    }

    pub fn new(strategy: S) -> Self {
        Self { strategy, prospects: Vec::new(), shown: None, steps: VecDeque::new() }
    }

    /// Leaves out the moves that only lead back to where they began.
    fn adopt(&mut self, plan: Plan, mut view: View) {
        let step = |planned| {
            let before = view.tableau().fingerprint();
            view = view_after_moves(&view, &[planned]);
            (planned, [before, view.tableau().fingerprint()])
        };
        self.steps = without_loops(plan.into_iter().map(step), |&(_, [before, _])| before).into();
    }

    /// There is none if the plan is over, or the game has left it.
    fn next_move(&mut self, view: &View) -> Option<Move> {
        let tableau = view.tableau();
        let (planned, [_, end]) =
            self.steps.pop_front().filter(|(_, [start, _])| *start == tableau.fingerprint())?;
        let fits = |&chosen: &Move| {
            view.check(chosen).is_ok()
                && view_after_moves(view, &[chosen]).tableau().fingerprint() == end
        };
        std::iter::once(planned).chain(tableau.shifts()).find(fits)
    }
}

impl<S: Strategy> Agent for Follower<S> {
    fn choose(&mut self, view: &View) -> Choice {
        if let Some(planned) = self.next_move(view) {
            return Choice::Play(planned);
        }
        self.shown = Some((*view, OnceCell::new()));
        match self.strategy.plan(view, &mut self.prospects) {
            Ok(plan) => self.adopt(plan, *view),
            Err(given_up) => return given_up,
        }
        self.next_move(view).into()
    }

    fn prospects(&self) -> &[Prospect] {
        let Some((view, shown)) = &self.shown else { return &[] };
        let shorten =
            |own: &Prospect| Prospect::new(shortened_in_any_order(view, &own.plan), own.chance);
        shown.get_or_init(|| self.prospects.iter().map(shorten).collect())
    }

    fn analyse(&mut self, view: &View) -> Result<Vec<AnalysedCandidate>, String> {
        self.strategy.analyse(view)
    }

    fn order(&mut self, candidates: &Candidates) -> Result<Vec<usize>, String> {
        self.strategy.order(candidates)
    }
}
