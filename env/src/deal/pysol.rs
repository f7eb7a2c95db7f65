//! PySolFC's deals, so that results compare with published ones.

use rand_mt::Mt;

use super::{Dealt, Layout, sorted_deck};
use crate::Suit::{Clubs, Diamonds, Hearts, Spades};
use crate::rules::{CARDS, COLUMNS};
use crate::{Card, Suits};

/// Games below this number use a linear congruential generator, and the rest Python's own.
const FIRST_TWISTER_GAME: u128 = 32_000;
const FACE_DOWN: [u8; COLUMNS] = [5, 4, 4, 5, 4, 4, 5, 4, 4, 5];

pub fn lay_out(number: u128, suits: Suits, layout: Layout) -> Dealt {
    let pack = match suits {
        Suits::One => [Clubs; 4],
        Suits::Two => [Clubs, Clubs, Hearts, Hearts],
        Suits::Four => [Clubs, Spades, Hearts, Diamonds],
    };
    let mut deck = sorted_deck(|set| pack[set % 4]);
    layout.thin(&mut deck, suits);
    if number < FIRST_TWISTER_GAME {
        shuffle(&mut deck, congruential(number as u32));
    } else {
        shuffle(&mut deck, twister(number));
    }

    // Where each column's next card goes.
    let mut next = [0; COLUMNS];
    for index in 1..COLUMNS {
        next[index] = next[index - 1] + usize::from(FACE_DOWN[index - 1]) + 1;
    }
    let face_down = (0..5).flat_map(|row| (0..COLUMNS).filter(move |&i| row < FACE_DOWN[i]));
    deck.reverse();
    let mut cards = deck;
    for (index, card) in face_down.chain(0..COLUMNS).zip(deck) {
        cards[next[index]] = card;
        next[index] += 1;
    }
    Dealt { cards, face_down: FACE_DOWN }
}

pub fn shuffle(deck: &mut [Card; CARDS], mut below: impl FnMut(usize) -> usize) {
    (1..CARDS).rev().for_each(|last| deck.swap(last, below(last + 1)));
}

pub fn congruential(mut state: u32) -> impl FnMut(usize) -> usize {
    move |bound| {
        state = state.wrapping_mul(214_013).wrapping_add(2_531_011);
        (state >> 16 & 0x7fff) as usize % bound
    }
}

/// Draws as `int(random.Random(seed).random() * bound)` does in Python.
fn twister(seed: u128) -> impl FnMut(usize) -> usize {
    let words = (u128::BITS - seed.leading_zeros()).div_ceil(32);
    let mut rng = Mt::new_with_key((0..words).map(|word| (seed >> (32 * word)) as u32));
    move |bound| {
        let bits = u64::from(rng.next_u32() >> 5) << 26 | u64::from(rng.next_u32() >> 6);
        (bits as f64 / (1u64 << 53) as f64 * bound as f64) as usize
    }
}
