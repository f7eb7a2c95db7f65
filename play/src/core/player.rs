//! A bot at a person's table, where it plays or gives hints.

use std::collections::VecDeque;
use std::sync::Arc;

use spider_gym_agents::{AgentFault, Bot, GuardedAgent, Note, Prospect};
use spider_gym_env::{Move, Status, View};

/// A bot that wanders is asked for only so many moves ahead.
const LONGEST_PLAN: usize = 40;

type Choice = Result<Option<Move>, AgentFault>;

/// What a bot had in mind at one choice.
#[derive(Clone, Default)]
pub struct Thought {
    pub note: Option<Note>,
    /// The plans that it weighed, best first, and the view that they start from.
    pub weighed: Option<Arc<(Vec<Prospect>, View)>>,
    /// Whether it gave them chances of winning.
    pub has_chances: bool,
}

pub struct Player {
    pub bot: Bot,
    seed: u64,
    /// It is made when it is first asked.
    agent: Option<GuardedAgent>,
    /// The choices that it has made already, each with the view that it is for.
    ahead: VecDeque<(View, Choice)>,
    pub thought: Thought,
}

impl Player {
    pub fn new(bot: &Bot, seed: u64) -> Self {
        Self {
            bot: bot.clone(),
            seed,
            agent: None,
            ahead: VecDeque::new(),
            thought: Thought::default(),
        }
    }

    /// With no move it resigns.
    pub fn choose(&mut self, view: &View) -> Choice {
        if let Some((_, choice)) = self.ahead.pop_front().filter(|(seen, _)| seen == view) {
            self.thought.weighed.take_if(|_| !matches!(choice, Ok(Some(_))));
            return choice;
        }
        self.ahead.clear();
        let agent = self.agent.get_or_insert_with(|| GuardedAgent::new(&self.bot, view, self.seed));
        let (choice, mut plans, note) = (agent.choose(*view), agent.prospects(), agent.note());
        let has_chances = !plans.is_empty();
        let is_silent = !has_chances && note.is_none() && agent.time_waited().is_zero();
        if let (Ok(Some(first)), true) = (&choice, is_silent) {
            plans.push(Prospect::new(plan_ahead(agent, *view, *first, &mut self.ahead), 0.0));
        }
        // While it follows a plan, that keeps the view in which it was made.
        let earlier =
            self.thought.weighed.take().filter(|earlier| has_chances && earlier.0 == plans);
        let weighed = earlier.unwrap_or_else(|| Arc::new((plans, *view)));
        self.thought = Thought { note, weighed: Some(weighed), has_chances };
        choice
    }

    /// Lets go of an agent that holds an outside program. A new one is made if it is needed.
    pub fn release_program(&mut self) {
        self.agent.take_if(|agent| !agent.time_waited().is_zero());
    }
}

/// The plan of an agent that tells of none. Until a card turns, its next views are known, so it is
/// asked for those choices early, and plays just as it would have.
fn plan_ahead(
    agent: &mut GuardedAgent,
    mut view: View,
    first: Move,
    ahead: &mut VecDeque<(View, Choice)>,
) -> Vec<Move> {
    let mut plan = vec![first];
    while let Ok(next) = view.revealing(plan[plan.len() - 1], &[])
        && next.status() == Status::Playing
        && plan.len() < LONGEST_PLAN
    {
        view = next;
        let choice = agent.choose(view);
        ahead.push_back((view, choice.clone()));
        let Ok(Some(chosen)) = choice else { break };
        plan.push(chosen);
    }
    plan
}
