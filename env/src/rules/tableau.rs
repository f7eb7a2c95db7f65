//! The ten columns as a player sees them, and how cards move between them.

use std::array;
use std::hint::select_unpredictable;

use wide::u8x16;

use super::lanes::{LANE_NUMBERS, Lanes, SetBits, from_lane, lanes_equal};
use super::strip::{FIRST, Strip};
use super::{CARDS, COLUMNS, RANKS};
use crate::{Card, Column, IllegalMove, Move, Suit};

/// The ten columns: their face-up cards, and how many lie face down.
///
/// It is small and `Copy`, so a bot can plan on copies of it with [`carry`](Self::carry). It knows
/// no hidden card: in such a copy an uncovered one stays face down, and blocks its column.
#[derive(Clone, Copy, PartialEq, Eq, derive_more::Debug)]
#[debug("{:?}", self.columns().collect::<Vec<_>>())]
pub struct Tableau {
    /// The face-up cards, column after column.
    strip: Strip,
    /// Where each column ends in `strip`.
    ends: Lanes,
    pub(crate) face_up: Lanes,
    pub(crate) face_down: Lanes,
    face_down_count: u8,
    /// The rank of each column's last card, or 0.
    top_ranks: Lanes,
    /// The length of each column's block.
    blocks: Lanes,
}

impl Tableau {
    /// The column at `index`, from 0.
    ///
    /// # Panics
    /// If there is no such column.
    #[inline(always)]
    pub fn column(&self, index: usize) -> Column<'_> {
        assert!(index < COLUMNS, "there are only ten columns");
        Column {
            strip: &self.strip,
            end: self.ends[index],
            face_up: self.face_up[index],
            face_down: self.face_down[index],
            block: self.blocks[index],
        }
    }

    /// The columns, from left to right.
    #[inline(always)]
    pub fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        (0..COLUMNS).map(|index| self.column(index))
    }

    /// The indices of the empty columns, from left to right.
    #[inline(always)]
    pub fn empty_columns(&self) -> impl ExactSizeIterator<Item = usize> + use<> {
        let filled = u8x16::new(self.top_ranks) | u8x16::new(self.face_down);
        SetBits(lanes_equal(filled, 0) & ((1 << COLUMNS) - 1))
    }

    /// The indices of the columns that end in a card of this rank.
    #[inline(always)]
    pub fn columns_ending_in(&self, rank: u8) -> impl ExactSizeIterator<Item = usize> + use<> {
        SetBits(if rank == 0 { 0 } else { lanes_equal(self.top_ranks.into(), rank) })
    }

    /// How many cards are on the table, face up or down.
    #[inline(always)]
    pub fn card_count(&self) -> usize {
        self.face_up_count() + self.face_down_count()
    }

    /// How many cards are face down.
    #[inline(always)]
    pub fn face_down_count(&self) -> usize {
        self.face_down_count.into()
    }

    /// Every legal move of a block, pointless ones too.
    pub fn shifts(&self) -> impl Iterator<Item = Move> {
        (0..COLUMNS).flat_map(move |from| {
            (1..=self.blocks[from]).flat_map(move |count| {
                self.columns_ending_in(self.top_ranks[from] + count)
                    .chain(self.empty_columns())
                    .map(move |to| Move::shift(from, to, count.into()))
            })
        })
    }

    /// Puts the last `count` face-up cards of `from` on `to`, whether or not one legal move does
    /// that. If they complete a run, it leaves, and its suit is returned.
    ///
    /// # Panics
    /// If these are not two different columns, or `count` is 0 or more than are face up.
    #[inline(always)]
    pub fn carry(&mut self, from: usize, to: usize, count: usize) -> Option<Suit> {
        assert!(from != to && from.max(to) < COLUMNS);
        assert!((1..=self.face_up[from].into()).contains(&count));
        let (source, target) = (self.end(from), self.end(to));
        let cut = source - count;

        // All is read before anything is written: a load that spans fresh stores has to wait.
        let left = self.measure(cut, self.face_up[from] - count as u8);
        let merges = self.strip.at(cut).joins(self.strip.at(target.wrapping_sub(1)))
            & (count <= self.blocks[from].into());
        let block = self.blocks[from].min(count as u8) + self.blocks[to] * u8::from(merges);
        let landed = (self.top_ranks[from], block);

        let (low, middle, high) =
            select_unpredictable(from < to, (cut, source, target), (target, cut, source));
        self.strip.swap_stretches(low, middle, high);
        self.resize(from, (count as u8).wrapping_neg());
        self.resize(to, count as u8);
        (self.top_ranks[from], self.blocks[from]) = left;
        (self.top_ranks[to], self.blocks[to]) = landed;
        self.remove_run(to)
    }

    /// A hash of the columns that ignores their order, which never matters to a player.
    #[inline(always)]
    pub fn fingerprint(&self) -> u64 {
        self.columns().map(Column::fingerprint).fold(0, u64::wrapping_add)
    }

    /// Complete runs among the given cards stay.
    pub(crate) fn new(face_down: [u8; COLUMNS], face_up: [&[Card]; COLUMNS]) -> Self {
        let mut tableau = Self {
            strip: Strip::new(&face_up),
            ends: [FIRST as u8; _],
            face_up: [0; _],
            face_down: [0; _],
            face_down_count: face_down.iter().sum(),
            top_ranks: [0; _],
            blocks: [0; _],
        };
        tableau.face_down[..COLUMNS].copy_from_slice(&face_down);
        for (index, cards) in face_up.into_iter().enumerate() {
            tableau.resize(index, cards.len() as u8);
        }
        (0..COLUMNS).for_each(|index| tableau.remeasure(index));
        tableau
    }

    /// Checks that the last `count` cards of `from` are a block that may go to `to`.
    #[inline(always)]
    pub(crate) fn check(&self, from: usize, to: usize, count: usize) -> Result<(), IllegalMove> {
        if from.max(to) >= COLUMNS {
            return Err(IllegalMove::NoSuchColumn(from.max(to) + 1));
        }
        let is_block = (1..=self.blocks[from].into()).contains(&count);
        let fits = usize::from(self.top_ranks[from]) + count == usize::from(self.top_ranks[to]);
        if is_block & (fits | (self.face_up[to] | self.face_down[to] == 0)) {
            Ok(())
        } else {
            Err(self.broken_rule(from, to, count))
        }
    }

    #[cold]
    fn broken_rule(&self, from: usize, to: usize, count: usize) -> IllegalMove {
        let block = self.column(from).block();
        match (block.iter().rev().nth(count.wrapping_sub(1)), self.column(to).top()) {
            _ if from == to => IllegalMove::SameColumn,
            _ if block.is_empty() => IllegalMove::NothingToMove(from + 1),
            _ if count == 0 => IllegalMove::NoCards,
            (Some(_), Some(onto)) if onto.rank() == Card::ACE => IllegalMove::OntoAce,
            (Some(&card), Some(onto)) => IllegalMove::WrongRank { card, onto },
            _ => IllegalMove::NotABlock { column: from + 1, block: block.len() },
        }
    }

    /// How many cards of `from` would fit on the last card of `to`, going by rank alone.
    #[inline(always)]
    pub(crate) fn rank_gap(&self, from: usize, to: usize) -> usize {
        self.top_ranks[to].saturating_sub(self.top_ranks[from]).into()
    }

    /// For each column, whether some of the block of `from` may go on its last card.
    #[inline(always)]
    pub(crate) fn takers(&self, from: usize) -> [bool; 16] {
        let (top, block) = (self.top_ranks[from], self.blocks[from]);
        array::from_fn(|to| self.top_ranks[to].wrapping_sub(1).wrapping_sub(top) < block)
    }

    /// For each count less one, whether that many cards at the end of `from` are a block.
    #[inline(always)]
    pub(crate) fn block_counts(&self, from: usize) -> [bool; 16] {
        array::from_fn(|lane| LANE_NUMBERS[lane] < self.blocks[from])
    }

    /// All face-up cards, column after column, then blanks.
    #[inline(always)]
    pub(crate) fn packed(&self) -> &[Card] {
        self.strip.cards(FIRST..FIRST + CARDS)
    }

    #[inline(always)]
    pub(crate) fn face_up_count(&self) -> usize {
        self.end(COLUMNS - 1) - FIRST
    }

    /// Whether the column ends in a face-down card.
    #[inline(always)]
    pub(crate) fn is_uncovered(&self, index: usize) -> bool {
        (self.top_ranks[index] == 0) & (self.face_down[index] > 0)
    }

    /// Turns an uncovered card, which proves to be `card`.
    pub(crate) fn turn(&mut self, index: usize, card: Card) {
        self.face_down[index] -= 1;
        self.face_down_count -= 1;
        self.lay(index, card);
    }

    /// Lays a card on a column, and removes the run that it completes.
    pub(crate) fn lay(&mut self, index: usize, card: Card) -> Option<Suit> {
        let joins = self.column(index).top().is_some_and(|top| card.joins(top));
        self.strip.insert(self.end(index), card);
        self.resize(index, 1);
        self.top_ranks[index] = card.rank();
        self.blocks[index] = 1 + self.blocks[index] * u8::from(joins);
        self.remove_run(index)
    }

    #[inline(always)]
    fn remove_run(&mut self, index: usize) -> Option<Suit> {
        if usize::from(self.blocks[index]) < RANKS {
            return None;
        }
        let end = self.end(index);
        let suit = self.strip.at(end - 1).suit();
        self.strip.remove(end - RANKS..end);
        self.resize(index, (RANKS as u8).wrapping_neg());
        self.remeasure(index);
        Some(suit)
    }

    fn remeasure(&mut self, index: usize) {
        (self.top_ranks[index], self.blocks[index]) =
            self.measure(self.end(index), self.face_up[index]);
    }

    /// The top rank and the block's length of `length` face-up cards that stop at `end`.
    #[inline(always)]
    fn measure(&self, end: usize, length: u8) -> (u8, u8) {
        let (_, suited) = self.strip.links_before(end);
        let rank = self.strip.at(end.wrapping_sub(1)).rank() * u8::from(length > 0);
        (rank, length.min(suited.leading_ones() as u8 + 1))
    }

    /// Lengthens a column by `change`, which wraps to shorten it.
    #[inline(always)]
    fn resize(&mut self, index: usize, change: u8) {
        self.face_up[index] = self.face_up[index].wrapping_add(change);
        let changes = from_lane(index) & u8x16::splat(change);
        self.ends = (u8x16::new(self.ends) + changes).to_array();
    }

    #[inline(always)]
    fn end(&self, index: usize) -> usize {
        self.ends[index].into()
    }
}
