//! The columns met in one search, each stored and valued once.

use std::num::Wrapping;
use std::ops::Index;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use derive_more::{Add, Sub};
use smart_default::SmartDefault;
use spider_gym_env::{COLUMNS, Card, Column, RANKS};

use super::macro_move::MacroMove;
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
///
/// It fills two cache lines: the first for scoring, and the second for finding macro moves.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Pile {
    pub sums: Sums,
    hash: u64,
    /// In each bucket, the best score of a position in which a macro move left it.
    records: [i32; BUCKETS],
    /// Whether it ends in a run or still lacks the bias, which many never need: they are only steps on
    /// the way to a longer one.
    pub is_unfinished: bool,
    /// The rank of its last card, or 0.
    pub top_rank: u8,
    pub tails: Tails,
    pub top: Cards,
    /// What each tail lies on.
    under: [PileId; RANKS],
    pub shape: Shape,
}

const _: () = assert!(size_of::<Pile>() == 128);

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

    fn has_run(&self) -> bool {
        usize::from(self.shape.block) == RANKS
    }

    pub fn without(&self, tail: u8) -> PileId {
        self.under[usize::from(tail) - 1]
    }
}

#[derive(Clone, SmartDefault)]
pub struct Piles {
    pub evaluator: Evaluator,
    bias: Option<Arc<dyn Bias>>,
    piles: Vec<Pile>,
    /// The score of each pile's cards, to which a longer pile adds.
    card_scores: Vec<i32>,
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
        self.card_scores.clear();
    }

    pub fn set_bias(&mut self, bias: Arc<dyn Bias>) {
        self.bias = Some(bias);
        self.piles.iter_mut().for_each(|pile| pile.is_unfinished = true);
    }

    /// Takes any runs off two piles, and gives them the bias. With them come those runs' number and score.
    #[cold]
    #[inline(never)]
    pub fn finish(&mut self, mut made: [PileId; 2]) -> ([PileId; 2], u8, i32) {
        let (mut runs, mut score) = (0, 0);
        for id in &mut made {
            if self[*id].has_run() {
                *id = self[*id].without(Card::KING);
                self.evaluator.run(&mut score);
                runs += 1;
            }
            self.add_bias(*id);
        }
        (made, runs, score)
    }

    fn add_bias(&mut self, id: PileId) {
        if self[id].is_unfinished {
            let bias = self.bias.as_ref().map_or(0, |bias| bias.of(self, id));
            let pile = &mut self.piles[usize::from(id.0)];
            (pile.sums.bias.0, pile.is_unfinished) = (bias, pile.has_run());
        }
    }

    pub fn of(&mut self, column: Column<'_>) -> PileId {
        let shape = Shape::bare(column.face_down());
        let hash = (u64::from(shape.face_down) + 1) << 8;
        let bare = self.find(hash).unwrap_or_else(|| {
            let (mut bare, mut score) = (Pile { shape, hash, ..Pile::default() }, 0);
            bare.tails.is_empty = if shape.face_down == 0 { u16::MAX } else { 0 };
            self.evaluator.face_down(shape, &mut score);
            self.store(bare, score)
        });
        let id = column.face_up().iter().fold(bare, |pile, &card| self.with_card(pile, card));
        self.add_bias(id);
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
    pub fn after(&mut self, columns: &[PileId; COLUMNS], macro_move: MacroMove) -> [PileId; 2] {
        let (from, to, rank) =
            (columns[macro_move.from()], columns[macro_move.to()], macro_move.rank());
        let rest = self[from].without(rank);
        if !macro_move.swaps() {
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
        // No branch on whether the entry is in range, since that is as good as random.
        let pile = self.piles.get(usize::from(id.0).min(self.piles.len().wrapping_sub(1)))?;
        (pile.hash == hash).then_some(id)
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
        let (old, mut score) = (&self[id], self.card_scores[usize::from(id.0)]);
        self.evaluator.card(card, old.shape, &mut score);
        let (shape, top, tail) = (old.shape.with(card), Cards::of(Some(&card)), 1 << card.rank());
        let under = if shape.head == card.rank() { Tails::default() } else { old.tails };
        let tails = Tails {
            sequence: under.sequence | top,
            all: under.all | tail,
            blocks: under.blocks | if shape.block == 1 { tail } else { 0 },
            whole_column: u16::from(shape.is_one_sequence()) << shape.head,
            is_empty: 0,
        };
        let new =
            self.store(Pile { hash, shape, top, top_rank: card.rank(), tails, ..*old }, score);
        self.piles[usize::from(new.0)].under[usize::from(card.rank()) - 1] = id;
        new
    }

    #[inline(always)]
    fn store(&mut self, mut pile: Pile, mut score: i32) -> PileId {
        self.card_scores.push(score);
        self.evaluator.column(pile.shape, &mut score);
        let product = u128::from(pile.hash) * u128::from(BASE.rotate_left(32) | 1);
        let fingerprint = Wrapping(product as u64 ^ (product >> 64) as u64);
        let (ends, score) = (pile.shape.ends(), Wrapping(score));
        pile.sums = Sums { fingerprint, ends, score, bias: Wrapping(0) };
        pile.is_unfinished = self.bias.is_some() | pile.has_run();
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
