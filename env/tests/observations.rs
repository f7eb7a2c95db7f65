//! The two layouts, and that they leak nothing.

mod common;

use common::*;
use ndarray::{Array2, Axis};
use proptest::prelude::*;
use rand::seq::SliceRandom;
use spider_gym_env::*;

/// The rows of `features` as its documentation gives them.
fn documented_features(view: &View, moves_left: u16) -> Vec<f32> {
    let share = |count: usize, whole: usize| count.min(whole) as f32 / whole as f32;
    let mut all = Vec::new();
    for column in view.tableau().columns() {
        let (cards, down) = (column.face_up(), column.face_down());
        let blocks: Vec<_> = cards.chunk_by(|a, b| b.joins(*a)).rev().collect();
        let sequences: Vec<_> = cards.chunk_by(|a, b| b.goes_on(*a)).rev().collect();
        let sequence = sequences.first().copied().unwrap_or_default();
        assert_eq!((column.sequence(), &column.blocks().collect::<Vec<_>>()), (sequence, &blocks));
        for block in (0..3).map(|at| blocks.get(at).copied().unwrap_or_default()) {
            all.extend(
                (1..=13).map(|rank| f32::from(block.iter().any(|card| card.rank() == rank))),
            );
            all.extend(
                Suit::ALL.map(|suit| f32::from(block.iter().any(|card| card.suit() == suit))),
            );
        }
        let mixed = sequence.chunk_by(|a, b| b.joins(*a)).count();
        let in_order = |at: usize| {
            blocks.get(at + 1).is_some_and(|under| blocks[at][0].goes_on(under[under.len() - 1]))
        };
        all.extend([column.is_empty().into(), share(down, 8), (down == 0).into()]);
        all.extend([
            share(cards.len(), 32),
            share(blocks.len(), 16),
            share(column.block().len(), 16),
        ]);
        all.extend([
            share(sequence.len(), 16),
            share(mixed, 8),
            in_order(0).into(),
            in_order(1).into(),
        ]);
        all.push(share(sequences.len().saturating_sub(1), 8));
        all.extend(
            [cards.first().is_some_and(|card| card.rank() == 13), blocks.len() == 1].map(f32::from),
        );
    }
    for suit in Suit::ALL {
        all.extend((1..=13).map(|rank| share(view.unseen(Card::new(rank, suit).unwrap()), 8)));
    }
    let (tableau, empty) = (view.tableau(), view.tableau().empty_columns().len());
    all.extend(Suits::ALL.map(|suits| f32::from(view.suits() == suits)));
    all.extend([(view.dealing() == Dealing::Relaxed).into(), share(view.deals_left(), 8)]);
    all.extend([
        (view.deals_left() == 0).into(),
        share(view.runs(), 8),
        share(empty, 4),
        (empty > 0).into(),
    ]);
    all.extend([
        share(tableau.face_down_count(), 64),
        share((tableau.card_count() - tableau.face_down_count()) / 2, 64),
    ]);
    all.push(share(moves_left.into(), 1024));
    all
}

fn with_hidden_cards_shuffled(game: &Game, seed: u64) -> Game {
    let mut position = game.position();
    let piles = position.columns.iter_mut().zip(&position.face_down);
    let mut places: Vec<_> =
        piles.flat_map(|(column, &down)| &mut column[..down]).chain(&mut position.stock).collect();
    let mut hidden: Vec<_> = places.iter().map(|card| **card).collect();
    hidden.shuffle(&mut rng(seed));
    places.iter_mut().zip(hidden).for_each(|(place, card)| **place = card);
    Game::from_position(&position, game.view().dealing()).unwrap()
}

fn first_sight<O: Observation>(game: Game) -> Option<(Vec<O::Value>, Mask)> {
    let mut env = Env::<O>::new(Settings::default(), 0);
    Some((env.reset(Start::Game(game.into())).ok()?.to_vec(), env.mask()))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn shuffling_the_hidden_cards_changes_no_observation_and_no_mask(seed: u64) {
        for game in lively_game(seed).iter().step_by(5) {
            let [one, other] = [1, 2].map(|seed| with_hidden_cards_shuffled(game, seed));
            prop_assert!(game.view().unseen_count() < 20 || one.position() != other.position());
            prop_assert_eq!(first_sight::<Compact>(one.clone()), first_sight::<Compact>(other.clone()));
            prop_assert_eq!(first_sight::<Features>(one), first_sight::<Features>(other));
        }
    }

    #[test]
    fn compact_expands_to_features_as_documented(seed: u64, moves_left in 0..2000u16) {
        let mut games = lively_game(seed);
        games.push(longest_column());
        let rows: Vec<_> = games.iter().map(|game| Compact::of(game.view(), moves_left)).collect();
        let compact = ndarray::stack(Axis(0), &rows.iter().map(|row| row.view()).collect::<Vec<_>>()).unwrap();
        let mut features = Array2::zeros((games.len(), Features::LEN));
        Features::expand(compact.view(), features.view_mut()).unwrap();
        for ((game, bytes), row) in games.iter().zip(&rows).zip(features.rows()) {
            let (decoded, _) = Compact::decode(&bytes.to_vec()).unwrap();
            prop_assert_eq!(row, Features::of(game.view(), moves_left));
            prop_assert_eq!(row.to_vec(), documented_features(&decoded, moves_left));
            let scaled = FeatureBytes::of(&decoded, moves_left).mapv(|byte| f32::from(byte) / 64.0);
            prop_assert_eq!(scaled, Features::of(&decoded, moves_left / 16 * 16));
        }
    }

    #[test]
    fn compact_loses_nothing(seed in (0..u64::MAX / 2).prop_map(|half| 2 * half)) {
        for game in lively_game(seed).into_iter().chain([longest_column()]) {
            let bytes = Compact::of(game.view(), 777).to_vec();
            prop_assert_eq!(Compact::decode(&bytes), Ok((*game.view(), 777)));
        }
    }

    #[test]
    fn damaged_compact_bytes_never_panic(seed: u64, damage: [(u8, u8); 2]) {
        for game in lively_game(seed).iter().step_by(9) {
            let mut bytes = Compact::of(game.view(), 0).to_vec();
            damage.iter().for_each(|&(at, byte)| bytes[usize::from(at) % 64] = byte % 70);
            if let Ok((view, _)) = Compact::decode(&bytes) {
                prop_assert!(Features::of(&view, 0).iter().all(|value| (0.0..=1.0).contains(value)));
            }
        }
    }
}

#[test]
fn the_compact_layout_is_pinned() {
    let mut game = Game::new(DealId::PySol(1), Suits::Four, Dealing::Relaxed);
    play(&mut game, "4>8");
    let mut expected = vec![5, 4, 4, 4, 4, 4, 5, 4, 4, 5, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1];
    expected.extend([4, 1, 5, 0, 0, 0, 0, 0, 1, 0, 0xe8, 0x03]);
    // 8H TH AH 9C 4H 7H QS QC JC 7C 3S
    expected.extend([0x18, 0x1a, 0x11, 0x39, 0x14, 0x17, 0x0c, 0x3c, 0x3b, 0x37, 0x03]);
    expected.resize(136, 0);
    assert_eq!(Compact::of(game.view(), 1000).to_vec(), expected);
}

#[test]
fn suits_are_numbered_whatever_their_letters() {
    let spades = serde_json::to_string(&Position::dealt(DealId::Own(5), Suits::Two)).unwrap();
    let clubs = spades.replace("H\"", "C\"").replace("S\"", "D\"");
    let [one, other] = [spades, clubs].map(|json| {
        *Game::from_position(&serde_json::from_str(&json).unwrap(), Dealing::Strict).unwrap().view()
    });
    assert_ne!(one, other);
    assert_eq!(Compact::of(&one, 9), Compact::of(&other, 9));
    assert_eq!(Features::of(&one, 9), Features::of(&other, 9));
}

#[test]
fn arrays_of_the_wrong_shape_are_refused() {
    let result = Features::expand(
        Array2::zeros((2, Compact::LEN)).view(),
        Array2::zeros((3, Features::LEN)).view_mut(),
    );
    assert!(matches!(result, Err(ObservationError::Shape { .. })));
}
