//! `search`: tries the planner's best plans on made-up hidden cards, and plays the one that wins most.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use spider_gym_env::{Determinization, Move, Suits, View};

use crate::bots::follower::{Follower, Strategy};
use crate::hand_made::{Modes, Phase, Weights, log_odds};
use crate::planner::{Candidate, Patience, Plan, Planner};
use crate::search::race::{Budget, Prior, Race, a_little};
use crate::{Bot, BotError, Options, Prospect};

// These are for effort 1.
const PATIENCE: Patience = Patience { usual: 400, last_resort: 10_000 };
const PRICES: [f64; 3] = [1e-8, 7e-8, 1e-7];
const BUDGET: f64 = 200_000.0;
/// Even a clear choice gets this many rollouts, for the estimate of winning.
const MIN_LAPS: f64 = 4.0;
/// The log-odds that it gains on the quick planner from one deal to the next.
const EDGE: f64 = 0.2;

/// What a rollout costs beside its nodes, in nodes.
const OVERHEAD: u64 = 5;

/// A game with this chance of being won is not in doubt.
const SURE: f64 = 0.995;

/// How widely it races.
#[derive(Clone, Copy)]
struct Field {
    /// The most plans, at effort 1.
    candidates: f64,
    /// Scales how much the planner's scores count against rollouts.
    faith: f64,
    /// Whether the worlds spread their cards evenly.
    is_even: bool,
}

impl Field {
    /// Few one-suit games are ever in doubt, so those get the time that the others don't need.
    /// With little effort there are too few rollouts to sort out a wide field.
    fn new(suits: Suits, effort: f64, chance: f64) -> Self {
        if suits != Suits::One || effort < 1.0 {
            Self { candidates: 8.0, faith: 1.0, is_even: false }
        } else if chance < SURE {
            Self { candidates: 24.0, faith: 0.25, is_even: true }
        } else {
            Self { candidates: 4.0, faith: 1.0, is_even: true }
        }
    }
}

pub fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    let (effort, modes) = (options.take_effort()?, Modes::from_options(options)?);
    let file = modes.file();
    let start = move |suits, seed| Search::new(modes.of(suits), effort, seed);
    Ok(Follower::bot("search", start).with_setting("effort", effort).with_weights_hash_of(&file))
}

pub struct Search {
    /// Finds the plans to compare.
    thorough: Planner,
    /// Plays the rollouts.
    quick: Planner,
    effort: f64,
    rng: ChaCha8Rng,
    prospects: Vec<Prospect>,
}

impl Search {
    /// More effort goes mostly into more rollouts, and a little into better ones and more plans.
    pub fn new(weights: Weights, effort: f64, seed: u64) -> Self {
        Self {
            thorough: Planner::new(weights, PATIENCE.times(effort.sqrt())),
            quick: Planner::new(weights, Patience::QUICK.times(a_little(effort))),
            effort,
            rng: ChaCha8Rng::seed_from_u64(seed),
            prospects: Vec::new(),
        }
    }

    fn race(&mut self, view: &View, candidates: &[Candidate], field: Field) -> Race {
        let (horizon, prior) = terms_of_race(view, self.thorough.phase(), &candidates[0].plan);
        let scores: Vec<_> = candidates.iter().map(|candidate| log_odds(candidate.score)).collect();
        let mut race =
            Race::new(Prior { rollouts: prior.rollouts * field.faith, ..prior }, &scores);
        let budget = Budget::new(PRICES, BUDGET, view.suits(), self.effort);
        let worlds: Box<dyn Iterator<Item = Determinization>> = match field.is_even {
            true => Box::new(view.determinizations(&mut self.rng)),
            false => Box::new(std::iter::repeat_with(|| view.determinize(&mut self.rng))),
        };
        race.run(budget, MIN_LAPS * self.effort.sqrt(), worlds, |at, world| {
            let began = self.quick.work();
            let chance = self.quick.rollout(world, &candidates[at].plan, horizon);
            (chance, self.quick.work() - began + OVERHEAD)
        });
        race
    }
}

impl Strategy for Search {
    fn plan(&mut self, view: &View) -> Option<Plan> {
        let last_estimate = self.prospects.first().map_or(0.0, |best| best.chance);
        let field = Field::new(view.suits(), self.effort, last_estimate);
        self.prospects.clear();
        if view.unseen_count() == 0 {
            // There is only one world, so its own play tells how the game will end.
            let plan = self.thorough.plan(view)?;
            let result = self.thorough.rollout(view.determinize(&mut self.rng), &plan, 0);
            self.prospects.push(Prospect::new(plan.clone(), result));
            return Some(plan);
        }
        let most = (field.candidates * a_little(self.effort)).ceil() as usize;
        let candidates = self.thorough.candidates(view, most);
        candidates.first()?;
        for (at, chance) in self.race(view, &candidates, field).standings() {
            let chance = own_chance(chance, view.deals_left());
            self.prospects.push(Prospect::new(candidates[at].plan.clone(), chance));
        }
        Some(self.prospects[0].plan.clone())
    }

    fn prospects(&self) -> &[Prospect] {
        &self.prospects
    }
}

/// Rollouts tell how often the quick planner wins, and `search` goes on to play better than that.
fn own_chance(quick: f64, deals_left: usize) -> f64 {
    let odds = quick * libm::exp(EDGE * (deals_left as f64 + 0.5));
    odds / (odds + 1.0 - quick)
}

/// The horizon of the rollouts, and what to expect of them. A short rollout is far less noisy, and
/// tells nearly as much. The priors were measured on four-suit training deals.
fn terms_of_race(view: &View, phase: Phase, favourite: &[Move]) -> (usize, Prior) {
    let (horizon, trust, rollouts, noise) =
        match (view.deals_left(), favourite.last() == Some(&Move::Deal), phase) {
            (0, ..) => (0, 0.9, 25.0, 1.6),
            (1, true, _) => (0, 0.9, 200.0, 2.2),
            (left, true, _) => (left - 1, 0.6, 50.0, 0.6),
            (left, false, Phase::Deal) => (left, 0.7, 22.0, 0.28),
            (left, false, Phase::Play) => (left, 0.5, 30.0, 0.35),
        };
    // A few wins or losses that all agree are no proof.
    let confidence = if horizon == 0 { 0.5 } else { 0.0 };
    (horizon, Prior { trust, rollouts, noise, chance: 0.5, confidence })
}
