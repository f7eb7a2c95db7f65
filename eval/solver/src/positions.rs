//! Positions for tests.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use spider_gym_env::{COLUMNS, Card, Dealing, Game, Position, Suit, Suits};

fn cards(text: &str) -> Vec<Card> {
    text.split_whitespace().map(|card| card.parse().unwrap()).collect()
}

/// Each column is `face-down cards | face-up cards`, or only the latter. Missing ones are empty.
pub fn game(suits: Suits, dealing: Dealing, columns: &[&str], stock: &str) -> Game {
    let parts = (0..COLUMNS).map(|at| {
        let column = columns.get(at).unwrap_or(&"");
        let (down, up) = column.split_once('|').unwrap_or(("", column));
        ([cards(down), cards(up)].concat(), cards(down).len())
    });
    let (columns, face_down) = parts.unzip();
    let position = Position { deal: None, suits, columns, face_down, stock: cards(stock) };
    Game::from_position(&position, dealing).unwrap()
}

/// A game with no stock.
pub fn endgame(columns: &[&str]) -> Game {
    game(Suits::Four, Dealing::Strict, columns, "")
}

/// Three runs, shuffled and laid out in columns of which only the last cards are face up.
pub fn small_game(seed: u64, deals: usize) -> Game {
    let run = |&suit: &Suit| (Card::ACE..=Card::KING).flat_map(move |rank| Card::new(rank, suit));
    let mut deck: Vec<_> = Suit::ALL[..3].iter().flat_map(run).collect();
    deck.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let stock = deck.split_off(deck.len() - deals * COLUMNS);
    let columns: Vec<Vec<_>> =
        (0..COLUMNS).map(|at| deck[at..].iter().step_by(COLUMNS).copied().collect()).collect();
    let face_down = columns.iter().map(|column| column.len() - 1).collect();
    let position = Position { deal: None, suits: Suits::Four, columns, face_down, stock };
    Game::from_position(&position, Dealing::Strict).unwrap()
}
