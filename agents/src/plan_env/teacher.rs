//! Any bot as a teacher of plans.

use spider_gym_env::{Column, Move, View};

use crate::bots::ahead::{moves_ahead, moves_until_stop};
use crate::planner::{Candidate, Plan, shortened_in_any_order, view_after_moves};
use crate::{AgentFault, Candidates, GuardedAgent, PlanSettings};

impl GuardedAgent {
    /// The place of the listed plan that the agent judges best, by its value function and any
    /// rollouts. An agent that weighs no plans gets the one that is most like its own.
    pub fn best_plan(&mut self, view: &View, settings: &PlanSettings) -> Result<usize, AgentFault> {
        let mut fault = None;
        let mut order = |candidates: &Candidates| {
            self.order(candidates).map_err(|cause| fault = Some(cause)).unwrap_or_default()
        };
        let listed = settings.ranked(view, &mut order);
        fault.map_or(Ok(()), Err)?;
        if listed.iter().any(|own| own.ranks.is_empty()) {
            return self
                .nearest_plan(view, &Vec::from_iter(listed.into_iter().map(|own| *own.plan)));
        }
        Ok((0..listed.len()).min_by_key(|&place| &listed[place].ranks).unwrap_or(0))
    }

    /// The very moves that it plays until a card is seen or the game ends, and whether it then resigns.
    pub fn exact_plan(&mut self, view: &View) -> Result<(Plan, bool), AgentFault> {
        let mut fault = None;
        let (moves, stop) = moves_until_stop(view, |view| {
            self.choose(*view).map_err(|cause| fault = Some(cause)).unwrap_or_default().into()
        });
        fault.map_or(Ok((moves, stop.is_some())), Err)
    }

    /// The place of the plan that is most like the agent's own: first in whether it deals and which
    /// card it turns, and then in its columns. If the agent would resign, it is the best by score.
    fn nearest_plan(&mut self, view: &View, plans: &[Candidate]) -> Result<usize, AgentFault> {
        let own = self.own_plan(view)?.map(|moves| (view_after_moves(view, &moves), deals(&moves)));
        let likeness = |plan: &Candidate| {
            let (ours, we_deal) = own.as_ref()?;
            let is_same_end =
                deals(&plan.moves) == *we_deal && uncovered(&plan.afterstate).eq(uncovered(ours));
            let shared =
                columns(&plan.afterstate).filter(|&theirs| columns(ours).any(|own| own == theirs));
            Some((is_same_end, shared.count()))
        };
        let places = 0..plans.len();
        let nearest = places.max_by(|&a, &b| {
            let (a, b) = (&plans[a], &plans[b]);
            likeness(a).cmp(&likeness(b)).then(a.score.total_cmp(&b.score))
        });
        Ok(nearest.unwrap_or(0))
    }

    /// Its way to the next card or a win, without detours. There is none if it would resign.
    pub fn own_plan(&mut self, view: &View) -> Result<Option<Plan>, AgentFault> {
        let mut fault = None;
        let own = moves_ahead(view, |view| {
            self.choose(*view).map_err(|cause| fault = Some(cause)).unwrap_or_default().into()
        });
        fault.map_or(Ok(own.ok().map(|plan| shortened_in_any_order(view, &plan))), Err)
    }
}

fn deals(moves: &[Move]) -> bool {
    moves.last() == Some(&Move::Deal)
}

fn uncovered(view: &View) -> impl Iterator<Item = bool> {
    view.tableau().columns().map(|column| column.top().is_none() && !column.is_empty())
}

fn columns(view: &View) -> impl Iterator<Item = u64> {
    view.tableau().columns().map(Column::fingerprint)
}
