//! Any bot, playing a batch of games.

use spider_gym_env::View;

use crate::{Agent, Bot, Choice};

/// One bot in every slot of a batch. Each game goes just as it would alone.
pub struct BatchAgent {
    bot: Bot,
    seed: u64,
    agents: Vec<Option<Box<dyn Agent>>>,
}

impl BatchAgent {
    /// It serves any number of slots.
    pub fn new(bot: Bot, seed: u64) -> Self {
        Self { bot, seed, agents: Vec::new() }
    }

    /// One choice for each view. The first view is slot 0's.
    pub fn choose<'a>(&mut self, views: impl IntoIterator<Item = &'a View>) -> Vec<Choice> {
        let choose = |(slot, view)| {
            if slot == self.agents.len() {
                self.agents.push(None);
            }
            let agent: &mut Option<_> = &mut self.agents[slot];
            agent.get_or_insert_with(|| self.bot.agent(view, self.seed)).choose(view)
        };
        views.into_iter().enumerate().map(choose).collect()
    }

    /// Says that a slot's game has ended, so that its next view starts a new one.
    pub fn end_game(&mut self, slot: usize) {
        if let Some(agent) = self.agents.get_mut(slot) {
            *agent = None;
        }
    }
}
