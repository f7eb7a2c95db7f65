//! Tuning and self-play give the same on any machine, and on any number of threads.

use sha2::{Digest, Sha256};
use spider_gym_agents::unstable::{ValueNet, Weights};
use spider_gym_env::{Dealing, Suits};
use spider_gym_selfplay::{SelfPlayConfig, Tuner, play_shard};

fn tuned(start: &Weights, rounds: u32, games: usize, threads: usize) -> Weights {
    let mut tuner = Tuner::new(Suits::Two, start, rounds, 0);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| (0..rounds).for_each(|_| _ = tuner.round(games)));
    tuner.weights()
}

/// If this changes, the shipped weights can no longer be made again: tune them afresh.
#[test]
fn tuning_is_pinned_whatever_the_threads() {
    let [one, three] = [1, 3].map(|threads| tuned(&Weights::untuned(), 3, 12, threads));
    assert_eq!(one, three);
    assert_eq!(&format!("{:x}", Sha256::digest(one.to_string()))[..16], "fe7cb746887675f2");
}

#[test]
fn a_shard_is_its_games_in_order_and_with_a_lambda_of_one_its_targets_are_their_results() {
    let config = SelfPlayConfig {
        suits: Suits::Four,
        dealing: Dealing::Strict,
        effort: 0.5,
        lambda: 1.0,
        paired_rollouts: 0.5,
        rivals: 3,
        lookahead: 1,
    };
    let play = |seeds: &[u64]| play_shard(ValueNet::shipped(Suits::Four), &config, seeds);
    let (whole, games) = (play(&[1, 2, 3]), [1, 2, 3].map(|seed| play(&[seed])));
    let apart: Vec<_> = games.iter().flat_map(|game| &game.samples).collect();
    assert_eq!(format!("{:?}", whole.samples), format!("{apart:?}"));
    for game in &games {
        let (alone, rivals): (Vec<_>, Vec<_>) =
            game.samples.iter().partition(|sample| sample.targets.len() == 1);
        assert!(!alone.is_empty() && !rivals.is_empty());
        assert!(alone.iter().all(|sample| sample.targets == [game.wins as f32]));
        assert!(rivals.iter().all(|sample| sample.features.len() == sample.targets.len()));
    }
}
