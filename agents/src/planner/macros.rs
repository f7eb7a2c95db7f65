//! The macro moves that the search tries. Single moves would drown it in reversible shuffling.

use std::hint::select_unpredictable;

use bytemuck::cast;
use spider_gym_env::{COLUMNS, Suit};
use wide::{CmpEq, i16x8, u16x16, u64x2};

use super::piles::{Pile, PileId, Piles};
use crate::cards::Cards;

/// No position has more: a rank has eight cards, so at most 64 macro moves.
pub const MAX_MACROS: usize = 1024;

/// One step of the search: the tail of one column that starts at some rank goes to another column.
/// It is one word, for speed: its tail in the low byte, its source in the next, and its target on top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MacroMove(u32);

impl MacroMove {
    #[inline(always)]
    pub(super) fn from(self) -> usize {
        (self.0 >> 8 & 15) as usize
    }

    #[inline(always)]
    pub(super) fn to(self) -> usize {
        (self.0 >> 28) as usize
    }

    #[inline(always)]
    pub(super) fn rank(self) -> u8 {
        self.tail() >> 1 & 15
    }

    /// Whether the other column has a tail of that rank too, which comes back.
    #[inline(always)]
    pub(super) fn swaps(self) -> bool {
        self.0 & 1 != 0
    }

    /// Twice the rank, and 1 more for a swap.
    #[inline(always)]
    pub(super) fn tail(self) -> u8 {
        self.0 as u8
    }

    /// Whether it takes up the cards that `last` has just put down.
    #[inline(always)]
    pub(super) fn moves_again(self, last: Self) -> bool {
        self.0 & 0xf1e == (last.to() as u32) << 8 | last.0 & 0x1e
    }

    /// Whether [`Macros`] has it, if its own two piles settle that.
    #[inline(always)]
    pub(super) fn is_plainly_listed(
        self,
        source: &Pile,
        target: &Pile,
        splits: Splits,
    ) -> Option<bool> {
        let (rank, head) = (self.rank(), source.top_rank + source.shape.block);
        let is_onto_card = !self.swaps() && !target.is_empty();
        if source.tails.sequence.ranks() >> rank & 1 == 0
            || is_onto_card && target.top_rank != rank + 1
        {
            return Some(false);
        }
        (is_onto_card && (rank + 1 == head || rank < head && splits == Splits::Any)).then_some(true)
    }

    /// Whether the two have a column in common.
    pub(super) fn meets(self, other: Self) -> bool {
        [self.from(), self.to()].iter().any(|column| [other.from(), other.to()].contains(column))
    }
}

/// How freely a block may be split. It may always be split to join another block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Splits {
    #[default]
    ToJoin,
    /// Also to fill an empty column with its last card.
    ToFill,
    Any,
}

/// The macro moves worth trying in a position. They are found for all columns at once, as sets of
/// ranks, and listed in one loop: a branch on each column would mostly be guessed wrong.
pub struct Macros {
    /// This and the next three have an entry for each column.
    sequences: [Cards; LANES],
    /// The tails that may go onto a card. Then those for a space, and for a swap.
    tails: [[u16; 4]; LANES],
    /// The tails that may go only on their own suit, and those that could be parked.
    splitting: [u16; LANES],
    parkable: [u16; LANES],
    /// The columns that have any such tail, and those that are empty.
    sources: u32,
    empty: u16,
    /// The columns that end in each card, and in each rank. After the ranks comes the first space.
    by_card: [u16; 64],
    by_rank: [u16; 64],
}

const LANES: usize = 16;
const TO_SPACE: u32 = 16;
const SWAPS: u32 = 32;

impl Macros {
    /// Without `parking`, each is a single move.
    #[inline(always)]
    pub fn new(piles: &Piles, ids: &[PileId; COLUMNS], splits: Splits, parking: bool) -> Self {
        let (mut rows, mut sequences) = ([[i16x8::ZERO; 8]; 2], [Cards::default(); LANES]);
        let (mut by_card, mut by_rank, mut all_cards) = ([0; 64], [0; 64], u64x2::ZERO);
        for (at, &id) in ids.iter().enumerate() {
            let Pile { tails, top_and_covered, .. } = piles[id];
            (rows[at / 8][at % 8], sequences[at]) = (cast(tails), tails.sequence);
            all_cards |= cast::<_, u64x2>(top_and_covered);
            by_card[usize::from(piles[id].top_card) % 64] |= 1 << at;
            by_rank[usize::from(piles[id].top_rank) % 64] |= 1 << at;
        }
        let (low, high) = (i16x8::transpose(rows[0]), i16x8::transpose(rows[1]));
        // The lanes of `Tails`, each for all the columns.
        let field = |at: usize| cast::<_, u16x16>([low[at], high[at]]);
        let (all, blocks, whole_column, is_empty) = (field(4), field(5), field(6), field(7));
        // The cards that go in suit on some column's last card, and on one that is covered.
        let [tops, covered]: [Cards; 2] = cast(all_cards);
        let (mut joins_top, mut joins_covered) = (u16x16::ZERO, u16x16::ZERO);
        for suit in Suit::ALL {
            joins_top |= field(suit as usize) & u16x16::splat(tops.ranks_of(suit));
            joins_covered |= field(suit as usize) & u16x16::splat(covered.ranks_of(suit));
        }

        let (hosted, empty) = (u16x16::splat(tops.ranks()), is_empty.to_bitmask() as u16);
        let (homeless, spaces) =
            if parking { (blocks & !hosted, empty.count_ones()) } else { (blocks, 0) };
        let whole = if splits == Splits::Any { all } else { blocks };
        let mut parkable = reach(all, blocks, homeless, spaces) & hosted;
        let (onto_cards, mut onto_space) = (parkable & (whole | joins_top), u16x16::ZERO);
        if empty != 0 {
            let carried = reach(all, blocks, homeless, spaces.saturating_sub(1));
            // A column's last card is its lowest tail, and nothing is gained by moving all of it.
            let last = if splits == Splits::ToFill { all & (u16x16::ZERO - all) } else { whole };
            onto_space = carried & (whole | last) & !whole_column;
            parkable |= carried;
            by_rank[TO_SPACE as usize + 1..][..16].fill(1 << empty.trailing_zeros());
        }
        // A tail that lies on another suit may trade places with one that lies on its own.
        let swaps =
            if parking { blocks & all >> 1 & joins_covered & parkable } else { u16x16::ZERO };
        let sources = !(onto_cards | onto_space | swaps).simd_eq(u16x16::ZERO).to_bitmask() & 0x3ff;
        let (kinds, mut tails) =
            ([onto_cards.to_array(), onto_space.to_array(), swaps.to_array()], [[0; 4]; LANES]);
        for (at, tails) in tails.iter_mut().enumerate() {
            *tails = [kinds[0][at], kinds[1][at], kinds[2][at], 0];
        }
        let (splitting, parkable) = ((!whole).to_array(), parkable.to_array());
        Self { sequences, tails, splitting, parkable, sources, empty, by_card, by_rank }
    }

    /// Writes them by column, and then by kind, rank and target. It gives their number.
    #[inline(always)]
    pub fn list(&self, out: &mut [MacroMove; MAX_MACROS]) -> usize {
        let first = |sources: u32| sources.trailing_zeros() as usize % LANES;
        let (mut sources, mut left, mut count) = (self.sources, self.tails(first(self.sources)), 0);
        while sources != 0 {
            let (from, bit) = (first(sources), left.trailing_zeros());
            let start = (from as u32) << 8 | (bit % 16) << 1 | (bit / SWAPS);
            for to in bits(self.targets(from, bit)) {
                out[count % MAX_MACROS] = MacroMove(start | to << 28);
                count += 1;
            }
            left &= left - 1;
            sources &= sources - u32::from(left == 0);
            left = select_unpredictable(left == 0, self.tails(first(sources)), left);
        }
        count
    }

    #[inline(always)]
    pub fn contains(&self, wanted: MacroMove) -> bool {
        let (from, to) = (wanted.from(), wanted.to());
        let kind = if wanted.swaps() { SWAPS } else { TO_SPACE * u32::from(self.empty >> to & 1) };
        let bit = kind + u32::from(wanted.rank());
        self.tails(from) >> bit & 1 != 0 && self.targets(from, bit) >> to & 1 != 0
    }

    #[inline(always)]
    fn tails(&self, from: usize) -> u64 {
        cast(self.tails[from])
    }

    /// The columns to which one of a column's tails may go.
    #[inline(always)]
    fn targets(&self, from: usize, bit: u32) -> u32 {
        let host = self.sequences[from].of_rank(bit as u8 % 16).hosts_in_suit();
        if bit >= SWAPS {
            return self.partners(host, bit % 16);
        }
        let is_split = u32::from(self.splitting[from]) >> bit & 1 != 0;
        let in_suit = self.by_card[host.first() % 64];
        select_unpredictable(is_split, in_suit, self.by_rank[bit as usize + 1]).into()
    }

    /// The columns in which a tail of this rank lies on `host`, and can make way.
    #[inline(never)]
    fn partners(&self, host: Cards, rank: u32) -> u32 {
        let can_swap =
            |to: usize| self.sequences[to].meets(host) & (self.parkable[to] >> rank & 1 != 0);
        (0..COLUMNS).map(|to| u32::from(can_swap(to)) << to).sum()
    }
}

/// The tails that legal moves can carry. A block that has a host waits on another column for free.
/// Between such blocks, each spare empty column doubles the number of `homeless` ones that can move.
#[inline(always)]
fn reach(tails: u16x16, blocks: u16x16, homeless: u16x16, spaces: u32) -> u16x16 {
    let mut stuck = homeless;
    for _ in 1..1 << spaces.min(4) {
        // The sum carries each bit up to the next block.
        stuck = (stuck + stuck + !blocks) & homeless;
    }
    tails & (stuck ^ (stuck - u16x16::splat(1)))
}

#[inline(always)]
fn bits(mut set: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros());
        set &= set.wrapping_sub(1);
        lowest
    })
}
