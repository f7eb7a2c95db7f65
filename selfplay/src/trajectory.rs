//! One training game of a value net, and the targets that it gives.

use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spider_gym_agents::unstable::{
    Breadth, Horizon, Limits, Lookahead, NetValue, Patience, Planner, Rollouts, SparseFeatures,
    Step, ValueNet, ranking,
};
use spider_gym_agents::{Candidates, Estimate, PlanEnd};
use spider_gym_env::{DealId, Game, Status, View};

use crate::{Sample, SelfPlayConfig};

/// The least share of positions that are learned from, however sure their result.
const MIN_INTEREST: f64 = 0.1;
/// Most games stop once the net is this near to sure. The rest go on, or it would believe itself.
const DOUBT: f64 = 0.005;
const PLAYED_OUT: f64 = 0.2;

pub struct Trajectory {
    pub samples: Vec<Sample>,
    /// 1 for a win and 0 for a loss, or the net's estimate if it was all but sure.
    pub result: f64,
    pub moves: u64,
}

impl Trajectory {
    /// Plays a training deal that depends on the seed alone.
    pub fn play(net: &ValueNet, config: &SelfPlayConfig, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut game = Game::new(DealId::for_training(&mut rng), config.suits, config.dealing);
        let (mut planner, mut value) = (Arc::new(Planner::new(net.guide())), net.value_function());
        let mut lookahead = Lookahead::new(net.guide(), net.value_function());
        let (mut samples, mut choices, mut moves) = (Vec::new(), Vec::new(), 0);
        let (is_played_out, mut foregone) = (rng.random_bool(PLAYED_OUT), None);
        while game.view().status() == Status::Playing {
            let view = *game.view();
            let position = [planner.candidates(&view, config.limits(), &[])];
            let (estimates, [candidates]) = (value.estimates(&position), position);
            let Some(&best) = ranking(&estimates).first() else { break };
            let (step, expected) =
                (Step::new(&candidates, best, estimates[best]), estimates[best].chance());
            if !is_played_out && expected.min(1.0 - expected) < DOUBT {
                foregone = Some(expected);
                break;
            }
            // Little is learned where the game is as good as decided.
            let interest = (8.0 * expected * (1.0 - expected)).min(1.0);
            let sample = rng.random_bool(interest.max(MIN_INTEREST)).then(|| Sample {
                features: vec![SparseFeatures::of(&candidates, best)],
                targets: Vec::new(),
                expected: expected as f32,
                noise: noise_of_step(&view, step.end),
            });
            choices.push((sample, expected));
            if candidates.len() > 1 && rng.random::<f64>() < interest * config.paired_rollouts {
                let (sample, played) =
                    compare(&mut lookahead, &candidates, &estimates, config, &mut rng);
                samples.push(sample);
                moves += played;
            }
            step.moves.iter().for_each(|&planned| _ = game.play(planned).expect("plans are legal"));
        }

        let result = foregone.unwrap_or(f64::from(game.view().status() == Status::Won));
        let mut target = result;
        for (sample, expected) in choices.into_iter().rev() {
            samples.extend(sample.map(|sample| Sample { targets: vec![target as f32], ..sample }));
            target = config.lambda * target + (1.0 - config.lambda) * expected;
        }
        Self { samples, result, moves: moves + u64::from(game.view().moves()) }
    }
}

impl SelfPlayConfig {
    fn limits(&self) -> Limits {
        let patience = Patience::QUICK.times(self.effort);
        Limits { patience, breadth: Breadth::QUICK.times(self.effort.sqrt()) }
    }
}

/// Paired rollouts of the best candidate and some rivals, and the moves that they took. Good rivals
/// are the likelier to be chosen.
fn compare(
    lookahead: &mut Lookahead<NetValue>,
    candidates: &Candidates,
    estimates: &[Estimate],
    config: &SelfPlayConfig,
    rng: &mut impl Rng,
) -> (Sample, u64) {
    let (view, mut rest) = (candidates.view(), ranking(estimates));
    let mut tried = vec![rest.remove(0)];
    while tried.len() < config.rivals && !rest.is_empty() {
        let place = rng.random_range(0..rest.len()).min(rng.random_range(0..rest.len()));
        tried.push(rest.remove(place));
    }
    let steps: Vec<_> = tried.iter().map(|&at| Step::new(candidates, at, estimates[at])).collect();
    let deals = steps.iter().filter(|step| step.end == PlanEnd::Deal).count();
    let deals_left = view.deals_left() - usize::from(deals > 1);
    let horizon = Horizon { deals_left, turns: Some(config.lookahead) };
    let mut rollouts = Rollouts::new(lookahead, config.limits(), horizon);
    let chances = rollouts.play(&view.determinize(rng), &steps.iter().collect::<Vec<_>>());
    let sample = Sample {
        features: tried.iter().map(|&at| SparseFeatures::of(candidates, at)).collect(),
        targets: chances
            .expect("a net can't fail")
            .into_iter()
            .map(|chance| chance as f32)
            .collect(),
        expected: steps[0].estimate.chance() as f32,
        noise: noise_of_rivals(view, horizon),
    };
    (sample, rollouts.moves())
}

/// This and the next were measured in four-suit training games.
fn noise_of_rivals(view: &View, horizon: Horizon) -> f32 {
    match (view.deals_left() - horizon.deals_left, horizon.deals_left) {
        (0, 0) => 0.5,
        (0, _) => 0.12,
        (_, 0) => 1.0,
        _ => 0.36,
    }
}

fn noise_of_step(view: &View, end: PlanEnd) -> f32 {
    match end {
        _ if view.deals_left() == 0 => 0.9,
        PlanEnd::Deal => 0.7,
        _ => 0.3,
    }
}
