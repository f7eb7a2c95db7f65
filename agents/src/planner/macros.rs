//! Finds the macro moves that the search tries.

use std::array::from_fn;
use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable, cast};
use spider_gym_env::{COLUMNS, Suit};
use wide::{CmpEq, i16x8, u16x16};

use super::macro_move::{MacroMove, Splits};
use super::piles::Piles;
use super::tree::Node;
use crate::cards::Cards;

/// No position has more: a rank has eight cards, so at most 64 macro moves.
pub const MAX_MACROS: usize = 1024;

/// The macro moves worth trying in a position. They are found for all columns at once, as sets of
/// ranks, and listed in one loop: a branch on each column would mostly be guessed wrong.
#[derive(Clone, Copy, Zeroable)]
pub struct Macros {
    sources: [Source; LANES],
    /// The columns that have any tail to move, and those that are empty.
    moving: u32,
    empty: u32,
    /// The ranks that each column takes: on its last card, as the first space, then for each suit in a
    /// swap, and for each suit on its last card.
    takers: [u16x16; 16],
    /// Room for the list, in two parts.
    starts: [u16; MAX_MACROS + 8],
    targets: [u8; MAX_MACROS + 8],
}

/// What may leave one column.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Source {
    /// A set of ranks for each kind of macro move: onto a card, to a space, and a swap.
    tails: u64,
    /// Three more: the low and the high bit of each tail's suit, and whether it may go only on that suit.
    traits: u64,
}

/// The place in [`Macros::takers`] for each kind of macro move, by the traits of its tail.
const TAKERS: [[u8; 8]; 4] = [[0, 0, 0, 0, 6, 7, 8, 9], [1; 8], [2, 3, 4, 5, 2, 3, 4, 5], [0; 8]];

/// For each set of columns, the first eight of them, and their number.
static MEMBERS: ([[u8; 8]; 1 << COLUMNS], [u8; 1 << COLUMNS]) = {
    let (mut members, mut counts, mut set) = ([[0; 8]; _], [0; _], 1usize);
    while set < 1 << COLUMNS {
        let (rest, first) = (set & (set - 1), set.trailing_zeros() as u64);
        members[set] = (u64::from_le_bytes(members[rest]) << 8 | first).to_le_bytes();
        counts[set] = counts[rest] + 1;
        set += 1;
    }
    (members, counts)
};

const LANES: usize = 16;
const TO_SPACE: u32 = 16;
const SWAPS: u32 = 32;

impl Macros {
    /// Finds those of a node. Without `parking`, each is a single move.
    #[inline(never)]
    pub fn find(&mut self, piles: &Piles, node: &Node, splits: Splits, parking: bool) {
        let (mut rows, [mut tops, mut covered]) = ([[i16x8::ZERO; 8]; 2], [Cards::default(); 2]);
        for (at, &id) in node.columns.iter().enumerate() {
            rows[at / 8][at % 8] = cast(piles[id].tails);
            (tops, covered) =
                (tops | piles[id].top, covered | piles[id].tails.sequence ^ piles[id].top);
        }
        let (low, high) = (i16x8::transpose(rows[0]), i16x8::transpose(rows[1]));
        // The lanes of `Tails`, each for all the columns.
        let field = |at: usize| cast::<_, u16x16>([low[at], high[at]]);
        let (all, blocks, whole_column, is_empty) = (field(4), field(5), field(6), field(7));
        // The cards that go in suit on some column's last card, and on one that is covered.
        let [tops, covered] = [tops, covered].map(Cards::guests_in_suit);
        let (mut joins_top, mut joins_covered) = (u16x16::ZERO, u16x16::ZERO);
        for suit in Suit::ALL {
            joins_top |= field(suit as usize) & u16x16::splat(tops.ranks_of(suit));
            joins_covered |= field(suit as usize) & u16x16::splat(covered.ranks_of(suit));
        }

        let (hosted, empty) = (u16x16::splat(tops.ranks()), is_empty.to_bitmask());
        let (homeless, spaces) =
            if parking { (blocks & !hosted, node.sums.ends.empty()) } else { (blocks, 0) };
        let whole = if splits == Splits::Any { all } else { blocks };
        let [reached, carried] = reach(blocks, homeless, spaces).map(|reach| reach & all);
        let carried = carried & u16x16::splat(if empty == 0 { 0 } else { u16::MAX });
        // A column's last card is its lowest tail, and nothing is gained by moving all of it.
        let last = all & (u16x16::ZERO - all);
        let filling = if splits == Splits::ToFill { whole | last } else { whole };
        let onto_cards = reached & hosted & (whole | joins_top);
        let (onto_space, parkable) =
            (carried & filling & !whole_column, reached & hosted | carried);
        // A tail that lies on another suit may trade places with one that lies on its own.
        let swaps =
            if parking { blocks & all >> 1 & joins_covered & parkable } else { u16x16::ZERO };
        let moving = !(onto_cards | onto_space | swaps).simd_eq(u16x16::ZERO).to_bitmask() & 0x3ff;

        let (none, suits) = (u16x16::ZERO, [field(1) | field(3), field(2) | field(3)]);
        let fields = [onto_cards, onto_space, swaps, none, suits[0], suits[1], !whole, none];
        let halves: [[i16x8; 2]; 8] = cast(fields);
        for (half, sources) in self.sources[..COLUMNS].chunks_mut(8).enumerate() {
            let all: [Source; 8] = cast(i16x8::transpose(from_fn(|at| halves[at][half])));
            sources.copy_from_slice(&all[..sources.len()]);
        }
        let first_space = u16x16::splat((empty & empty.wrapping_neg()) as u16);
        self.takers[0] = last >> 1;
        self.takers[1] = first_space.simd_eq(u16x16::new(from_fn(|at| 1 << at)));
        for suit in 0..Suit::ALL.len() {
            self.takers[2 + suit] = field(suit) >> 1 & parkable;
            self.takers[6 + suit] = (field(suit) & last) >> 1;
        }
        (self.moving, self.empty) = (moving, empty);
    }

    pub fn list(&mut self) -> Vec<MacroMove> {
        let mut all = Vec::new();
        self.for_each(|own| all.push(own));
        all
    }

    /// Goes by column, and then by kind, rank and target.
    #[inline(always)]
    pub fn for_each(&mut self, mut each: impl FnMut(MacroMove)) {
        let first = |columns: u32| columns.trailing_zeros() as usize % LANES;
        let sources = &self.sources;
        let tails = |columns: u32| sources[first(columns | 1 << 15)].tails;
        let (mut columns, mut left, mut count) = (self.moving, tails(self.moving), 0);
        while columns != 0 {
            let (from, bit) = (first(columns), (left | 1 << 63).trailing_zeros());
            let start = MacroMove::start(from, bit % 16, bit & SWAPS != 0);
            // It writes eight, the most that a tail can have, and counts only the real ones.
            let (targets, at) =
                (self.targets(from, bit) as usize % (1 << COLUMNS), count % MAX_MACROS);
            self.starts[at..at + 8].copy_from_slice(&[start; 8]);
            self.targets[at..at + 8].copy_from_slice(&MEMBERS.0[targets]);
            count += usize::from(MEMBERS.1[targets]);
            left &= left - 1;
            let later = columns & (columns - 1);
            (columns, left) =
                select_unpredictable(left == 0, (later, tails(later)), (columns, left));
        }
        for (&start, &to) in self.starts.iter().zip(&self.targets).take(count) {
            each(MacroMove::new(start, to));
        }
    }

    #[inline(always)]
    pub fn contains(&self, wanted: MacroMove) -> bool {
        let (from, to) = (wanted.from(), wanted.to());
        let kind = if wanted.swaps() { SWAPS } else { TO_SPACE * (self.empty >> to & 1) };
        let bit = kind + u32::from(wanted.rank());
        self.sources[from].tails >> bit & 1 != 0 && self.targets(from, bit) >> to & 1 != 0
    }

    /// The columns to which one of a column's tails may go.
    #[inline(always)]
    fn targets(&self, from: usize, bit: u32) -> u32 {
        let rank = bit % 16;
        // The product puts one bit of each set side by side.
        let traits = (self.sources[from].traits >> rank & 0x1_0001_0001)
            .wrapping_mul(1 << 61 | 1 << 46 | 1 << 31)
            >> 61;
        let taker = TAKERS[(bit / 16 % 4) as usize][traits as usize];
        (self.takers[usize::from(taker) % 16] << (15 - rank)).to_bitmask()
    }
}

/// The ranks that legal moves can carry with so many spaces, and with one fewer. A block that has a
/// host waits on another column for free. Between such blocks, each space doubles the number of
/// `homeless` ones that can move.
#[inline(always)]
fn reach(blocks: u16x16, homeless: u16x16, spaces: i32) -> [u16x16; 2] {
    // The sum carries each bit up to the next block.
    let step = |stuck: u16x16| (stuck + stuck + !blocks) & homeless;
    let (mut stuck, mut fewer) = (step(homeless), homeless);
    stuck |= homeless & u16x16::splat(if spaces == 0 { u16::MAX } else { 0 });
    for space in 1..spaces.min(5) {
        fewer = stuck;
        (0..1 << space).for_each(|_| stuck = step(stuck));
    }
    [stuck, fewer].map(|stuck| stuck ^ (stuck - u16x16::splat(1)))
}
