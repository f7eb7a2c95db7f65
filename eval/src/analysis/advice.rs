//! The best plans in a view, each with its chance of winning.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use spider_gym_env::{Status, View};

use super::forecast::{SAMPLES, shows_card};
use super::judge::Judge;
use spider_gym_agents::planner::{Plan, shortened_in_any_order, view_after_moves};
use spider_gym_agents::{AgentFault, Bot, GuardedAgent, Prospect};

/// An agent that wanders is asked to go on only so often.
const MAX_STRETCHES: usize = 10;

/// Up to `most` plans, the best first. Each ends where a card turns, at a deal, or at a win. There
/// are none if the game is over, or best given up.
///
/// An agent that weighs no plans gives only its own. See [`chances_of`] too.
pub fn advise(bot: &Bot, view: &View, seed: u64, most: usize) -> Result<Vec<Prospect>, AgentFault> {
    if view.status() != Status::Playing {
        return Ok(Vec::new());
    }
    let analysed = GuardedAgent::new(bot, view, seed).analyse(view);
    let starts = analysed.map_or(vec![(Plan::new(), None)], |analysed| {
        analysed.into_iter().map(|own| (own.candidate.moves, Some(own.chance))).collect()
    });
    let mut advice: Vec<Prospect> = Vec::new();
    for (start, chance) in starts {
        if advice.len() == most {
            break;
        }
        let Some(plan) = completed(bot, view, start, seed)? else { continue };
        let chance = match chance.filter(|_| bot.is_calibrated()) {
            Some(own) if view_after_moves(view, &plan).status() != Status::Won => own,
            _ => {
                let rng = &mut ChaCha8Rng::seed_from_u64(seed);
                Judge::default().valuer(view.suits()).forecast_plan(view, &plan, SAMPLES, rng).mean
            }
        };
        // The agent's order stands, where it is finer than its chances.
        let chance = advice.last().map_or(chance, |better| chance.min(better.chance));
        if advice.iter().all(|better| better.plan != plan) {
            advice.push(Prospect::new(plan, chance));
        }
    }
    Ok(advice)
}

/// Whose chances of winning a bot's advice gives. They are its own where those have been fitted to its
/// results, and else the judge's, which are those of `neural` playing on after the plan.
pub fn chances_of(bot: &Bot) -> &str {
    if bot.is_calibrated() { bot.name() } else { "neural" }
}

/// A plan and the agent's own moves after it, up to a new card or a win, if it gets that far.
fn completed(
    bot: &Bot,
    view: &View,
    mut plan: Plan,
    seed: u64,
) -> Result<Option<Plan>, AgentFault> {
    for _ in 0..MAX_STRETCHES {
        let end = view_after_moves(view, &plan);
        if shows_card(&plan, &end) || end.status() == Status::Won {
            return Ok(Some(shortened_in_any_order(view, &plan)));
        }
        match GuardedAgent::new(bot, &end, seed).own_plan(&end)? {
            Some(more) => plan.extend(more),
            None => break,
        }
    }
    Ok(None)
}
