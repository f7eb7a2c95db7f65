//! `heuristic`: a tuned evaluation, and a shallow search over moves that need no hidden card.

mod carry;
mod evaluation;
mod plays;
mod position;
mod search;
mod weights;

use std::collections::VecDeque;
use std::sync::Arc;

use spider_gym_env::{Move, Suits, View};

use search::{Goal, Search};
pub use weights::Weights;

use crate::{Agent, Bot, BotError, Choice, Options};

/// Positions in one search, at effort 1.
const BUDGET: f64 = 700.0;
/// A game is only given up after a search this many times larger.
const LAST_RESORT: usize = 20;

/// The heuristic bot with these weights in every mode, as a tuner needs it.
pub fn bot(weights: Weights, effort: f64) -> Bot {
    let weights = Arc::new(weights);
    Bot::new("heuristic", move |_| Heuristic::new([(); 3].map(|()| Arc::clone(&weights)), effort))
        .with_setting("effort", effort)
}

pub(crate) fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    let effort = options.take_effort()?;
    let weights = Suits::ALL.map(|suits| Arc::new(Weights::shipped(suits)));
    Ok(Bot::new("heuristic", move |_| Heuristic::new(weights.clone(), effort))
        .with_setting("effort", effort)
        .with_weights(weights::SHIPPED.concat().as_bytes()))
}

struct Heuristic {
    /// For one, two and four suits.
    weights: [Arc<Weights>; 3],
    budget: usize,
    search: Search,
    /// The fingerprints of the positions still to pass through. They ignore the order of columns,
    /// so the plan holds even if a move lands in another empty column than the one meant.
    route: VecDeque<u64>,
    /// The position in which to deal.
    deal_at: Option<u64>,
}

impl Heuristic {
    fn new(weights: [Arc<Weights>; 3], effort: f64) -> Self {
        let budget = (BUDGET * effort).ceil() as usize;
        Self { weights, budget, search: Search::default(), route: VecDeque::new(), deal_at: None }
    }

    /// The plan's next move. There is none once a card has turned, since no plan foresees which.
    fn follow_plan(&mut self, view: &View) -> Option<Move> {
        let tableau = view.tableau();
        let Some(next) = self.route.pop_front() else {
            return (self.deal_at.take()? == tableau.fingerprint()).then_some(Move::Deal);
        };
        tableau.shifts().find(|&shift| {
            let Move::Shift { from, to, count } = shift else { return false };
            let mut after = *tableau;
            after.carry(from.into(), to.into(), count.into());
            after.fingerprint() == next
        })
    }

    fn plan(&mut self, view: &View) {
        let weights = &self.weights[weights::mode_index(view.suits())];
        self.deal_at = None;
        self.route = self.search.route(view, weights, Goal::Improve, self.budget);
        if !self.route.is_empty() {
            return;
        }
        if view.deals_left() == 0 {
            self.route = self.search.route(view, weights, Goal::Escape, self.budget * LAST_RESORT);
        } else {
            self.route = self.search.route(view, weights, Goal::Deal, self.budget);
            self.deal_at = Some(self.route.back().copied().unwrap_or(view.tableau().fingerprint()));
        }
    }
}

impl Agent for Heuristic {
    fn choose(&mut self, view: &View) -> Choice {
        let legal = |chosen: &Move| view.check(*chosen).is_ok();
        let chosen = self.follow_plan(view).filter(legal).or_else(|| {
            self.plan(view);
            self.follow_plan(view).filter(legal)
        });
        chosen.into()
    }
}
