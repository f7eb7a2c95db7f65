//! Actions, masks, rewards and episodes.

mod common;

use std::collections::{HashMap, HashSet};

use common::*;
use proptest::prelude::*;
use rand::seq::IteratorRandom;
use spider_gym_env::Suit::Spades;
use spider_gym_env::*;

fn settings(json: &str) -> Settings {
    serde_json::from_str(json).unwrap()
}

fn env_at(game: Game, json: &str) -> Env<Compact> {
    let mut env = Env::new(settings(json), 0);
    env.reset(Start::Game(game.into())).unwrap();
    env
}

fn one_move_from_winning() -> Game {
    game(Suits::One, &[&descending(13, 2, Spades), "AS"], "")
}

fn action(env: &Env<Compact>, text: &str) -> Action {
    Action::from_move(env.view().parse_move(text).unwrap(), env.view()).unwrap()
}

/// The position, whatever the order of its columns.
fn sorted(game: &Game) -> Vec<(usize, Vec<Card>)> {
    let mut columns: Vec<_> =
        game.view().tableau().columns().map(|c| (c.face_down(), c.face_up().to_vec())).collect();
    columns.sort();
    columns
}

fn after(game: &Game, chosen: Move) -> Game {
    let mut game = game.clone();
    game.play(chosen).unwrap();
    game
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn the_mask_is_the_legal_moves_and_loses_no_choice(seed: u64) {
        for game in lively_game(seed) {
            let view = game.view();
            let mask = Masker::new(MaskSettings::default()).visit(view);
            let mut expected = HashSet::new();
            for legal in view.legal_moves() {
                let action = Action::from_move(legal, view).unwrap();
                prop_assert_eq!(sorted(&after(&game, action.to_move(view).unwrap())), sorted(&after(&game, legal)));
                expected.insert(action);
            }
            prop_assert_eq!(mask.allowed().collect::<HashSet<_>>(), expected);
            for action in (0..Action::COUNT).filter_map(Action::new) {
                prop_assert_eq!(mask.allows(action), action.to_move(view).is_some());
            }
        }
    }

    #[test]
    fn no_cycle_of_moves_earns_anything(seed: u64, reward in "win|score|shaped") {
        let start = lively_game(seed).into_iter().take(60).rfind(|game| game.view().status() == Status::Playing);
        let mut env = env_at(start.unwrap(), &format!(r#"{{"reward": "{reward}"}}"#));
        let (mut rng, mut total, mut totals) = (rng(seed), 0.0, HashMap::new());
        loop {
            let earlier = totals.insert(sorted(env.game()), total);
            prop_assert!(earlier.is_none_or(|earlier| total <= earlier + 1e-4));
            let step = env.step(env.mask().allowed().choose(&mut rng).unwrap()).unwrap();
            total += step.reward;
            if step.info.ending.is_some() {
                break;
            }
        }
    }

    #[test]
    fn forbidding_repeats_removes_just_the_moves_that_repeat(seed: u64) {
        let start = lively_game(seed).into_iter().take(60).rfind(|game| game.view().status() == Status::Playing);
        let mut env = env_at(start.unwrap(), r#"{"mask": {"forbid_repeats": true}, "move_limit": 200}"#);
        let (mut rng, mut visited) = (rng(seed), HashSet::new());
        loop {
            prop_assert!(visited.insert(sorted(env.game())));
            let (view, mask) = (*env.view(), env.mask());
            for legal in view.legal_moves() {
                let action = Action::from_move(legal, &view).unwrap();
                let is_new = !visited.contains(&sorted(&after(env.game(), legal)));
                prop_assert_eq!((mask.allows(action), env.clone().step(action).is_ok()), (is_new, is_new));
            }
            prop_assert_eq!(mask.allows(Action::RESIGN), mask.allowed().all(|action| action == Action::RESIGN));
            if env.step(mask.allowed().choose(&mut rng).unwrap()).unwrap().info.ending.is_some() {
                break;
            }
        }
    }
}

#[test]
fn the_action_layout_is_pinned() {
    let env = env_at(one_move_from_winning(), "{}");
    let indices = ["2>1", "1>3:1", "1>9:12", "2>5"].map(|text| action(&env, text).index());
    assert_eq!(indices, [10, 100, 111, 112]);
    assert_eq!((Action::DEAL.index(), Action::RESIGN.index(), Action::new(222)), (220, 221, None));
}

#[test]
fn each_reward_pays_for_the_winning_move() {
    // Shaped: the win, a run and two empty columns, less eleven suited links.
    for (reward, expected) in [("win", 1.0), ("score", 99.0), ("shaped", 1.0 + 0.2 + 0.04 - 0.11)] {
        let mut env = env_at(
            one_move_from_winning(),
            &format!(r#"{{"reward": "{reward}", "move_limit": 1}}"#),
        );
        let step = env.step(action(&env, "2>1")).unwrap();
        assert!((step.reward - expected).abs() < 1e-5, "{reward}: {}", step.reward);
        assert_eq!(
            (step.terminated, step.truncated, step.info.ending),
            (true, false, Some(Ending::Won))
        );
        assert_eq!(env.mask().allowed().count(), 0);
    }
}

#[test]
fn only_a_move_pays_the_move_cost() {
    let mut env =
        Env::<Compact>::new(settings(r#"{"move_cost": 0.25, "mask": {"resign": "always"}}"#), 0);
    assert_eq!(
        [Action::DEAL, Action::RESIGN].map(|action| env.step(action).unwrap().reward),
        [-0.25, 0.0]
    );
}

#[test]
fn a_saved_state_from_a_later_format_is_refused() {
    let saved = serde_json::to_string(&env_at(one_move_from_winning(), "{}")).unwrap();
    assert!(serde_json::from_str::<Env<Compact>>(&saved).is_ok());
    let error =
        serde_json::from_str::<Env<Compact>>(&saved.replace(r#""format":1"#, r#""format":2"#));
    assert!(error.unwrap_err().to_string().contains("has format 2"));
}

#[test]
fn the_move_limit_truncates() {
    let mut env = Env::<Compact>::new(settings(r#"{"move_limit": 2}"#), 0);
    assert!(!env.step(Action::DEAL).unwrap().truncated);
    let step = env.step(Action::DEAL).unwrap();
    assert_eq!((step.terminated, step.truncated), (false, true));
    assert!(env.mask().allows(Action::DEAL));
    assert_eq!(env.step(Action::DEAL).err(), Some(RefusedAction::EpisodeOver));
}

#[test]
fn a_refused_action_changes_nothing() {
    let mut env = env_at(one_move_from_winning(), "{}");
    let before = env.observe();
    assert_eq!(env.step(Action::DEAL).err(), Some(IllegalMove::NoStock.into()));
    assert_eq!(env.step(Action::new(1).unwrap()).err(), Some(RefusedAction::NoFit));
    assert_eq!(env.step(Action::RESIGN).err(), Some(RefusedAction::EarlyResign));
    assert_eq!(env.observe(), before);
}

#[test]
fn resigning_can_be_allowed_at_any_time() {
    let mut env = env_at(one_move_from_winning(), r#"{"mask": {"resign": "always"}}"#);
    let step = env.step(Action::RESIGN).unwrap();
    assert_eq!((step.terminated, step.info.ending), (true, Some(Ending::Resigned)));
}

#[test]
fn a_seed_gives_the_same_training_deals_each_time() {
    let mut env = Env::<Compact>::new(Settings::default(), 0);
    let deals =
        [Start::Seed(7), Start::Next, Start::Seed(8), Start::Seed(7), Start::Next].map(|start| {
            env.reset(start).unwrap();
            env.deal().unwrap()
        });
    assert_eq!(deals[..2], deals[3..]);
    assert_eq!(deals.iter().collect::<HashSet<_>>().len(), 3);
    assert!(deals.iter().all(|&deal| deal >= DealId::Own(DealId::VALIDATION.end)));
}

#[test]
fn bad_settings_and_starts_are_refused() {
    for json in [
        r#"{"suits": 3}"#,
        r#"{"move_limit": 0}"#,
        r#"{"suit": 2}"#,
        r#"{"move_cost": -1}"#,
        r#"{"potential": {"win": 1e99}}"#,
    ] {
        assert!(serde_json::from_str::<Settings>(json).is_err(), "{json}");
    }
    let won = game(Suits::One, &[], "");
    assert!(Env::<Compact>::new(Settings::default(), 0).reset(Start::Game(won.into())).is_err());
}
