//! Paired rollouts, which show how far rival plans differ.

use rand::Rng;
use spider_gym_agents::search::{Horizon, JudgedPlan, Lookahead, Rollouts};
use spider_gym_agents::value::ranking;
use spider_gym_agents::{Candidates, Estimate, NetValue, PlanEnd};

use crate::{Row, Sample, SelfPlayConfig};

/// The chance that the best plan not yet among the rivals is the next to join them.
const NEXT_BEST: f64 = 0.25;
/// A deal shows ten cards, so it gets this many times a turn's determinizations.
const DEAL_SAMPLES: usize = 3;
/// How far one rollout's luck moves two rivals apart, in log-odds, by the deals that it leaves. These
/// were measured in four-suit training games.
const TURN_NOISE: [f32; 6] = [0.6, 0.5, 0.22, 0.1, 0.1, 0.1];
const DEAL_NOISE: [f32; 5] = [0.9, 0.6, 0.36, 0.36, 0.36];

/// Compares the best candidate with some rivals. It also gives the moves that this took.
pub fn compare(
    lookahead: &mut Lookahead<NetValue>,
    candidates: &Candidates,
    estimates: &[Estimate],
    config: &SelfPlayConfig,
    rng: &mut impl Rng,
) -> (Sample, u64) {
    let (view, tried) = (candidates.view(), draw(estimates, config.rivals, rng));
    let plans: Vec<_> =
        tried.iter().map(|&at| JudgedPlan::new(candidates, at, estimates[at])).collect();
    let deals = plans.iter().filter(|plan| plan.end == PlanEnd::Deal).count() > 1;
    let deals_left = view.deals_left() - usize::from(deals);
    let (worlds, noise) = match deals {
        true => (DEAL_SAMPLES * config.determinizations, DEAL_NOISE[deals_left]),
        false => (config.determinizations, TURN_NOISE[deals_left]),
    };

    let horizon = Horizon { deals_left, turns: Some(config.lookahead) };
    let mut rollouts =
        Rollouts::new(lookahead, config.rollout_limits(deals_left), horizon).following_through();
    let mut means = vec![0.0; plans.len()];
    for world in view.determinizations(rng).take(worlds) {
        let chances = rollouts.play(&world, &plans.iter().collect::<Vec<_>>());
        for (mean, chance) in means.iter_mut().zip(chances.expect("a net can't fail")) {
            *mean += chance as f32 / worlds as f32;
        }
    }
    let sample = Sample {
        plans: tried.iter().map(|&at| Row::of(candidates, at)).zip(means).collect(),
        expected: plans[0].estimate.chance() as f32,
        noise: noise / (worlds as f32).sqrt(),
    };
    (sample, rollouts.moves())
}

/// The places of the best candidate and its rivals. Good ones are the likelier to be drawn.
fn draw(estimates: &[Estimate], most: usize, rng: &mut impl Rng) -> Vec<usize> {
    let mut rest = ranking(estimates);
    let mut tried = vec![rest.remove(0)];
    while tried.len() < most && !rest.is_empty() {
        let place = (0..rest.len()).find(|_| rng.random_bool(NEXT_BEST)).unwrap_or(0);
        tried.push(rest.remove(place));
    }
    tried
}
