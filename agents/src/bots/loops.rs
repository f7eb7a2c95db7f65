//! Play that never returns to a position, for masks that forbid repeats.

use std::collections::HashMap;
use std::sync::Arc;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use spider_gym_env::{Status, View};

use super::follower::{Follower, Strategy};
use crate::planner::Plan;
use crate::{Agent, Appraisal, Bot, Choice, Prospect};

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
    const SKIPS_LOOPS: bool = true;

    fn plan(&mut self, view: &View, prospects: &mut Vec<Prospect>) -> Result<Plan, Choice> {
        let plan = moves_ahead(view, |view| self.0.choose(view));
        *prospects = self.0.prospects().to_vec();
        plan
    }

    fn appraise(&mut self, view: &View) -> Result<Vec<Appraisal>, String> {
        self.0.analyse(view)
    }
}

/// What `choose` plays until a card is seen or the game ends. It sees only what it would in the game.
pub fn moves_ahead(view: &View, mut choose: impl FnMut(&View) -> Choice) -> Result<Plan, Choice> {
    // Any world will do, since play stops at its first card.
    let (mut world, mut plan) = (view.determinize(&mut ChaCha8Rng::seed_from_u64(0)), Vec::new());
    while plan.len() < MAX_MOVES
        && world.view().unseen_count() == view.unseen_count()
        && world.view().status() == Status::Playing
    {
        match choose(world.view()) {
            Choice::Play(chosen) => {
                let illegal = |rule| Choice::Forfeit(format!("illegal move {chosen}: {rule}"));
                world.play(chosen).map_err(illegal)?;
                plan.push(chosen);
            }
            // The runs on the way still count.
            Choice::Resign if world.view().runs() > view.runs() => break,
            given_up => return Err(given_up),
        }
    }
    Ok(plan)
}

/// Leaves out the steps that only lead back to where they began. `start` names a step's position.
pub fn without_loops<T>(steps: impl IntoIterator<Item = T>, start: impl Fn(&T) -> u64) -> Vec<T> {
    let (mut kept, mut places) = (Vec::new(), HashMap::new());
    for step in steps {
        if let Some(&place) = places.get(&start(&step)) {
            kept.drain(place..).for_each(|dropped| _ = places.remove(&start(&dropped)));
        }
        places.insert(start(&step), kept.len());
        kept.push(step);
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_and_overlapping_loops_are_left_out() {
        let kept = |path: &[u64]| without_loops(path.iter().copied().zip(0..), |step| step.0);
        assert_eq!(kept(&[1, 2, 3, 2, 4, 1, 3]), [(1, 5), (3, 6)]);
        assert_eq!(kept(&[1, 2, 3, 2, 3, 4]), [(1, 0), (2, 3), (3, 4), (4, 5)]);
    }
}
