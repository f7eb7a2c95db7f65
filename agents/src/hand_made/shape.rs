//! What the evaluation remembers of a column, and of the ends of all columns.

use derive_more::{Add, Sub};
use spider_gym_env::Card;

use super::ranks::{RankSet, Ranks};

/// A column in brief. It grows a card at a time.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub top: Option<Card>,
    pub face_down: u8,
    pub face_up: u8,
    pub blocks: u8,
    pub sequences: u8,
    /// The cards in its last block.
    pub block: u8,
    /// The rank of the first card of its last sequence.
    pub head: u8,
    /// The blocks in its last sequence.
    pub last_blocks: u8,
    /// A bit for the rank of each face-up card.
    ranks: u16,
}

impl Shape {
    /// A column with no card face up.
    pub fn bare(face_down: usize) -> Self {
        Self { face_down: face_down as u8, ..Self::default() }
    }

    #[inline(always)]
    pub fn with(self, card: Card) -> Self {
        let ordered = self.top.is_some_and(|top| card.goes_on(top));
        let suited = self.top.is_some_and(|top| card.joins(top));
        Self {
            top: Some(card),
            face_down: self.face_down,
            face_up: self.face_up + 1,
            blocks: self.blocks + u8::from(!suited),
            sequences: self.sequences + u8::from(!ordered),
            block: if suited { self.block + 1 } else { 1 },
            head: if ordered { self.head } else { card.rank() },
            last_blocks: if ordered { self.last_blocks + u8::from(!suited) } else { 1 },
            ranks: self.ranks | 1 << card.rank(),
        }
    }

    /// Whether a card of this rank is face up.
    pub fn has(self, rank: u8) -> bool {
        self.ranks >> rank & 1 != 0
    }

    pub fn is_uncovered(self) -> bool {
        self.top.is_none() && self.face_down > 0
    }

    /// Whether it is one sequence with nothing under it.
    pub fn is_one_sequence(self) -> bool {
        (self.face_down == 0) & (self.sequences == 1)
    }

    #[inline(always)]
    pub fn ends(self) -> Ends {
        let bare = if self.face_down == 0 { EMPTY } else { UNCOVERED };
        let tops = Ranks::of(self.top.map_or(bare, Card::rank));
        let is_loose = self.is_one_sequence() & (self.head != Card::KING);
        Ends {
            tops: tops + if is_loose { Ranks::of(LOOSE) } else { Ranks::default() },
            heads: Ranks::of(self.head),
            blocks: self.blocks.into(),
            sequences: self.sequences.into(),
        }
    }
}

/// What a column with no card face up counts as, in place of its last card's rank.
const EMPTY: u8 = 0;
const UNCOVERED: u8 = 14;
/// Counted beside its last card's rank.
const LOOSE: u8 = 15;

/// How some columns end. It is a sum over them.
#[derive(Clone, Copy, Default, Add, Sub)]
pub struct Ends {
    tops: Ranks,
    heads: Ranks,
    pub blocks: i16,
    pub sequences: i16,
}

impl Ends {
    pub fn empty(self) -> i32 {
        self.tops.count(EMPTY)
    }

    /// How many columns end in a face-down card.
    pub fn uncovered(self) -> i32 {
        self.tops.count(UNCOVERED)
    }

    /// How many columns are one sequence with nothing under it and no King.
    pub fn loose(self) -> i32 {
        self.tops.count(LOOSE)
    }

    /// The ranks that have a host at the end of a column.
    pub fn hosted(self) -> RankSet {
        self.tops.present().one_lower()
    }

    /// How many ranks head a last sequence, and have such a host.
    pub fn waiting_moves(self) -> i32 {
        (self.heads() & self.hosted()).len()
    }

    /// The ranks at which the last sequences start.
    pub fn heads(self) -> RankSet {
        self.heads.present()
    }
}
