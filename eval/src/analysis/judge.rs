//! The chance of winning from a view.

use std::collections::{BTreeMap, HashMap};

use sha2::{Digest, Sha256};
use spider_gym_env::{Status, Suits, View};

use spider_gym_agents::hand_made::chance;
use spider_gym_agents::planner::{
    Breadth, Limits, Patience, PlanEnd, has_uncovered, view_after_moves,
};
use spider_gym_agents::search::Lookahead;
use spider_gym_agents::value::net::{NetValue, SharedNet};
use spider_gym_agents::{Bot, BotError};

/// Raise it with any change to what a judge finds, so that stored luck is found again.
const METHOD: u32 = 1;

// These were tuned for the least variance of adjusted results, on four-suit validation deals.
/// The planner's patience, by the deals left. Most of the luck comes late.
const PATIENCE: [usize; 4] = [300, 80, 40, 20];
/// Its patience for a first glance, and past the next card.
const GLANCE: usize = 10;
const DEEPER: usize = 30;
/// A glance that is this sure is not checked.
const SURE: f64 = 0.01;
/// Log-odds added to the net's value, since the search plays better than the net alone.
const EDGE: f64 = 0.45;
/// In the endgame, a view is looked past if its odds times the variance of its result reach this.
const DOUBT: f64 = 0.07;
/// What lies past it then counts for this share of its value.
const TRUST: f64 = 0.8;
const MAX_REPLANS: usize = 40;

/// A value net with a short lookahead, which finds a game's luck. By default it is the shipped net.
#[derive(Clone, Debug, Default)]
pub struct Judge(SharedNet);

impl Judge {
    /// One that goes by a bot's value net.
    pub fn of(bot: &Bot) -> Result<Self, BotError> {
        bot.net().cloned().map(Self)
    }

    /// Names its method and its weights. Judges with one identity find the same luck.
    pub fn identity(&self) -> String {
        format!("{METHOD}-{:.16x}", Sha256::digest(self.0.to_bytes()))
    }

    pub(super) fn lookahead(&self, suits: Suits) -> Lookahead<NetValue> {
        let net = self.0.get();
        Lookahead::new(net.guide(suits), net.value_function())
    }

    pub(super) fn valuer(&self, suits: Suits) -> Valuer {
        Valuer { lookahead: self.lookahead(suits), known: HashMap::new() }
    }
}

/// A judge at work on one game. It is only ever given views, so it can't know what is hidden.
pub struct Valuer {
    lookahead: Lookahead<NetValue>,
    /// What `best_plan` has found, by the view's fingerprint and the patience.
    known: HashMap<(u64, usize), (f64, View)>,
}

impl Valuer {
    /// The chance of winning from a view. It depends on nothing else.
    pub fn value(&mut self, view: &View) -> f64 {
        self.expectimax(view, 1.0, PATIENCE[view.deals_left().min(PATIENCE.len() - 1)])
    }

    /// The same, more roughly.
    pub fn glance(&mut self, view: &View) -> f64 {
        self.best_plan(view, GLANCE).0
    }

    /// Follows the best plan over the next cards, where they are likely and the game is open. `odds`
    /// is the chance of reaching this view.
    fn expectimax(&mut self, view: &View, odds: f64, patience: usize) -> f64 {
        let is_endgame = view.deals_left() == 0;
        // A glance can miss the one long plan that saves an endgame, so only its wins are believed.
        let sure = |glance: &f64| *glance > 1.0 - SURE || *glance < SURE && !is_endgame;
        if let Some(glance) = (patience > 2 * GLANCE).then(|| self.glance(view)).filter(sure) {
            return glance;
        }
        let (chance, afterstate) = self.best_plan(view, patience);
        if !is_endgame || odds * chance * (1.0 - chance) < DOUBT {
            return chance;
        }
        // One card stands for all of its rank.
        let mut ranks = BTreeMap::new();
        for (card, share) in afterstate.odds() {
            ranks.entry(card.rank()).or_insert((card, 0.0)).1 += share;
        }
        let deeper = ranks.into_values().map(|(card, share)| {
            Some(share * self.expectimax(&afterstate.turned(card)?, odds * share, DEEPER))
        });
        let deeper = deeper.reduce(|sum, next| Some(sum? + next?)).flatten();
        deeper.map_or(chance, |deeper| TRUST * deeper + (1.0 - TRUST) * chance)
    }

    /// The net's estimate of the best plan, and that plan's afterstate.
    fn best_plan(&mut self, view: &View, patience: usize) -> (f64, View) {
        let find = || best_plan(&mut self.lookahead, *view, limits(patience));
        *self.known.entry((view.fingerprint(), patience)).or_insert_with(find)
    }
}

fn limits(patience: usize) -> Limits {
    let breadth = match patience {
        ..=GLANCE => Breadth { candidates: 3, ..Breadth::FAVOURITE },
        _ if patience <= DEEPER => Breadth { candidates: 5, turns: 2, ..Breadth::FAVOURITE },
        _ => Breadth { patience: patience / 25, ..Breadth::QUICK },
    };
    Limits { patience: Patience { usual: patience, last_resort: 3 * patience }, breadth }
}

/// It follows the plan past any runs that leave on the way.
fn best_plan(lookahead: &mut Lookahead<NetValue>, mut view: View, limits: Limits) -> (f64, View) {
    let mut estimate = 0.0;
    for _ in 0..MAX_REPLANS {
        if view.status() != Status::Playing {
            return (f64::from(view.status() == Status::Won), view);
        }
        let Ok(Some(plan)) = lookahead.best_plan(&view, limits) else { return (0.0, view) };
        (view, estimate) =
            (view_after_moves(&view, &plan.moves), chance(plan.estimate.value + EDGE));
        if plan.end != PlanEnd::Replan || has_uncovered(view.tableau()) {
            break;
        }
    }
    (estimate, view)
}
