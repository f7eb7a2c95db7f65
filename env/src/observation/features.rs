//! The view as numbers from 0 to 1, ready for a net.

use ndarray::{ArrayView2, ArrayViewMut2};
use smart_default::SmartDefault;
use wide::u8x16;

use super::sealed::Encoder;
use super::{Compact, FeatureBytes, Observation, ObservationError};
use crate::rules::deck::Deck;
use crate::rules::lanes::{SetBits, from_lane};
use crate::rules::{COLUMNS, RANKS};
use crate::{Card, Column, Dealing, Move, Suits, View, prefetch};

const ONE: u8 = FeatureBytes::ONE;
const BLOCKS_SHOWN: usize = 3;
const BLOCK_WIDTH: usize = RANKS + 4;
const ALL_COLUMNS: u32 = (1 << COLUMNS) - 1;
pub(super) const MOVES_LEFT_SCALE: u16 = 1024;

type Row = [u8; Features::ROW];

/// The observation for a net: 11 rows of 64 floats from 0 to 1, flattened. Rows 0 to 9 are the
/// columns, and row 10 is the table. `docs/observations.md` lists each entry.
#[derive(Clone, Debug, SmartDefault)]
#[repr(C, align(64))]
pub struct Features {
    #[default([[0; Features::ROW]; COLUMNS + 1])]
    rows: [Row; COLUMNS + 1],
    /// The columns that have changed since their rows were made.
    #[default(ALL_COLUMNS)]
    stale: u32,
    /// The rows that have been made but not yet written out.
    unwritten: u32,
    /// The unseen, face-up and empty counts when the table's row was made. Most moves keep them.
    #[default([u8::MAX; 3])]
    counts: [u8; 3],
}

impl Observation for Features {
    type Value = f32;
    const NAME: &'static str = "features";
    const VERSION: u32 = 1;
    const LEN: usize = (COLUMNS + 1) * Self::ROW;
}

impl Encoder<f32> for Features {
    #[inline(always)]
    fn notice(&mut self, played: Move) {
        self.stale |= match played {
            Move::Shift { from, to, .. } => 1 << from | 1 << to,
            Move::Deal => ALL_COLUMNS,
        };
    }

    #[inline(always)]
    fn prefetch(&self, out: &[f32]) {
        self.prefetch_rows(out);
    }

    #[inline(always)]
    fn prepare(&mut self, view: &View) {
        self.unwritten |= self.stale;
        for index in SetBits(std::mem::take(&mut self.stale)) {
            describe_column(view.tableau().column(index), view.deck, &mut self.rows[index]);
        }
        let tableau = view.tableau();
        let counts = [view.unseen_count(), tableau.face_up_count(), tableau.empty_columns().len()]
            .map(|count| count as u8);
        if std::mem::replace(&mut self.counts, counts) != counts {
            describe_table(view, &mut self.rows[COLUMNS]);
            self.unwritten |= 1 << COLUMNS;
        }
    }

    #[inline(always)]
    fn write(&mut self, view: &View, moves_left: u16, out: &mut [f32]) {
        self.forget_output();
        self.rewrite(view, moves_left, out);
    }

    #[inline(always)]
    fn rewrite(&mut self, view: &View, moves_left: u16, out: &mut [f32]) {
        self.write_rows(
            view,
            out,
            // A cache line at a time. Given the whole row, the compiler may start its vectors at any
            // entry. A function passed by its name would be compiled without the wider ones.
            #[inline(always)]
            |row, out| {
                let lines = out.as_chunks_mut::<16>().0.iter_mut();
                for (values, bytes) in lines.zip(row.as_chunks::<16>().0) {
                    *values = bytes.map(|byte| f32::from(byte) / f32::from(ONE));
                }
            },
        );
        out[Self::LEN - 1] =
            f32::from(moves_left.min(MOVES_LEFT_SCALE)) / f32::from(MOVES_LEFT_SCALE);
    }
}

impl Features {
    /// The entries in a row.
    pub const ROW: usize = 64;

    /// Expands a batch of compact observations, one a row, to what the environment would have
    /// given as features.
    pub fn expand(
        compact: ArrayView2<u8>,
        mut features: ArrayViewMut2<f32>,
    ) -> Result<(), ObservationError> {
        for (found, width) in [(compact.shape(), Compact::LEN), (features.shape(), Self::LEN)] {
            let expected = vec![compact.nrows(), width];
            if found != expected {
                return Err(ObservationError::Shape { expected, found: found.to_vec() });
            }
        }
        for (bytes, mut out) in compact.rows().into_iter().zip(features.rows_mut()) {
            let (view, moves_left) = match bytes.as_slice() {
                Some(bytes) => Compact::decode(bytes)?,
                None => Compact::decode(&bytes.to_vec())?,
            };
            match out.as_slice_mut() {
                Some(out) => Self::fill(&view, moves_left, out),
                None => out.assign(&Self::of(&view, moves_left)),
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn prefetch_rows<T>(&self, out: &[T]) {
        let rows = out[..Self::LEN].as_chunks::<{ Self::ROW }>().0;
        for index in SetBits(self.stale) {
            prefetch::for_writing(&self.rows[index]);
            prefetch::for_writing(&rows[index]);
        }
        prefetch::for_writing(&out[Self::LEN - 1]);
    }

    #[inline(always)]
    pub(super) fn forget_output(&mut self) {
        self.unwritten = ALL_COLUMNS | 1 << COLUMNS;
    }

    /// Writes the rows that have changed since the last time.
    #[inline(always)]
    pub(super) fn write_rows<T>(
        &mut self,
        view: &View,
        out: &mut [T],
        write: impl Fn(&Row, &mut [T; Self::ROW]),
    ) {
        if self.stale != 0 {
            self.prepare(view);
        }
        let out = out[..Self::LEN].as_chunks_mut().0;
        for index in SetBits(std::mem::take(&mut self.unwritten)) {
            write(&self.rows[index], &mut out[index]);
        }
    }
}

#[inline(always)]
fn flag(holds: bool) -> u8 {
    u8::from(holds) * ONE
}

#[inline(always)]
fn share(count: usize, whole: usize) -> u8 {
    (count.min(whole) * usize::from(ONE) / whole) as u8
}

/// Written without branches, since no predictor can guess a column's shape.
#[inline(always)]
fn describe_column(column: Column<'_>, deck: Deck, row: &mut Row) {
    let (cards, links) = (column.face_up(), column.links());
    // Three blocks have at most 36 cards, so the high halves are enough.
    let (ordered, suited) = ((links.ordered >> 64) as u64, (links.suited >> 64) as u64);
    let mut above = 0;
    for block in 0..BLOCKS_SHOWN {
        let exists = above < cards.len();
        let length = ((suited << above).leading_ones() as usize + 1) * usize::from(exists);
        let lowest = column.card_from_end(above);
        let below = usize::from(lowest.rank()).saturating_sub(1);
        let ranks = (from_lane(below) ^ from_lane(below + length)) & u8x16::splat(ONE);
        let suit = u32::from(flag(exists)) << (8 * deck.number(lowest.suit()));
        let out = &mut row[block * BLOCK_WIDTH..][..BLOCK_WIDTH];
        out[..16].copy_from_slice(ranks.as_array());
        out[RANKS..].copy_from_slice(&suit.to_le_bytes());
        above += length;
    }
    let first_cut = suited.leading_ones();
    let second_cut = first_cut + 1 + (suited << (first_cut + 1)).leading_ones();
    let in_order = [first_cut, second_cut].map(|cut| ordered << cut >> 63 == 1);
    let any = usize::from(!cards.is_empty());
    let blocks = cards.len() - links.suited.count_ones() as usize;
    let breaks = cards.len() - any - links.ordered.count_ones() as usize;
    let sequence_links = ordered.leading_ones();
    let mixed_links = (!suited & !(u64::MAX >> sequence_links)).count_ones() as usize;
    row[BLOCKS_SHOWN * BLOCK_WIDTH..].copy_from_slice(&[
        flag(column.is_empty()),
        share(column.face_down(), 8),
        flag(column.face_down() == 0),
        share(cards.len(), 32),
        share(blocks, 16),
        share(first_cut as usize + any, 16),
        share(sequence_links as usize + any, 16),
        share(mixed_links + any, 8),
        flag(in_order[0]),
        flag(in_order[1]),
        share(breaks, 8),
        flag(!cards.is_empty() & (column.card_from_end(cards.len() - any).rank() == Card::KING)),
        flag(blocks == 1),
    ]);
}

#[inline(always)]
fn describe_table(view: &View, row: &mut Row) {
    for (number, suit) in view.deck.order.into_iter().enumerate() {
        let unseen = u128::from_le_bytes(view.unseen.as_chunks().0[suit as usize]);
        // Without the byte for rank 0. No count is large enough to carry into its neighbour.
        let eighths = (unseen >> 8) * u128::from(ONE / 8);
        row[number * RANKS..][..16].copy_from_slice(&eighths.to_le_bytes());
    }
    let tableau = view.tableau();
    let empty = tableau.empty_columns().len();
    row[4 * RANKS..Features::ROW - 1].copy_from_slice(&[
        flag(view.suits() == Suits::One),
        flag(view.suits() == Suits::Two),
        flag(view.suits() == Suits::Four),
        flag(view.dealing() == Dealing::Relaxed),
        share(view.deals_left(), 8),
        flag(view.deals_left() == 0),
        share(view.runs(), 8),
        share(empty, 4),
        flag(empty > 0),
        share(tableau.face_down_count(), 64),
        share(tableau.face_up_count(), 128),
    ]);
}
