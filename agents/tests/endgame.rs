//! The tree that searches an endgame, under `neural:endgame=E`.

mod common;

use common::*;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use spider_gym_agents::*;
use spider_gym_env::*;

/// Three shuffled runs with no stock, once for each order of the three cards that are face down.
fn endgames(seed: u64) -> [Game; 6] {
    let run = |suit| (1..=13).map(move |rank| Card::new(rank, suit).unwrap());
    let mut cards: Vec<_> =
        [Suit::Spades, Suit::Hearts, Suit::Spades].into_iter().flat_map(run).collect();
    cards.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]].map(|order| {
        let mut columns: Vec<_> = cards.chunks(4).map(<[_]>::to_vec).collect();
        let mut face_down = vec![0; COLUMNS];
        for (column, hidden) in order.into_iter().enumerate() {
            columns[column].swap(0, 2);
            columns[column][0] = cards[4 * hidden + 2];
            face_down[column] = 1;
        }
        let position =
            Position { deal: None, suits: Suits::Two, columns, face_down, stock: vec![] };
        Game::from_position(&position, Dealing::Strict).unwrap()
    })
}

/// The bot's estimate of winning, and the share of the games that it wins.
fn estimate_and_result(bot: &Bot, games: [Game; 6]) -> (f64, f64) {
    let view = *games[0].view();
    let plans = bot.agent(&view, 0).analyse(&view).unwrap();
    let is_won = |mut game: Game| {
        play_out(bot, &mut game);
        f64::from(game.view().status() == Status::Won)
    };
    (plans.first().map_or(0.0, |best| best.chance), games.map(is_won).iter().sum::<f64>() / 6.0)
}

#[test]
fn with_few_cards_unseen_the_tree_knows_its_exact_chance() {
    let [tree, plain] = ["neural:effort=0.01,endgame=10", "neural:effort=0.01"].map(named);
    // Few shuffles leave the result open. In these, four orders of the six can be won.
    for seed in [17, 115, 131] {
        let (estimate, result) = estimate_and_result(&tree, endgames(seed));
        assert!(result == 4.0 / 6.0 && (estimate - result).abs() < 1e-9, "{seed}: {estimate}");
        assert!((estimate_and_result(&plain, endgames(seed)).0 - result).abs() > 1e-3);
    }
}

#[test]
fn the_tree_takes_over_only_when_the_stock_is_gone() {
    let bots = ["neural:effort=0.01,endgame=0.1", "neural:effort=0.01"].map(named);
    let mut has_differed = false;
    for number in 1_000_000..1_000_004 {
        let [tree, plain] =
            bots.each_ref().map(|bot| play_out(bot, &mut dealt(number, Suits::Four)));
        let dealt = plain.iter().rposition(|&played| played == Move::Deal).unwrap();
        assert_eq!(tree[..=dealt], plain[..=dealt]);
        has_differed |= tree != plain;
    }
    assert!(has_differed);
}
