//! Any bot, playing a batch of games.

use std::collections::BTreeMap;

use spider_gym_env::View;

use crate::{Agent, Bot, Choice};

/// One bot in every slot of a batch. Each game goes just as it would alone.
pub struct BatchAgent {
    bot: Bot,
    seed: u64,
    agents: BTreeMap<usize, Box<dyn Agent>>,
}

impl BatchAgent {
    /// It serves any number of slots.
    pub fn new(bot: Bot, seed: u64) -> Self {
        Self { bot, seed, agents: BTreeMap::new() }
    }

    /// One choice for each view. The first view is slot 0's.
    pub fn choose<'a>(&mut self, views: impl IntoIterator<Item = &'a View>) -> Vec<Choice> {
        let choose = |(slot, view)| {
            self.agents.entry(slot).or_insert_with(|| self.bot.agent(view, self.seed)).choose(view)
        };
        views.into_iter().enumerate().map(choose).collect()
    }

    /// Says that a slot's game has ended, so that its next view starts a new one.
    pub fn end_game(&mut self, slot: usize) {
        self.agents.remove(&slot);
    }
}
