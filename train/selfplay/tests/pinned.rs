//! Tuning and self-play give the same on any machine, and on any number of threads.

use sha2::{Digest, Sha256};
use spider_gym_agents::hand_made::Weights;
use spider_gym_agents::value::net::ValueNet;
use spider_gym_env::{Dealing, Layout, Suits};
use spider_gym_selfplay::{Origin, SelfPlayConfig, Shard, Start, Task, Tuner};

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

fn task(seeds: &[u64]) -> Task {
    let config = SelfPlayConfig {
        dealing: Dealing::Strict,
        layout: Layout::STANDARD,
        effort: 0.5,
        perturbations: 1,
        local_search: 2,
        lambda: 1.0,
        open_variance: 0.125,
        paired_rollouts: 0.5,
        rivals: 3,
        lookahead: 1,
        determinizations: 1,
    };
    Task {
        config,
        starts: seeds
            .iter()
            .map(|&seed| Start { seed, suits: Suits::Four, origin: Origin::Random })
            .collect(),
    }
}

fn play(task: &Task) -> Shard {
    task.play(ValueNet::shipped()).unwrap()
}

#[test]
fn a_shard_is_its_games_in_order_and_with_a_lambda_of_one_its_targets_are_their_results() {
    let games = [1, 2, 3].map(|seed| play(&task(&[seed])));
    assert_eq!(play(&task(&[1, 2, 3])), games.clone().into_iter().collect());
    for game in &games {
        let (alone, rivals): (Vec<_>, Vec<_>) =
            game.samples.iter().partition(|sample| sample.plans.len() == 1);
        assert!(!alone.is_empty() && !rivals.is_empty());
        assert!(alone.iter().all(|sample| sample.plans[0].1 == game.results[0] as f32));
    }
}

#[test]
fn a_choice_is_compared_less_often_the_further_it_is_from_open() {
    let compared = |open_variance| {
        let mut task = task(&[1, 2, 3]);
        task.config.open_variance = open_variance;
        play(&task).samples.iter().filter(|sample| sample.plans.len() > 1).count()
    };
    // No result has a variance above a quarter.
    assert!(compared(0.0) > 3 * compared(1.0) && compared(1.0) > 0);
}

#[test]
fn a_restarted_game_goes_on_from_its_plan_and_counts_no_result() {
    let mut task = task(&[1]);
    for (row, _) in play(&task).samples.into_iter().step_by(7).flat_map(|sample| sample.plans) {
        let unseen = row.candidate().unwrap().afterstate.unseen_count();
        task.starts[0].origin = Origin::After(row.into());
        let shard = play(&task);
        let plans = shard.samples.iter().flat_map(|sample| &sample.plans);
        assert!(
            plans
                .map(|(row, _)| row.candidate().unwrap())
                .all(|plan| plan.afterstate.unseen_count() <= unseen)
        );
        assert!(shard.results.is_empty());
    }
}

#[test]
fn a_worker_gives_the_same_shard_and_refuses_another_version_s_task() {
    let (task, weights) = (task(&[1, 2]), ValueNet::shipped().to_bytes());
    let mut message = task.to_message();
    let reply = Task::play_message(&message, &weights).unwrap();
    assert_eq!(rmp_serde::from_slice::<Shard>(&reply).unwrap(), play(&task));
    message[2] = b'9';
    assert!(
        Task::play_message(&message, &weights).unwrap_err().to_string().contains("a worker has")
    );
}
