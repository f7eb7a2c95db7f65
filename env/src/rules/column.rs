//! One column, as a player sees it.

use wide::u8x16;

use super::card::Card;
use super::lanes::{FROM_LANE, lanes_equal};
use super::mix;

/// A column's face-up cards, and how many lie face down under them.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    /// The face-up cards, then enough other bytes to read 16 at a time.
    pub(super) padded: &'a [Card],
    pub(super) face_up: u8,
    pub(super) face_down: u8,
    pub(super) block: u8,
}

/// How each face-up card lies on the one before it. Bit 127 stands for the last card, bit 126
/// for the one under it, and so on.
#[derive(Clone, Copy)]
pub struct Links {
    /// The card is one rank lower.
    pub ordered: u128,
    /// The card is one rank lower, and of the same suit.
    pub suited: u128,
}

impl<'a> Column<'a> {
    /// The face-up cards, from the first laid to the last.
    #[inline(always)]
    pub fn face_up(self) -> &'a [Card] {
        &self.padded[..self.face_up.into()]
    }

    /// How many cards are face down.
    #[inline(always)]
    pub fn face_down(self) -> usize {
        self.face_down.into()
    }

    /// Whether the column has no cards at all.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.face_up | self.face_down == 0
    }

    /// The last card, on which others may be laid.
    #[inline(always)]
    pub fn top(self) -> Option<Card> {
        self.face_up().last().copied()
    }

    /// The most cards that can move together: those at the end that descend in one suit.
    #[inline(always)]
    pub fn block(self) -> &'a [Card] {
        &self.face_up()[(self.face_up - self.block).into()..]
    }

    /// The cards at the end that descend by one, whatever their suits.
    #[inline(always)]
    pub fn sequence(self) -> &'a [Card] {
        let cards = self.face_up();
        // No sequence is longer than a run, so the last 16 cards tell.
        let first = cards.len().saturating_sub(16);
        let ordered =
            (self.sixteen_links(first).0 as u32) << 1 << (32 - (cards.len() - first).max(1));
        &cards[cards.len().saturating_sub(ordered.leading_ones() as usize + 1)..]
    }

    /// The face-up cards cut into blocks, from the last block to the first.
    #[inline(always)]
    pub fn blocks(self) -> impl Iterator<Item = &'a [Card]> {
        let (mut cards, mut suited) = (self.face_up(), self.links().suited);
        std::iter::from_fn(move || {
            let length = suited.leading_ones() as usize + 1;
            let (rest, block) = cards.split_at(cards.len().checked_sub(length)?);
            (cards, suited) = (rest, suited << length);
            Some(block)
        })
    }

    /// A hash of what is seen of the column, the same on every platform.
    #[inline(always)]
    pub fn fingerprint(self) -> u64 {
        let length = usize::from(self.face_up);
        let mut hash = mix(self.face_down.into(), 0);
        for at in (0..length).step_by(16) {
            let unused = u8x16::new(*FROM_LANE.get(length - at).unwrap_or(&[0; 16]));
            let cards =
                u128::from_le_bytes(u8x16::new(self.sixteen(at)).saturating_sub(unused).to_array());
            hash = mix(mix(hash, cards as u64), (cards >> 64) as u64);
        }
        hash
    }

    /// The card with `above` others on it, or any byte if there is none.
    #[inline(always)]
    pub(crate) fn card_from_end(self, above: usize) -> Card {
        self.padded[usize::from(self.face_up).saturating_sub(above + 1)]
    }

    #[inline(always)]
    pub(crate) fn links(self) -> Links {
        let pairs = u32::from(self.face_up.saturating_sub(1));
        let (mut ordered, mut suited) = self.sixteen_links(0);
        for at in (16..pairs).step_by(16) {
            let more = self.sixteen_links(at as usize);
            ordered |= more.0 << at;
            suited |= more.1 << at;
        }
        // Two shifts, since one of 128 would overflow.
        let align = |bits: u128| bits << 1 << (127 - pairs);
        Links { ordered: align(ordered), suited: align(suited) }
    }

    #[inline(always)]
    fn sixteen_links(self, at: usize) -> (u128, u128) {
        let step = u8x16::new(self.sixteen(at)) - u8x16::new(self.sixteen(at + 1));
        let is_one = |lanes: u8x16| u128::from(lanes_equal(lanes, 1));
        (is_one(step & u8x16::splat(15)), is_one(step))
    }

    #[inline(always)]
    fn sixteen(self, at: usize) -> [u8; 16] {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&self.padded[at..at + 16]))
    }
}

impl std::fmt::Debug for Column<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} face down, {:?}", self.face_down, self.face_up())
    }
}
