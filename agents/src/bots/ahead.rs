//! Any agent's moves up to the next new card, taken together as a plan.

use std::sync::Arc;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use spider_gym_env::{Status, View};

use super::follower::Follower;
use super::strategy::Strategy;
use crate::planner::{Plan, view_after_moves};
use crate::{Agent, AnalysedCandidate, Bot, Candidates, Choice, Prospect};

/// An agent that wanders is followed only this far ahead.
const MAX_MOVES: usize = 200;

impl Bot {
    /// The same bot, which takes the shortcut wherever its moves would lead back to a position. It
    /// reaches the same afterstates, so it is as good a teacher with `forbid_repeats` as without.
    #[must_use]
    pub fn without_repeats(mut self) -> Self {
        let inner = self.new_agent;
        self.new_agent =
            Arc::new(move |first, seed| Box::new(Follower::new(Ahead(inner(first, seed)))));
        self
    }
}

/// Asks an agent for all its moves up to one that can't be taken back.
struct Ahead(Box<dyn Agent>);

impl Strategy for Ahead {
    fn plan(&mut self, view: &View, prospects: &mut Vec<Prospect>) -> Result<Plan, Choice> {
        let plan = moves_ahead(view, |view| self.0.choose(view));
        *prospects = self.0.prospects().to_vec();
        plan
    }

    fn analyse(&mut self, view: &View) -> Result<Vec<AnalysedCandidate>, String> {
        self.0.analyse(view)
    }

    fn order(&mut self, candidates: &Candidates) -> Result<Vec<usize>, String> {
        self.0.order(candidates)
    }
}

/// What `choose` plays until a card is seen or the game ends. It sees only what it would in the game.
pub fn moves_ahead(view: &View, choose: impl FnMut(&View) -> Choice) -> Result<Plan, Choice> {
    match moves_until_stop(view, choose) {
        (plan, None) => Ok(plan),
        // The runs on the way still count.
        (plan, Some(Choice::Resign)) if view_after_moves(view, &plan).runs() > view.runs() => {
            Ok(plan)
        }
        (_, Some(given_up)) => Err(given_up),
    }
}

/// The same moves, and how it then gives the game up, if it does.
pub fn moves_until_stop(
    view: &View,
    mut choose: impl FnMut(&View) -> Choice,
) -> (Plan, Option<Choice>) {
    // Any world will do, since play stops at its first card.
    let (mut world, mut plan) = (view.determinize(&mut ChaCha8Rng::seed_from_u64(0)), Vec::new());
    while plan.len() < MAX_MOVES
        && world.view().unseen_count() == view.unseen_count()
        && world.view().status() == Status::Playing
    {
        match choose(world.view()) {
            Choice::Play(chosen) => match world.play(chosen) {
                Ok(()) => plan.push(chosen),
                Err(rule) => {
                    return (plan, Some(Choice::Forfeit(format!("illegal move {chosen}: {rule}"))));
                }
            },
            given_up => return (plan, Some(given_up)),
        }
    }
    (plan, None)
}
