//! Pools of deals, the games that a batch keeps, and the true state.

mod common;

use common::*;
use rand::seq::IteratorRandom;
use spider_gym_env::*;

const NUMBERS: [u64; 6] = [2_000_005, 2_000_006, 2_000_007, u64::MAX, 0, 2_000_005];

fn pool() -> DealPool {
    DealPool::new(NUMBERS.map(|number| Start::Deal(DealId::Own(number)))).unwrap()
}

fn batch(slots: usize, autoreset: Autoreset) -> Batch<Compact> {
    let settings = serde_json::from_str(r#"{"move_limit": 7, "layout": {"runs": 4, "stock": 2}}"#);
    let mut batch = Batch::new(settings.unwrap(), slots, 3).with_autoreset(autoreset);
    batch.set_pool(Some(pool()));
    batch.keep_games();
    batch.reset_each(&vec![true; slots]);
    batch
}

/// Plays at random, and gives the deal that the first slot has after each step.
fn deals_met(batch: &mut Batch<Compact>, steps: u64) -> Vec<DealId> {
    let mut buffers = Buffers::new(batch.slots());
    let step = |step| {
        let action =
            |slot| batch.mask(slot).allowed().choose(&mut rng(step)).unwrap_or(Action::DEAL);
        batch.step(&Vec::from_iter((0..batch.slots()).map(action)), &mut buffers).unwrap();
        let index = batch.pool_index(0).unwrap() as usize;
        assert_eq!(batch.deal(0), Some(DealId::Own(NUMBERS[index])));
        DealId::Own(NUMBERS[index])
    };
    (0..steps).map(step).collect()
}

#[test]
fn deals_are_drawn_in_proportion_to_their_weights() {
    let (mut pool, mut rng) = (pool(), rng(0));
    for weights in [None, Some([0.0, 3.0, 0.0, 1.0, 2.0, 0.0])] {
        weights.iter().for_each(|weights| pool.set_weights(weights).unwrap());
        let mut counts = [0.0_f64; 6];
        (0..30_000).for_each(|_| counts[pool.draw(&mut rng).0 as usize] += 1.0);
        for (count, weight) in counts.into_iter().zip(weights.unwrap_or([1.0; 6])) {
            assert!((count - 5000.0 * weight).abs() <= 250.0 * weight, "{counts:?}");
        }
    }
}

#[test]
fn bad_pools_and_weights_are_refused() {
    assert_eq!(DealPool::new([]).unwrap_err(), PoolError::Size);
    let won = Start::Game(game(Suits::One, &[], "").into());
    assert!(matches!(DealPool::new([won]), Err(PoolError::Finished(_))));
    let refusal = |weights: &[f64]| pool().set_weights(weights).unwrap_err();
    assert_eq!(refusal(&[1.0]), PoolError::WeightCount(6, 1));
    assert_eq!(refusal(&[0.0; 6]), PoolError::WeightSum);
    assert_eq!(refusal(&[f64::MAX; 6]), PoolError::WeightSum);
    assert_eq!(refusal(&[1.0, -1.0, 1.0, 1.0, 1.0, 1.0]), PoolError::Weight(1, -1.0));
    assert!(matches!(refusal(&[f64::NAN; 6]), PoolError::Weight(0, _)));
    assert_eq!(
        Env::<Compact>::new(Settings::default(), 0).set_weights(&[1.0]),
        Err(PoolError::Missing)
    );
}

#[test]
fn a_slot_s_deals_depend_on_neither_the_threads_nor_on_being_stored() {
    let (mut alone, mut many) = (batch(1, Autoreset::SameStep), batch(9, Autoreset::SameStep));
    many.set_threads(3).unwrap();
    let met = deals_met(&mut alone, 300);
    assert_eq!(met, deals_met(&mut many, 300));
    assert!(NUMBERS.iter().all(|&number| met.contains(&DealId::Own(number))));

    many.set_weights(&[0.0, 0.0, 1.0, 1.0, 0.0, 0.0]).unwrap();
    let mut copy = serde_json::from_str(&serde_json::to_string(&many).unwrap()).unwrap();
    let later = deals_met(&mut many, 100);
    assert_eq!(later, deals_met(&mut copy, 100));
    assert!(
        later[7..].iter().all(|&deal| [NUMBERS[2], NUMBERS[3]].map(DealId::Own).contains(&deal))
    );
}

#[test]
fn a_kept_game_replays_to_its_end_in_every_autoreset_mode() {
    for autoreset in [Autoreset::SameStep, Autoreset::NextStep, Autoreset::Disabled] {
        let mut batch = batch(2, autoreset);
        let first = (batch.deal(0), batch.game(0).position());
        deals_met(&mut batch, 6);
        assert!(batch.last_game(0).is_none());
        deals_met(&mut batch, 4);
        let FinishedGame { deal, mut start, moves, ending, .. } = batch.last_game(0).unwrap();
        assert_eq!(((deal, start.position()), moves.len(), ending), (first, 7, Ending::Truncated));
        moves.into_iter().for_each(|played| _ = start.play(played).unwrap());
    }
}

#[test]
fn long_kept_games_have_the_moves_that_were_played_through_a_save() {
    let settings = serde_json::from_str(r#"{"move_limit": 100}"#).unwrap();
    let mut batch = Batch::<Compact>::new(settings, 40, 0);
    batch.keep_games();
    batch.reset_each(&[true; 40]);
    let (mut buffers, mut played, mut ended) = (Buffers::new(40), vec![Vec::new(); 40], 0);
    for step in 0..350 {
        if step == 170 {
            batch = serde_json::from_str(&serde_json::to_string(&batch).unwrap()).unwrap();
        }
        let action = |slot| batch.mask(slot).allowed().choose(&mut rng(step)).unwrap();
        batch.step(&Vec::from_iter((0..40).map(action)), &mut buffers).unwrap();
        for (slot, (info, played)) in buffers.infos().iter().zip(&mut played).enumerate() {
            played.extend(info.played);
            if info.ending.is_some() {
                assert_eq!(batch.last_game(slot).unwrap().moves, std::mem::take(played));
                ended += 1;
            }
        }
    }
    assert!(ended >= 120, "{ended}");
}

#[test]
fn a_sample_knows_nothing_of_the_pool() {
    let mut env = Env::<Compact>::new(Settings::default(), 0);
    env.set_pool(Some(DealPool::new([Start::Deal(DealId::Own(2_345_678))]).unwrap()));
    env.reset(Start::Seed(1)).unwrap();
    let tells = |env: &Env<Compact>| serde_json::to_string(env).unwrap().contains("2345678");
    assert!(tells(&env) && !tells(&env.sample(&mut rng(0))));
}

#[test]
fn the_state_has_the_observation_and_then_the_hidden_cards() {
    for game in lively_game(0).iter().chain(&lively_game(2)).step_by(9) {
        let (state, position) = (State::of(game, 77), game.position());
        let (seen, hidden) = state.split_at(Compact::LEN);
        assert_eq!(seen, Compact::of(game.view(), 77).to_vec());
        let byte =
            |card: Option<&Card>| card.map_or(0, |card| 16 * card.suit() as u8 + card.rank());
        let columns = position.columns.iter().zip(&position.face_down);
        let face_down = columns.flat_map(|(cards, &down)| {
            (0..5).map(move |at| byte(cards[..down].iter().nth_back(at)))
        });
        let stock = (0..50).map(|at| byte(position.stock.get(at)));
        assert_eq!(hidden, Vec::from_iter(face_down.chain(stock)));
    }
}
