//! One training game of a value net, and the targets that it gives.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spider_gym_agents::PlanEnd;
use spider_gym_agents::search::{JudgedPlan, Lookahead};
use spider_gym_agents::value::net::ValueNet;
use spider_gym_agents::value::ranking;
use spider_gym_env::{DealId, Game, Move, ObservationError, Status, View};

use crate::{Origin, Row, Sample, SelfPlayConfig, Shard, Start, rivals};

/// The least share of positions that are learned from, however sure their result.
const MIN_INTEREST: f64 = 0.1;
/// Most games stop once the net is this near to sure. The rest go on, or it would believe itself.
const DOUBT: f64 = 0.005;
const PLAYED_OUT: f64 = 0.2;
/// Much is still to learn about deals, and a game has only five.
const DEAL_INTEREST: f64 = 2.0;

/// Plays one game, which depends on the arguments alone.
pub fn play(
    net: &ValueNet,
    config: &SelfPlayConfig,
    start: &Start,
) -> Result<Shard, ObservationError> {
    let mut rng = ChaCha8Rng::seed_from_u64(start.seed);
    let dealt = |deal| Game::laid_out(deal, start.suits, config.dealing, config.layout);
    let mut game = match &start.origin {
        Origin::Random => dealt(DealId::for_training(&mut rng)),
        Origin::Deal(deal) => dealt(*deal),
        Origin::Game(game) => Game::clone(game),
        Origin::After(row) => restart(row, &mut rng)?,
    };
    let guide = net.guide(game.view().suits());
    // Rollouts have their own, since the game's candidates live in its planner.
    let [mut player, mut lookahead] =
        [(); 2].map(|()| Lookahead::new(guide, net.value_function()).led_by(net.value_function()));
    let (mut shard, mut choices) = (Shard::default(), Vec::new());
    let (is_played_out, mut foregone) = (rng.random_bool(PLAYED_OUT), None);
    while game.view().status() == Status::Playing {
        let view = *game.view();
        let (limits, led) =
            (config.game_limits(view.deals_left()), config.led_search(view.deals_left()));
        let (candidates, estimates) = player
            .improved((&view, &[]), limits, led, config.local_search())
            .expect("a net can't fail");
        let Some(&best) = ranking(&estimates).first() else { break };
        let (plan, expected) =
            (JudgedPlan::new(&candidates, best, estimates[best]), estimates[best].chance());
        if !is_played_out && expected.min(1.0 - expected) < DOUBT {
            foregone = Some(expected);
            break;
        }
        // Little is learned where the game is as good as decided.
        let interest = (expected * (1.0 - expected) / config.open_variance).min(1.0);
        let row = rng.random_bool(interest.max(MIN_INTEREST)).then(|| Row::of(&candidates, best));
        choices.push((row, expected, noise_of_plan(&view, plan.end)));
        let share =
            config.paired_rollouts * if plan.end == PlanEnd::Deal { DEAL_INTEREST } else { 1.0 };
        if candidates.len() > 1 && rng.random::<f64>() < interest * share {
            let (sample, moves) =
                rivals::compare(&mut lookahead, &candidates, &estimates, config, &mut rng);
            shard.samples.push(sample);
            shard.moves += moves;
        }
        plan.moves.iter().for_each(|&planned| _ = game.play(planned).expect("plans are legal"));
        shard.moves += plan.moves.len() as u64;
    }

    // A run would never end on a pool whose deals allow no move.
    shard.moves = shard.moves.max(1);
    let mut target = foregone.unwrap_or(f64::from(game.view().status() == Status::Won));
    shard.results.extend((!matches!(start.origin, Origin::After(_))).then_some(target));
    for (row, expected, noise) in choices.into_iter().rev() {
        let plans = row.map(|row| vec![(row, target as f32)]);
        shard.samples.extend(plans.map(|plans| Sample { plans, expected: expected as f32, noise }));
        target = config.lambda * target + (1.0 - config.lambda) * expected;
    }
    Ok(shard)
}

/// The game after a plan, with its unseen cards dealt afresh.
fn restart(row: &Row, rng: &mut impl Rng) -> Result<Game, ObservationError> {
    let plan = row.candidate()?;
    let mut game = plan.afterstate.sample(rng);
    if plan.end == PlanEnd::Deal {
        game.play(Move::Deal).map_err(|_| ObservationError::Damaged("its deal is not legal"))?;
    }
    Ok(game)
}

/// Measured in four-suit training games.
fn noise_of_plan(view: &View, end: PlanEnd) -> f32 {
    match end {
        _ if view.deals_left() == 0 => 0.9,
        PlanEnd::Deal => 0.7,
        _ => 0.3,
    }
}
