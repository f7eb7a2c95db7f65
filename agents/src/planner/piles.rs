//! The columns met in one search, each stored and valued once.

use std::num::Wrapping;
use std::ops::Index;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use derive_more::{Add, Sub};
use smart_default::SmartDefault;
use spider_gym_env::{Card, Column, RANKS};

use crate::cards::Cards;
use crate::hand_made::{Ends, Evaluator, Shape};

/// A pile's hash is its cards read as digits in this base. So the hash after a move follows from
/// three others, without a look at the cards.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
const POWERS: [u64; 16] = {
    let (mut powers, mut at) = ([1u64; 16], 1);
    while at < powers.len() {
        powers[at] = powers[at - 1].wrapping_mul(BASE);
        at += 1;
    }
    powers
};

/// Positions compete for a pile's record only within a bucket. Higher ones count as the last.
const BUCKETS: usize = 3;
const SLOTS: usize = 4096;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct PileId(pub u16);

/// What a net adds to the hand-made score. Like that, it is a sum over piles, so a node costs no more.
pub trait Bias: Send + Sync {
    fn of(&self, piles: &Piles, id: PileId) -> i32;
}

/// What adds up over columns.
#[derive(Clone, Copy, Default, Add, Sub)]
pub struct Sums {
    /// Being a sum, it ignores the order of the columns.
    pub fingerprint: Wrapping<u64>,
    pub ends: Ends,
    pub score: Wrapping<i32>,
    pub bias: Wrapping<i32>,
}

/// A column's contents, wherever it stands. Here a tail is some cards at the end of its last
/// sequence, and is named by the rank of the first.
#[derive(Clone, Copy, Default)]
pub struct Pile {
    pub sums: Sums,
    pub shape: Shape,
    pub tails: Tails,
    /// The cards that go in suit on its last card, and on the others of its last sequence.
    pub top_and_covered: [Cards; 2],
    /// The place of its last card in a set of cards, and that card's rank, or 0.
    pub top_card: u8,
    pub top_rank: u8,
    /// In each bucket, the best score of a position in which a macro move left it.
    records: [i32; BUCKETS],
    /// What each tail lies on.
    under: [PileId; RANKS + 1],
    hash: u64,
    /// The score of its cards, to which a longer pile adds.
    cards_score: i32,
    /// Whether it still lacks the bias. Many piles are only steps on the way to a longer one.
    is_stale: bool,
}

/// The tails of a pile, as the eight lanes of a vector. The three sets have a bit for each rank.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Tails {
    /// The cards of its last sequence.
    pub sequence: Cards,
    all: u16,
    /// Those that split no block.
    blocks: u16,
    /// The one that is all of the column, if there is one.
    whole_column: u16,
    /// All bits are set if the column is empty.
    is_empty: u16,
}

impl Pile {
    pub fn is_empty(&self) -> bool {
        self.shape.face_up | self.shape.face_down == 0
    }

    pub fn without(&self, tail: u8) -> PileId {
        self.under[usize::from(tail)]
    }
}

#[derive(Clone, SmartDefault)]
pub struct Piles {
    pub evaluator: Evaluator,
    bias: Option<Arc<dyn Bias>>,
    piles: Vec<Pile>,
    /// The last pile whose hash led to each slot. Stale entries fail the check of the hash.
    #[default(Box::new([PileId(0); SLOTS]))]
    slots: Box<[PileId; SLOTS]>,
}

impl Index<PileId> for Piles {
    type Output = Pile;

    #[inline(always)]
    fn index(&self, id: PileId) -> &Pile {
        &self.piles[usize::from(id.0)]
    }
}

impl Piles {
    pub fn restart(&mut self, evaluator: Evaluator) {
        (self.evaluator, self.bias) = (evaluator, None);
        self.piles.clear();
    }

    pub fn set_bias(&mut self, bias: Arc<dyn Bias>) {
        self.bias = Some(bias);
        self.piles.iter_mut().for_each(|pile| pile.is_stale = true);
    }

    /// Makes sure that a pile has the bias.
    #[inline(always)]
    pub fn refresh(&mut self, id: PileId) {
        if self[id].is_stale {
            self.add_bias(id);
        }
    }

    #[inline(never)]
    fn add_bias(&mut self, id: PileId) {
        let bias = self.bias.as_ref().map_or(0, |bias| bias.of(self, id));
        let pile = &mut self.piles[usize::from(id.0)];
        (pile.sums.bias.0, pile.is_stale) = (bias, false);
    }

    pub fn of(&mut self, column: Column<'_>) -> PileId {
        let shape = Shape::bare(column.face_down());
        let hash = (u64::from(shape.face_down) + 1) << 8;
        let bare = self.find(hash).unwrap_or_else(|| {
            let mut bare = Pile { shape, hash, ..Pile::default() };
            bare.tails.is_empty = if shape.face_down == 0 { u16::MAX } else { 0 };
            self.evaluator.face_down(shape, &mut bare.cards_score);
            self.store(bare)
        });
        let id = column.face_up().iter().fold(bare, |pile, &card| self.with_card(pile, card));
        self.refresh(id);
        id
    }

    pub fn count(&self) -> usize {
        self.piles.len()
    }

    /// A pile's face-up cards from its end, each with the shape of what it lies on.
    #[inline(always)]
    pub fn cards(&self, id: PileId) -> impl Iterator<Item = (Card, Shape)> {
        let mut pile = &self[id];
        std::iter::from_fn(move || {
            let card = pile.shape.top?;
            pile = &self[pile.without(card.rank())];
            Some((card, pile.shape))
        })
    }

    /// What a macro move makes of its two piles. A run that it completes is still there.
    #[inline(always)]
    pub fn after(&mut self, [from, to]: [PileId; 2], rank: u8, swap: bool) -> [PileId; 2] {
        let rest = self[from].without(rank);
        if !swap {
            return [rest, self.with_tail(to, from, rank)];
        }
        let other_rest = self[to].without(rank);
        [self.with_tail(rest, to, rank), self.with_tail(other_rest, from, rank)]
    }

    /// `target` with a tail of `source` on it.
    #[inline(always)]
    fn with_tail(&mut self, target: PileId, source: PileId, tail: u8) -> PileId {
        let (pile, length) = (&self[source], tail + 1 - self[source].top_rank);
        let foot = self[target].hash.wrapping_sub(self[pile.without(tail)].hash);
        let hash = foot.wrapping_mul(POWERS[usize::from(length % 16)]).wrapping_add(pile.hash);
        self.find(hash).unwrap_or_else(|| self.build(target, source, tail))
    }

    /// Whether no better position has had this pile.
    #[inline(always)]
    pub fn sets_record(&mut self, id: PileId, bucket: usize, score: i32) -> bool {
        let record = &mut self.piles[usize::from(id.0)].records[bucket.min(BUCKETS - 1)];
        score > std::mem::replace(record, score.max(*record))
    }

    /// Whether the piles of one more position's macro moves might not get a number.
    pub fn is_full(&self) -> bool {
        self.piles.len() > 50_000
    }

    pub fn forget_records(&mut self, id: PileId) {
        self.piles[usize::from(id.0)].records = [i32::MIN; BUCKETS];
    }

    #[inline(always)]
    fn find(&self, hash: u64) -> Option<PileId> {
        let id = self.slots[slot(hash)];
        self.piles.get(usize::from(id.0)).filter(|pile| pile.hash == hash).map(|_| id)
    }

    #[inline(never)]
    fn build(&mut self, target: PileId, source: PileId, tail: u8) -> PileId {
        let (sequence, top_rank) = (self[source].tails.sequence, self[source].top_rank);
        let ranks = (top_rank..tail + 1).rev();
        ranks.fold(target, |pile, rank| self.with_card(pile, sequence.with_rank(rank)))
    }

    #[inline(always)]
    fn with_card(&mut self, id: PileId, card: Card) -> PileId {
        let digit = 16 * card.suit() as u64 + u64::from(card.rank());
        let hash = self[id].hash.wrapping_mul(BASE).wrapping_add(digit);
        if let Some(known) = self.find(hash) {
            return known;
        }
        let mut pile = Pile { hash, ..self[id] };
        self.evaluator.card(card, pile.shape, &mut pile.cards_score);
        pile.shape = pile.shape.with(card);
        let (top, tail) = (Cards::of(Some(&card)), 1 << card.rank());
        let under = if pile.shape.head == card.rank() { Tails::default() } else { pile.tails };
        pile.tails = Tails {
            sequence: under.sequence | top,
            all: under.all | tail,
            blocks: under.blocks | if pile.shape.block == 1 { tail } else { 0 },
            whole_column: u16::from(pile.shape.is_one_sequence()) << pile.shape.head,
            is_empty: 0,
        };
        pile.top_and_covered = [top.guests_in_suit(), under.sequence.guests_in_suit()];
        (pile.top_card, pile.top_rank) = (top.first() as u8, card.rank());
        pile.under[usize::from(card.rank())] = id;
        self.store(pile)
    }

    #[inline(always)]
    fn store(&mut self, mut pile: Pile) -> PileId {
        let product = u128::from(pile.hash) * u128::from(BASE.rotate_left(32) | 1);
        let fingerprint = Wrapping(product as u64 ^ (product >> 64) as u64);
        let (ends, score) = (pile.shape.ends(), Wrapping(pile.cards_score));
        pile.sums = Sums { fingerprint, ends, score, bias: Wrapping(0) };
        pile.is_stale = self.bias.is_some();
        self.evaluator.column(pile.shape, &mut pile.sums.score.0);
        pile.records = [i32::MIN; BUCKETS];
        let id = PileId(self.piles.len() as u16);
        self.slots[slot(pile.hash)] = id;
        self.piles.push(pile);
        id
    }
}

#[inline(always)]
fn slot(hash: u64) -> usize {
    (hash.wrapping_mul(BASE) >> (u64::BITS - SLOTS.ilog2())) as usize
}
