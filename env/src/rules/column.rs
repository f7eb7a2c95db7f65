//! One column, as a player sees it.

use super::card::Card;
use super::lanes::from_lane;
use super::mix;
use super::strip::Strip;

/// A column's face-up cards, and how many lie face down under them.
#[derive(Clone, Copy, derive_more::Debug)]
#[debug("{face_down} face down, {:?}", self.face_up())]
pub struct Column<'a> {
    pub(super) strip: &'a Strip,
    /// Where its face-up cards end in the strip.
    pub(super) end: u8,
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
        self.last(self.face_up.into())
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
        (self.face_up > 0).then_some(self.card_from_end(0))
    }

    /// The most cards that can move together: those at the end that descend in one suit.
    #[inline(always)]
    pub fn block(self) -> &'a [Card] {
        self.last(self.block.into())
    }

    /// The cards at the end that descend by one, whatever their suits.
    #[inline(always)]
    pub fn sequence(self) -> &'a [Card] {
        let (ordered, _) = self.strip.links_before(self.end.into());
        self.last((ordered.leading_ones() as usize + 1).min(self.face_up.into()))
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
        let (start, length) = (usize::from(self.end - self.face_up), usize::from(self.face_up));
        let (mut hash, mut at) = (mix(self.face_down.into(), 0), 0);
        while at < length {
            let cards = self.strip.sixteen(start + at).saturating_sub(from_lane(length - at));
            let cards = u128::from_le_bytes(cards.to_array());
            hash = mix(mix(hash, cards as u64), (cards >> 64) as u64);
            at += 16;
        }
        hash
    }

    /// The card with `above` others on it, or any byte if there is none.
    #[inline(always)]
    pub(crate) fn card_from_end(self, above: usize) -> Card {
        self.strip.at(usize::from(self.end).wrapping_sub(above + 1))
    }

    #[inline(always)]
    pub(crate) fn links(self) -> Links {
        let (end, pairs) = (usize::from(self.end), usize::from(self.face_up.saturating_sub(1)));
        let sixteen = |skipped: usize| {
            let (ordered, suited) = self.strip.links_before(end.wrapping_sub(skipped));
            let within = !(0xffff_u32 >> (pairs - skipped).min(16)) as u16;
            let align = |bits: u16| u128::from(bits & within) << 112 >> skipped;
            (align(ordered), align(suited))
        };
        let (mut ordered, mut suited) = sixteen(0);
        let mut skipped = 16;
        while skipped < pairs {
            let more = sixteen(skipped);
            (ordered, suited, skipped) = (ordered | more.0, suited | more.1, skipped + 16);
        }
        Links { ordered, suited }
    }

    #[inline(always)]
    fn last(self, count: usize) -> &'a [Card] {
        self.strip.cards(usize::from(self.end) - count..self.end.into())
    }
}
