//! The compound moves that the search tries. Single moves would drown it in reversible shuffling.

use spider_gym_env::{COLUMNS, Card, Column, Tableau};

use super::carry::Carry;
use crate::cards::Cards;

/// One step of the search. It changes two columns.
#[derive(Clone, Copy, Debug)]
pub enum Play {
    Carry(Carry),
    /// Two columns trade the ends of their sequences: one end is parked, the other moves, and the
    /// first takes its place.
    Swap([Carry; 3]),
}

impl Play {
    #[inline(always)]
    pub fn carries(&self) -> &[Carry] {
        match self {
            Self::Carry(carry) => std::slice::from_ref(carry),
            Self::Swap(carries) => carries,
        }
    }

    #[inline(always)]
    pub fn columns(self) -> [usize; 2] {
        let (Self::Carry(main) | Self::Swap([_, main, _])) = self;
        [main.from.into(), main.to.into()]
    }

    /// With the cards of its two columns, this number settles what it does.
    #[inline(always)]
    pub fn shape(self) -> u64 {
        match self {
            Self::Carry(carry) => carry.count.into(),
            Self::Swap([parked, moved, _]) => u64::from(parked.count) << 8 | u64::from(moved.count),
        }
    }

    /// Returns how many runs left.
    #[inline(always)]
    pub fn apply(self, tableau: &mut Tableau) -> i32 {
        self.carries().iter().map(|carry| i32::from(carry.apply(tableau))).sum()
    }
}

/// How freely a block may be split. It may always be split to join another block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Splits {
    ToJoin,
    /// Also to fill an empty column with its last card.
    ToFill,
    Any,
}

/// What the generator needs to know of a column's last sequence. Bit `n` of a mask stands for
/// taking its last `n` cards.
#[derive(Clone, Copy, Default)]
pub struct Sequence {
    /// Every count that it allows.
    counts: u16,
    /// The counts that split no block.
    whole_blocks: u16,
    top: Cards,
    /// Its cards that others lie on.
    covered: Cards,
}

impl Sequence {
    pub fn of(column: Column<'_>) -> Self {
        let mut sequence = Self::default();
        let cards = column.sequence();
        for (count, at) in (1..).zip((0..cards.len()).rev()) {
            let under = at.checked_sub(1).map(|at| &cards[at]);
            sequence.counts |= 1 << count;
            sequence.whole_blocks |=
                u16::from(under.is_none_or(|&under| !cards[at].joins(under))) << count;
            sequence.covered |= Cards::of(under);
        }
        sequence.top = Cards::of(cards.last());
        sequence
    }
}

/// Replaces `plays` with those worth trying here.
#[inline(always)]
pub fn generate(
    tableau: &Tableau,
    sequences: &[Sequence; COLUMNS],
    splits: Splits,
    plays: &mut Vec<Play>,
) {
    plays.clear();
    let (mut tops, mut covered) = (Cards::default(), Cards::default());
    for sequence in sequences {
        tops |= sequence.top;
        covered |= sequence.covered;
    }
    let (top_ranks, empty) = (tableau.top_ranks(), tableau.empty_columns().next());
    let (any_split, filling_split) = match splits {
        Splits::ToJoin => (0, 0),
        Splits::ToFill => (0, 1 << 1),
        Splits::Any => (u16::MAX, u16::MAX),
    };

    for (from, sequence) in sequences.iter().enumerate() {
        let column = tableau.column(from);
        let Some(top) = column.top() else { continue };
        let cards = column.face_up();
        let fitting = sequence.counts & top_ranks >> top.rank();
        let free = sequence.whole_blocks | any_split;
        let all = u16::from(column.face_down() == 0) << cards.len().min(15);
        let to_empty = empty.map_or(0, |_| sequence.counts & (free | filling_split) & !all);
        let mut counts = fitting & (free | tops.above(top)) | to_empty;
        // Deeper blocks have other suits, and a swap may take a block's head to any of them.
        counts |= sequence.counts
            & u16::from(sequence.whole_blocks.count_ones() > 1).wrapping_neg()
            & if empty.is_some() { u16::MAX } else { fitting };

        while counts != 0 {
            let count = counts.trailing_zeros() as usize;
            let (bit, card) = (1 << count, cards[cards.len() - count]);
            counts &= counts - 1;
            for to in tableau.columns_ending_in(card.rank() + 1) {
                if free & bit != 0 || Cards::of(Some(&card)).join(sequences[to].top) {
                    offer(Carry::new(from, to, count), tableau, plays);
                }
            }
            if let Some(to) = empty.filter(|_| to_empty & bit != 0) {
                offer(Carry::new(from, to, count), tableau, plays);
            }
            let lies_on_other_suit = sequence.whole_blocks & sequence.counts >> 1 & bit != 0;
            if lies_on_other_suit && Cards::of(Some(&card)).join(covered) {
                offer_swaps(tableau, sequences, (from, count), card, plays);
            }
        }
    }
}

#[inline(always)]
fn offer(carry: Carry, tableau: &Tableau, plays: &mut Vec<Play>) {
    if carry.is_possible(tableau) {
        plays.push(Play::Carry(carry));
    }
}

/// Swaps that take `card`, which heads the end `ours`, onto the next higher card of its suit.
#[inline(always)]
fn offer_swaps(
    tableau: &Tableau,
    sequences: &[Sequence; COLUMNS],
    ours: (usize, usize),
    card: Card,
    plays: &mut Vec<Play>,
) {
    let wanted = card.rank() + 1;
    let Some(parking) = tableau.columns_ending_in(wanted).chain(tableau.empty_columns()).next()
    else {
        return;
    };
    for (other, sequence) in sequences.iter().enumerate() {
        if Cards::of(Some(&card)).join(sequence.covered)
            && let Some(top) = tableau.column(other).top()
        {
            let theirs = (other, usize::from(wanted - top.rank()));
            plays.extend(
                swap(tableau, theirs, ours, parking)
                    .or_else(|| swap(tableau, ours, theirs, parking)),
            );
        }
    }
}

/// Each end is a column and a number of cards.
fn swap(
    tableau: &Tableau,
    (first, parked): (usize, usize),
    (second, moved): (usize, usize),
    parking: usize,
) -> Option<Play> {
    let carries = [
        Carry::new(first, parking, parked),
        Carry::new(second, first, moved),
        Carry::new(parking, second, parked),
    ];
    let mut tableau = *tableau;
    // If parking completes a run, nothing is left to bring back.
    let works = |carry: &Carry| {
        carry.is_possible(&tableau)
            && !(carry.apply(&mut tableau) && parking == usize::from(carry.to))
    };
    carries.iter().all(works).then_some(Play::Swap(carries))
}
