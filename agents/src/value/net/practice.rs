//! Plays a training deal with the net, and notes what it should have thought.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spider_gym_env::{DealId, Dealing, Game, Status, Suits, View};

use super::ValueNet;
use super::encoder::SparseFeatures;
use crate::hand_made::chance;
use crate::planner::PlanEnd;
use crate::search::lookahead::{Choices, Critic};
use crate::search::rollouts::{Horizon, Rollouts, Step};

/// The least share of positions that are learned from, however sure their result.
const MIN_INTEREST: f64 = 0.1;
/// Most games stop once the net is this near to sure. The rest go on, or it would believe itself.
const DOUBT: f64 = 0.005;
const PLAYED_OUT: f64 = 0.2;

/// How a net practises.
#[derive(Clone, Copy, Debug)]
pub struct Drill {
    /// The mode.
    pub suits: Suits,
    /// The dealing rule.
    pub dealing: Dealing,
    /// Scales the work of the search.
    pub effort: f64,
    /// How far a position is judged by the game's result, and not by the next position.
    pub lambda: f64,
    /// The share of open choices at which rival plans are tried.
    pub trials: f64,
    /// The most plans in a trial.
    pub rivals: usize,
    /// The cards that a trial turns before the net judges the rest.
    pub lookahead: usize,
}

/// One way, or rival ways from one position, and how each went under the same luck.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Example {
    /// The ways.
    pub features: Vec<SparseFeatures>,
    /// For each, the chance of winning that it led to.
    pub targets: Vec<f32>,
    /// The chance that the net gave the best of them.
    pub expected: f32,
    /// How far luck usually moves such a target, or such rivals' targets apart, in log-odds.
    pub noise: f32,
}

/// What one training game showed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Practice {
    /// What to learn from.
    pub examples: Vec<Example>,
    /// 1 for a win and 0 for a loss, or the net's estimate if it was all but sure.
    pub result: f64,
    /// The moves played, those of trials included.
    pub moves: u64,
}

impl ValueNet {
    /// Plays a training deal that depends on the seed alone.
    pub fn practise(&self, drill: &Drill, seed: u64) -> Practice {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut game = Game::new(DealId::for_training(&mut rng), drill.suits, drill.dealing);
        let mut critic = Critic::quick(self, drill.effort);
        let (mut examples, mut trajectory, mut moves) = (Vec::new(), Vec::new(), 0);
        let (is_played_out, mut foregone) = (rng.random_bool(PLAYED_OUT), None);
        while game.view().status() == Status::Playing
            && let Some(choices) = critic.choices(game.view(), &[])
        {
            let (view, expected) = (game.view(), chance(choices.estimates[0].value));
            if !is_played_out && expected.min(1.0 - expected) < DOUBT {
                foregone = Some(expected);
                break;
            }
            // Little is learned where the game is as good as decided.
            let interest = (8.0 * expected * (1.0 - expected)).min(1.0);
            let is_kept = rng.random_bool(interest.max(MIN_INTEREST));
            let example = is_kept.then(|| Example {
                features: critic.features(view, &choices.lines, &[0]),
                targets: Vec::new(),
                expected: expected as f32,
                noise: noise_of_step(view, choices.lines[0].end),
            });
            trajectory.push((example, expected));
            if choices.lines.len() > 1 && rng.random::<f64>() < interest * drill.trials {
                let (example, played) = trial(&mut critic, view, &choices, drill, &mut rng);
                examples.push(example);
                moves += played;
            }
            for planned in choices.lines[0].plan(view) {
                game.play(planned).expect("plans are legal");
            }
        }

        let result = foregone.unwrap_or(f64::from(game.view().status() == Status::Won));
        let mut later = result;
        for (example, expected) in trajectory.into_iter().rev() {
            examples
                .extend(example.map(|example| Example { targets: vec![later as f32], ..example }));
            later = drill.lambda * later + (1.0 - drill.lambda) * expected;
        }
        Practice { examples, result, moves: moves + u64::from(game.view().moves()) }
    }
}

/// Plays the best way and some rivals on one world, and counts the moves. Good rivals are the
/// likelier to be chosen.
fn trial(
    critic: &mut Critic,
    view: &View,
    Choices { lines, estimates }: &Choices,
    drill: &Drill,
    rng: &mut impl Rng,
) -> (Example, u64) {
    let (mut tried, mut rest) = (vec![0], (1..lines.len()).collect::<Vec<_>>());
    while tried.len() < drill.rivals && !rest.is_empty() {
        let place = rng.random_range(0..rest.len()).min(rng.random_range(0..rest.len()));
        tried.push(rest.remove(place));
    }
    let features = critic.features(view, lines, &tried);
    let deals = tried.iter().filter(|&&at| lines[at].end == PlanEnd::Deal).count();
    let deals_left = view.deals_left() - usize::from(deals > 1);
    let (horizon, world) = (Horizon { deals_left, turns: drill.lookahead }, view.determinize(rng));
    let mut rollouts = Rollouts::of_own_ways(critic, horizon);
    let result = |&at: &usize| {
        rollouts.play(world.clone(), &Step::new(view, &lines[at], estimates[at])) as f32
    };
    let targets = tried.iter().map(result).collect();
    let (expected, noise) = (chance(estimates[0].value) as f32, noise_of_trial(view, horizon));
    (Example { features, targets, expected, noise }, rollouts.moves)
}

/// This and the next were measured in four-suit training games.
fn noise_of_trial(view: &View, horizon: Horizon) -> f32 {
    match (view.deals_left() - horizon.deals_left, horizon.deals_left) {
        (0, 0) => 0.5,
        (0, _) => 0.12,
        (_, 0) => 1.0,
        _ => 0.36,
    }
}

fn noise_of_step(view: &View, sequel: PlanEnd) -> f32 {
    match sequel {
        _ if view.deals_left() == 0 => 0.9,
        PlanEnd::Deal => 0.7,
        PlanEnd::Turn | PlanEnd::Replan => 0.3,
    }
}
