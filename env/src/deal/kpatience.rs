//! KPatience's deals.

use super::pysol::{congruential, shuffle};
use super::{Dealt, Layout};
use crate::Suit::{Clubs, Diamonds, Hearts, Spades};
use crate::rules::{CARDS, COLUMNS};
use crate::{Card, RANKS, Suits};

const FACE_DOWN: [u8; COLUMNS] = [5, 5, 5, 5, 4, 4, 4, 4, 4, 4];
const ON_TABLE: usize = 54;

pub fn lay_out(number: u32, suits: Suits, layout: Layout) -> Dealt {
    let pack = match suits {
        Suits::One => [Spades; 4],
        Suits::Two => [Hearts, Spades, Hearts, Spades],
        Suits::Four => [Clubs, Diamonds, Hearts, Spades],
    };
    let card = |at: usize| Card::new((at / pack.len() % RANKS) as u8 + 1, pack[at % pack.len()]);
    let mut deck: [Card; CARDS] = std::array::from_fn(|at| card(at).unwrap_or(Card::BLANK));
    layout.thin(&mut deck, suits);
    shuffle(&mut deck, congruential(number));
    deck.reverse();

    // The table is dealt in rows, and each pile of the stock from its last card.
    let (table, stock) = deck.split_at(ON_TABLE);
    let columns = (0..COLUMNS).flat_map(|column| table[column..].iter().step_by(COLUMNS));
    let mut dealt = columns.chain(stock.chunks(COLUMNS).flat_map(|pile| pile.iter().rev()));
    let cards = std::array::from_fn(|_| dealt.next().copied().unwrap_or(Card::BLANK));
    Dealt { cards, face_down: FACE_DOWN }
}
