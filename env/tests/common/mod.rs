//! Positions and games for tests.
#![allow(dead_code, reason = "each test file uses a part")]

use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;
use spider_gym_env::*;

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn cards(text: &str) -> Vec<Card> {
    text.split_whitespace().map(|card| card.parse().unwrap()).collect()
}

/// The cards from rank `high` down to `low`, as text.
pub fn descending(high: u8, low: u8, suit: Suit) -> String {
    (low..=high).rev().map(|rank| format!("{} ", Card::new(rank, suit).unwrap())).collect()
}

/// Each column is `face-down cards | face-up cards`, or only the latter. Missing ones are empty.
pub fn position(suits: Suits, columns: &[&str], stock: &str) -> Position {
    let parts = (0..COLUMNS).map(|index| {
        let column = columns.get(index).unwrap_or(&"");
        let (down, up) = column.split_once('|').unwrap_or(("", column));
        ([cards(down), cards(up)].concat(), cards(down).len())
    });
    let (columns, face_down) = parts.unzip();
    Position { deal: None, suits, columns, face_down, stock: cards(stock) }
}

pub fn game(suits: Suits, columns: &[&str], stock: &str) -> Game {
    Game::from_position(&position(suits, columns, stock), Dealing::Strict).unwrap()
}

pub fn play(game: &mut Game, text: &str) {
    game.play(game.view().parse_move(text).unwrap()).unwrap();
}

/// Every position of a game that mostly builds in suit, and so reaches runs and empty columns.
pub fn lively_game(seed: u64) -> Vec<Game> {
    let mut rng = rng(seed);
    let deal = if seed.is_multiple_of(2) { DealId::Own(seed) } else { DealId::PySol(seed.into()) };
    let dealing = if seed % 5 < 3 { Dealing::Strict } else { Dealing::Relaxed };
    let mut games = vec![Game::new(deal, Suits::ALL[(seed % 3) as usize], dealing)];
    while games.len() < 250 {
        let mut game = games.last().unwrap().clone();
        let view = *game.view();
        let tidy = view.legal_moves().filter(|&candidate| match candidate {
            Move::Shift { from, to, count } => {
                view.tableau().column(from.into()).sequence().len() == usize::from(count)
                    && !view.tableau().column(to.into()).is_empty()
            }
            Move::Deal => false,
        });
        let Some(chosen) = tidy.choose(&mut rng).or(view.legal_moves().choose(&mut rng)) else {
            break;
        };
        game.play(chosen).unwrap();
        games.push(game);
    }
    games
}

/// 83 cards in column 1: five face down and six sequences of 13.
pub fn longest_column() -> Game {
    let mixed = |top: Suit, rest: Suit| descending(13, 13, top) + &descending(12, 1, rest);
    let pair = mixed(Suit::Spades, Suit::Hearts) + &mixed(Suit::Hearts, Suit::Spades);
    let long = format!("KS QS JS TS 9S | {}", pair.repeat(3));
    let hearts = [descending(13, 2, Suit::Hearts), descending(1, 1, Suit::Hearts)];
    game(Suits::Two, &[&long, &descending(8, 1, Suit::Spades), &hearts[0], &hearts[1]], "")
}
