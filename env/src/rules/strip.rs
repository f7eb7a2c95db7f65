//! All face-up cards in one row, which is what makes a tableau small and quick to copy.

use std::ops::Range;

use wide::u8x16;

use super::CARDS;
use super::card::Card;
use super::lanes::lanes_equal;

/// The first card's place. The blanks before it let a vector be read backwards from any card.
pub const FIRST: usize = 17;
/// No card lies this far in. Taking places modulo it shows the compiler that they are in bounds.
const PLACES: usize = 128;
/// Cards move a window at a time, since a copy of one fixed size needs no branch.
const WINDOW: usize = size_of::<Window>();

type Window = [u8x16; 4];

/// Cards from place [`FIRST`] on, with blanks before and after them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Strip([Card; PLACES + WINDOW]);

impl Strip {
    pub fn new(columns: &[&[Card]]) -> Self {
        let mut strip = Self([Card::BLANK; _]);
        let mut end = FIRST;
        for cards in columns {
            strip.0[end..end + cards.len()].copy_from_slice(cards);
            end += cards.len();
        }
        strip
    }

    #[inline(always)]
    pub fn cards(&self, places: Range<usize>) -> &[Card] {
        &self.0[places]
    }

    #[inline(always)]
    pub fn at(&self, place: usize) -> Card {
        self.0[place % PLACES]
    }

    #[inline(always)]
    pub fn sixteen(&self, place: usize) -> u8x16 {
        self.read(place)
    }

    /// For the 16 cards before `end`, the last in bit 15: which are one rank lower than the card
    /// before them, and which are that in the same suit.
    #[inline(always)]
    pub fn links_before(&self, end: usize) -> (u16, u16) {
        let step = self.sixteen(end.wrapping_sub(17)) - self.sixteen(end.wrapping_sub(16));
        (lanes_equal(step & u8x16::splat(15), 1) as u16, lanes_equal(step, 1) as u16)
    }

    pub fn insert(&mut self, place: usize, card: Card) {
        self.0.copy_within(place..FIRST + CARDS, place + 1);
        self.0[place] = card;
    }

    pub fn remove(&mut self, places: Range<usize>) {
        self.0.copy_within(places.end..FIRST + CARDS + places.len(), places.start);
    }

    /// Swaps the cards from `low` to `middle` with those from `middle` to `high`.
    #[inline(always)]
    pub fn swap_stretches(&mut self, low: usize, middle: usize, high: usize) {
        if high - low > WINDOW {
            return self.0[low..high].rotate_left(middle - low);
        }
        let (first, second, rest) = (self.read(low), self.read(middle), self.read(high));
        // Each write covers what the one before it spilled.
        self.write(low, second);
        self.write(low + high - middle, first);
        self.write(high, rest);
    }

    #[inline(always)]
    fn read<T: bytemuck::Pod>(&self, place: usize) -> T {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(
            &self.0[place % PLACES..][..size_of::<T>()],
        ))
    }

    #[inline(always)]
    fn write(&mut self, place: usize, window: Window) {
        let bytes = bytemuck::cast::<_, [u8; WINDOW]>(window);
        self.0[place % PLACES..][..WINDOW].copy_from_slice(Card::from_bytes(&bytes));
    }
}
