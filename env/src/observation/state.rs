//! The true state of a game as an array, for a critic or a teacher. No honest player gets it.

use super::{Compact, Observation};
use crate::rules::{COLUMNS, DEALS, MAX_FACE_DOWN};
use crate::{Card, Game};

/// A [`Compact`] observation, and then the hidden cards. `docs/observations.md` lists the bytes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct State;

impl State {
    /// How many bytes it has.
    pub const LEN: usize = Compact::LEN + COLUMNS * (MAX_FACE_DOWN + DEALS);

    /// That of a game with `moves_left` before the move limit.
    pub fn of(game: &Game, moves_left: u16) -> [u8; Self::LEN] {
        let (mut state, deck) = ([0; Self::LEN], game.view().deck);
        Compact::fill(game.view(), moves_left, &mut state);
        let write = |(byte, card): (&mut u8, &Card)| {
            *byte = deck.number(card.suit()) << 4 | card.rank();
        };
        let (face_down, stock) = state[Compact::LEN..].split_at_mut(COLUMNS * MAX_FACE_DOWN);
        for (column, bytes) in face_down.chunks_exact_mut(MAX_FACE_DOWN).enumerate() {
            bytes.iter_mut().zip(game.face_down(column).iter().rev()).for_each(write);
        }
        stock.iter_mut().zip(game.stock()).for_each(write);
        state
    }
}
