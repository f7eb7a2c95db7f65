//! A bot at a person's table, where it plays or gives hints.

use std::sync::Arc;

use spider_gym_agents::{AgentFault, Bot, GuardedAgent, Note, Prospect};
use spider_gym_env::{Move, View};

/// What a bot had in mind at one choice.
#[derive(Clone, Default)]
pub struct Thought {
    pub note: Option<Note>,
    /// The plans that it weighed, best first, and the view that they start from.
    pub weighed: Option<Arc<(Vec<Prospect>, View)>>,
}

pub struct Player {
    pub bot: Bot,
    seed: u64,
    /// It is made when it is first asked.
    agent: Option<GuardedAgent>,
    pub thought: Thought,
}

impl Player {
    pub fn new(bot: &Bot, seed: u64) -> Self {
        Self { bot: bot.clone(), seed, agent: None, thought: Thought::default() }
    }

    /// With no move it resigns.
    pub fn choose(&mut self, view: &View) -> Result<Option<Move>, AgentFault> {
        let agent = self.agent.get_or_insert_with(|| GuardedAgent::new(&self.bot, view, self.seed));
        let (choice, plans) = (agent.choose(*view), agent.prospects());
        // While it follows a plan, that keeps the view in which it was made.
        let earlier = self.thought.weighed.take().filter(|earlier| earlier.0 == plans);
        let weighed = earlier.unwrap_or_else(|| Arc::new((plans, *view)));
        self.thought = Thought { note: agent.note(), weighed: Some(weighed) };
        choice
    }

    /// Lets go of an agent that holds an outside program. A new one is made if it is needed.
    pub fn release_program(&mut self) {
        self.agent.take_if(|agent| !agent.time_waited().is_zero());
    }
}
