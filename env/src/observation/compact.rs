//! The whole view in 136 bytes.

use std::array;

use super::sealed::Encoder;
use super::{Observation, ObservationError};
use crate::rules::deck::Deck;
use crate::rules::{CARDS, COLUMNS, DEALS, MAX_FACE_DOWN, RANKS};
use crate::{Card, Column, Dealing, Suit, Suits, Tableau, View};

const FACE_DOWN: usize = 0;
const FACE_UP: usize = 10;
const SUITS: usize = 20;
const RELAXED: usize = 21;
const DEALS_LEFT: usize = 22;
const RUNS: usize = 23;
const RUNS_BY_SUIT: usize = 24;
const MOVES: usize = 28;
const MOVES_LEFT: usize = 30;
const FACE_UP_CARDS: usize = 32;

/// The lossless observation: 136 bytes of counts and face-up cards. `docs/observations.md` lists them.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Compact;

impl Observation for Compact {
    type Value = u8;
    const NAME: &'static str = "compact";
    const VERSION: u32 = 1;
    const LEN: usize = FACE_UP_CARDS + CARDS;
}

impl Encoder<u8> for Compact {
    #[inline(always)]
    fn write(&mut self, view: &View, moves_left: u16, out: &mut [u8]) {
        let (out, tableau) = (&mut out[..Self::LEN], view.tableau());
        let mut put = |at: usize, bytes: &[u8]| out[at..at + bytes.len()].copy_from_slice(bytes);
        // These two are a vector wide, and what follows covers what they spill.
        put(FACE_DOWN, &tableau.face_down);
        put(FACE_UP, &tableau.face_up);
        put(SUITS, &[view.suits().into(), view.dealing as u8, view.deals_left, view.runs() as u8]);
        put(RUNS_BY_SUIT, &view.runs);
        put(MOVES, &u16::try_from(view.moves).unwrap_or(u16::MAX).to_le_bytes());
        put(MOVES_LEFT, &moves_left.to_le_bytes());
        put(FACE_UP_CARDS, bytemuck::cast_slice(tableau.packed()));
        if !view.deck.is_standard() {
            let cards = &tableau.packed()[..tableau.face_up_count()];
            for (byte, card) in out[FACE_UP_CARDS..].iter_mut().zip(cards) {
                *byte = view.deck.number(card.suit()) << 4 | card.rank();
            }
        }
    }
}

impl Compact {
    /// The view and the moves left that an observation stands for. Its suits become spades,
    /// hearts, diamonds and clubs, in that order.
    pub fn decode(bytes: &[u8]) -> Result<(View, u16), ObservationError> {
        let (view, moves_left) = Self::decode_afterstate(bytes)?;
        let is_uncovered = (0..COLUMNS).any(|index| view.tableau.is_uncovered(index));
        if is_uncovered {
            Err(ObservationError::Damaged("a column ends in a card that has yet to turn"))
        } else {
            Ok((view, moves_left))
        }
    }

    /// The same, where a column may end in a card that is about to turn.
    pub fn decode_afterstate(bytes: &[u8]) -> Result<(View, u16), ObservationError> {
        use ObservationError::{Damaged, Shape};
        if bytes.len() != Self::LEN {
            return Err(Shape { expected: vec![Self::LEN], found: vec![bytes.len()] });
        }
        let suits = Suits::try_from(i64::from(bytes[SUITS])).map_err(|_| Damaged("suits"))?;
        let deck = Deck::standard(suits);
        let dealing = *[Dealing::Strict, Dealing::Relaxed]
            .get(usize::from(bytes[RELAXED]))
            .ok_or(Damaged("the dealing rule"))?;
        let runs: [u8; 4] = array::from_fn(|suit| bytes[RUNS_BY_SUIT + suit]);
        let mut sets = [0; 4];
        sets[..suits.count()].fill(deck.copies());
        for (left, gone) in sets.iter_mut().zip(runs) {
            *left = left.checked_sub(gone).ok_or(Damaged("too many runs"))?;
        }
        let tableau = decode_tableau(bytes, sets)?;
        let deals_left = usize::from(bytes[DEALS_LEFT]);
        let total = tableau.card_count() + COLUMNS * deals_left + RANKS * usize::from(bytes[RUNS]);
        if deals_left > DEALS || bytes[RUNS] != runs.iter().sum::<u8>() || total != CARDS {
            return Err(Damaged("the cards don't add up to a deck"));
        }
        let word = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
        let mut view = View::new(tableau, deck, dealing, runs, bytes[DEALS_LEFT]);
        view.moves = word(MOVES).into();
        Ok((view, word(MOVES_LEFT)))
    }
}

/// `sets` is how many of each card of a suit are left in the game.
fn decode_tableau(bytes: &[u8], sets: [u8; 4]) -> Result<Tableau, ObservationError> {
    use ObservationError::Damaged;
    let lengths = &bytes[FACE_UP..FACE_UP + COLUMNS];
    let total = lengths.iter().copied().map(usize::from).sum();
    let face_up = bytes[FACE_UP_CARDS..].get(..total).ok_or(Damaged("too many cards"))?;
    let (mut cards, mut copies) = ([Card::BLANK; CARDS], [0; 64]);
    for (card, byte) in cards.iter_mut().zip(face_up) {
        let suit = Suit::ALL.get(usize::from(byte >> 4));
        *card = suit.and_then(|&suit| Card::new(byte & 15, suit)).ok_or(Damaged("a card"))?;
        copies[card.index()] += 1;
        if copies[card.index()] > sets[card.suit() as usize] {
            return Err(Damaged("too many copies of a card"));
        }
    }
    let mut rest = &cards[..];
    let columns = array::from_fn(|index| rest.split_off(..lengths[index].into()).unwrap_or(&[]));
    let face_down = array::from_fn(|index| bytes[FACE_DOWN + index]);
    if face_down.iter().any(|&count| usize::from(count) > MAX_FACE_DOWN) {
        return Err(Damaged("too many face-down cards"));
    }
    let tableau = Tableau::new(face_down, columns);
    let has_run = tableau.columns().flat_map(Column::blocks).any(|block| block.len() == RANKS);
    if has_run { Err(Damaged("a column")) } else { Ok(tableau) }
}
