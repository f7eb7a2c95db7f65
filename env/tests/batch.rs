//! The batched environment.

mod common;

use std::fmt::Debug;

use common::*;
use rand::seq::IteratorRandom;
use spider_gym_env::*;

fn settings() -> Settings {
    let json =
        r#"{"suits": 2, "move_limit": 60, "reward": "shaped", "mask": {"forbid_repeats": true}}"#;
    serde_json::from_str(json).unwrap()
}

fn started<O: Observation>(slots: usize, threads: usize) -> (Batch<O>, Buffers<O>) {
    let (mut batch, mut buffers) = (Batch::new(settings(), slots, 5), Buffers::new(slots));
    batch.set_threads(threads).unwrap();
    batch.observe(&mut buffers).unwrap();
    (batch, buffers)
}

/// Each slot's action depends only on its index, its mask and `step`.
fn actions<O: Observation>(buffers: &Buffers<O>, step: u64) -> Vec<Action> {
    let choose = |(slot, row)| {
        Mask::try_from(row).unwrap().allowed().choose(&mut rng(step << 16 | slot)).unwrap()
    };
    (0..).zip(buffers.masks().rows()).map(choose).collect()
}

fn history(
    batch: &mut Batch<Compact>,
    buffers: &mut Buffers<Compact>,
    slots: usize,
) -> Vec<impl PartialEq + Debug + use<>> {
    let mut seen = Vec::new();
    for step in 0..200 {
        batch.step(&actions(buffers, step), &mut *buffers).unwrap();
        let (observations, masks) = (buffers.observations(), buffers.masks());
        let (rewards, infos) = (buffers.rewards(), buffers.infos());
        seen.extend((0..slots).map(|at| {
            (observations.row(at).to_vec(), masks.row(at).to_vec(), rewards[at], infos[at])
        }));
    }
    seen
}

#[test]
fn a_slot_depends_on_neither_the_threads_nor_the_other_slots() {
    let run = |slots, threads, compared| {
        let (mut batch, mut buffers) = started(slots, threads);
        history(&mut batch, &mut buffers, compared)
    };
    for threads in [2, 3, 7, 64] {
        assert_eq!(run(21, threads, 21), run(21, 1, 21));
    }
    assert_eq!(run(3, 2, 3), run(21, 1, 3));
}

#[test]
fn a_slot_plays_like_one_env_and_keeps_its_last_observation() {
    let (mut batch, mut buffers) = started::<Features>(1, 1);
    let (mut env, mut endings) = (Env::<Features>::new(settings(), 5), 0);
    for step in 0..1000 {
        let actions = actions(&buffers, step);
        batch.step(&actions, &mut buffers).unwrap();
        let mut expected = env.step(actions[0]).unwrap();
        assert_eq!((buffers.rewards()[0], buffers.infos()[0]), (expected.reward, expected.info));
        assert_eq!(
            (buffers.terminated()[0], buffers.truncated()[0]),
            (expected.terminated, expected.truncated)
        );
        assert_eq!(expected.observation, Features::of(env.view(), 60 - env.view().moves() as u16));
        if expected.info.ending.is_some() {
            assert_eq!(buffers.final_observations().row(0), expected.observation);
            assert_eq!(Mask::try_from(buffers.final_masks().row(0)), Ok(env.mask()));
            expected.observation = env.reset(Start::Next).unwrap();
            endings += 1;
        }
        assert_eq!(buffers.observations().row(0), expected.observation);
        assert_eq!(Mask::try_from(buffers.masks().row(0)), Ok(env.mask()));
    }
    assert!(endings > 10);
}

#[test]
fn observations_are_whole_whichever_buffers_get_them() {
    swap_buffers::<Features>();
    swap_buffers::<FeatureBytes>();
}

fn swap_buffers<O: Observation>() {
    let (mut batch, first) = started::<O>(4, 2);
    let (mut other_batch, _) = started::<O>(4, 1);
    let mut all = [first.clone(), first];
    let mut last = 0;
    for step in 0..400 {
        let actions = actions(&all[last], step);
        last = (step / 3 % 2) as usize;
        match step % 11 {
            0 => other_batch.observe(&mut all[last]).unwrap(),
            5 => batch.reset(1),
            _ => {}
        }
        batch.step(&actions, &mut all[last]).unwrap();
        for (slot, row) in all[last].observations().rows().into_iter().enumerate() {
            assert_eq!(row, O::of(batch.view(slot), 60 - batch.view(slot).moves() as u16));
        }
    }
}

#[test]
fn borrowed_memory_is_overwritten_whole() {
    let (mut batch, _) = started::<Features>(1, 1);
    let (mut observations, mut masks) = ([f32::NAN; Features::LEN], [true; Action::COUNT]);
    let out = BuffersMut {
        observations: &mut observations,
        masks: &mut masks,
        rewards: &mut [0.0],
        terminated: &mut [false],
        truncated: &mut [false],
        infos: &mut [Info::default()],
        final_observations: &mut [0.0; Features::LEN],
        final_masks: &mut [false; Action::COUNT],
    };
    batch.step(&[Action::DEAL], out).unwrap();
    assert_eq!(observations.to_vec(), Features::of(batch.view(0), 59).to_vec());
    assert_eq!(&masks, Masker::new(settings().mask).visit(batch.view(0)).as_array());
}

#[test]
fn stepping_allocates_nothing() {
    for threads in [1, 2] {
        let (mut batch, mut buffers) = started::<Features>(16, threads);
        batch.set_next_start(15, Start::Deal(DealId::PySol(99_999))).unwrap();
        for step in 0..300 {
            let actions = actions(&buffers, step);
            let counted =
                allocation_counter::measure(|| batch.step(&actions, &mut buffers).unwrap());
            assert_eq!(counted.count_total, 0);
        }
    }
}

#[test]
fn a_saved_batch_goes_on_as_the_original_does() {
    let (mut batch, mut buffers) = started(5, 1);
    history(&mut batch, &mut buffers, 0);
    let mut copy = serde_json::from_str(&serde_json::to_string(&batch).unwrap()).unwrap();
    assert_eq!(history(&mut copy, &mut buffers.clone(), 5), history(&mut batch, &mut buffers, 5));
}

#[test]
fn each_slot_s_next_mode_and_start_can_be_set() {
    let mut settings = settings();
    settings.move_limit = 1.try_into().unwrap();
    let (mut batch, mut buffers) = (Batch::<Compact>::new(settings, 3, 0), Buffers::new(3));
    let chosen = Game::new(DealId::PySol(8), Suits::One, Dealing::Relaxed);
    batch.set_next_suits(0, Suits::Four);
    batch.set_next_start(1, Start::Game(chosen.clone().into())).unwrap();
    batch.set_next_start(2, Start::Deal(DealId::Own(17))).unwrap();

    batch.step(&[Action::DEAL; 3], &mut buffers).unwrap();
    assert_eq!(
        (batch.game(1).position(), batch.deal(2)),
        (chosen.position(), Some(DealId::Own(17)))
    );
    batch.step(&[Action::DEAL; 3], &mut buffers).unwrap();
    assert_eq!(
        [0, 1, 2].map(|slot| batch.view(slot).suits()),
        [Suits::Four, Suits::Two, Suits::Two]
    );
    assert_ne!(batch.deal(2), Some(DealId::Own(17)));
}

#[test]
fn a_forbidden_action_is_flagged_and_changes_nothing() {
    let (mut batch, before) = started::<Compact>(2, 1);
    let mut buffers = Buffers::new(2);
    batch.step(&[Action::RESIGN, Action::DEAL], &mut buffers).unwrap();
    assert_eq!((buffers.infos()[0].refused, buffers.infos()[1].refused), (true, false));
    assert_eq!(
        (buffers.observations().row(0), buffers.masks().row(0)),
        (before.observations().row(0), before.masks().row(0))
    );
    assert_eq!(buffers.rewards()[0], 0.0);
}

#[test]
fn buffers_of_the_wrong_size_are_refused() {
    let (mut batch, mut buffers) = started::<Compact>(2, 1);
    let error = batch.step(&[Action::DEAL], &mut buffers).unwrap_err();
    assert_eq!(error.to_string(), "`actions` must hold 2 values, not 1");
    assert!(batch.step(&[Action::DEAL; 2], &mut Buffers::new(3)).is_err());
}

#[test]
fn an_ended_episode_waits_for_the_next_step_or_for_a_reset() {
    let settings = serde_json::from_str(r#"{"move_limit": 1, "move_cost": 1}"#).unwrap();
    let run = |autoreset| {
        let mut batch = Batch::<Features>::new(settings, 1, 0).with_autoreset(autoreset);
        let mut buffers = Buffers::new(1);
        [(); 2].map(|()| {
            batch.step(&[Action::DEAL], &mut buffers).unwrap();
            let step = (buffers.rewards()[0], buffers.truncated()[0], buffers.infos()[0].refused);
            (step, buffers.observations().to_owned(), buffers.final_observations().to_owned())
        })
    };
    let [(_, second_game, last), _] = run(Autoreset::SameStep);
    let [ended, restarted] = run(Autoreset::NextStep);
    assert_eq!((ended.0, &ended.1), ((-1.0, true, false), &last));
    assert_eq!((restarted.0, restarted.1), ((0.0, false, false), second_game));
    let [_, waiting] = run(Autoreset::Disabled);
    assert_eq!((waiting.0, waiting.1), ((0.0, true, true), last));
}

#[test]
fn a_step_limit_that_is_set_later_counts_from_each_episode_s_start() {
    let mut settings = Settings::default();
    settings.mask.resign = Resign::Always;
    let mut batch = Batch::<Compact>::new(settings, 2, 0).with_autoreset(Autoreset::NextStep);
    for first in [Action::RESIGN, Action::DEAL, Action::DEAL] {
        batch.step(&[first, Action::DEAL], &mut Buffers::new(2)).unwrap();
    }
    let batch = batch.with_step_limit(3.try_into().ok());
    assert_eq!([0, 1].map(|slot| batch.info(slot).ending), [None, Some(Ending::Truncated)]);
}
