//! What the net is told of the chains of moves that one new card would set off.
//!
//! As in the relaxed plans of classical planning, a host is never used up. That makes the chains
//! of all thirteen ranks cheap enough to follow at once, as bits of one word.

use spider_gym_env::{COLUMNS, Card};

use super::group::Group;
use super::outline::{DEPTHS, Layer, Outline, depth_of};
use super::{fit, table};
use crate::hand_made::{Census, RankSet};

// For a column. Odds are those that a new card sets the thing off.
const HOST: Group = fit::SPACE.then(12, 6); // Depth, a sequence's blocks × its nearest host.
const JOIN: Group = HOST.then(4, 4); // The last block's nearest host in suit × guest.
const LIFT: Group = JOIN.then(2, 8); // Any face down × odds that the last sequence moves.
const CLEAR: Group = LIFT.then(2, 8); // The same for all its sequences.
pub const CLEAR_WITH_SPACE: Group = CLEAR.then(2, 8); // The same, given room to park.
// For the table: position, room to park, kind of gain × odds.
pub const GAIN: Group = table::ODDS_HOSTING.then(12, 18);

/// Two passes over the columns follow most chains to their end.
const PASSES: usize = 2;
/// A sequence's nearest host, beyond the depths of 0 to 3.
const NO_HOST: u8 = 4;
const IS_KING: u8 = 5;

/// The ranks of the new cards that would set something off, four bits to a rank. Rank 0 stands for
/// no new card. The lower bit is for the table as it is, and the upper for one with room to park.
type Triggers = u64;
const AS_IT_IS: Triggers = 0x0011_1111_1111_1111;
const WITH_SPACE: Triggers = AS_IT_IS << 1;
const ALWAYS: Triggers = AS_IT_IS | WITH_SPACE;

pub struct Chains {
    /// For each column, what moves its last sequence, and what moves them all.
    lifts: [Triggers; COLUMNS],
    clears: [Triggers; COLUMNS],
    /// What uncovers one card and two, and what empties one column and two.
    turns: [Triggers; 2],
    empties: [Triggers; 2],
    /// At each depth, the ranks that one sequence ends in, and that two do.
    tails: [[u16; 2]; NO_HOST as usize],
}

impl Chains {
    #[inline(always)]
    pub fn of(columns: [&Outline; COLUMNS], has_space: bool) -> Self {
        let mut tails = [[0; 2]; NO_HOST as usize];
        // What gives each rank a host.
        let mut hosted: [Triggers; 16] = std::array::from_fn(|rank| match rank as u8 {
            Card::ACE..Card::KING => 0b11 << (4 * (rank + 1)),
            _ => 0,
        });
        for column in columns {
            for (depth, sequence) in column.sequences().iter().enumerate() {
                let [once, twice] = &mut tails[depth.min(NO_HOST as usize - 1)];
                *twice |= *once & 1 << sequence.tail;
                *once |= 1 << sequence.tail;
            }
            let top = column.sequences().first().map_or(1, |last| last.tail);
            hosted[usize::from(top - 1) % 16] = ALWAYS;
        }

        let (mut lifts, mut clears) = ([0; COLUMNS], [0; COLUMNS]);
        let parks_freely = if has_space { ALWAYS } else { WITH_SPACE };
        for _ in 0..PASSES {
            for (at, column) in columns.iter().enumerate() {
                let mut open = ALWAYS;
                for (depth, sequence) in column.sequences().iter().enumerate() {
                    hosted[usize::from(sequence.tail - 1) % 16] |= open;
                    let (mut parked, mut inner) = (ALWAYS, sequence.inner_heads);
                    while inner != 0 {
                        parked &= hosted[inner.trailing_zeros() as usize % 16];
                        inner &= inner - 1;
                    }
                    open &= hosted[usize::from(sequence.head) % 16] & (parked | parks_freely);
                    lifts[at] |= if depth == 0 { open } else { 0 };
                    clears[at] = open;
                }
            }
        }

        let (mut turns, mut empties) = ([0; 2], [0; 2]);
        for (column, clears) in columns.iter().zip(clears) {
            let [once, twice] = if column.has_hidden { &mut turns } else { &mut empties };
            *twice |= *once & clears;
            *once |= clears;
        }
        Self { lifts, clears, turns, empties, tails }
    }

    /// The inputs for the column at this place.
    #[inline(always)]
    pub fn column_inputs(
        &self,
        at: usize,
        own: &Outline,
        layers: &[Layer; DEPTHS],
        census: &Census,
    ) -> [u16; 7] {
        let odds = |triggers: Triggers| match triggers & 1 {
            0 => ((census.odds(RankSet::of_bits(triggers)) + 7) / 8).min(6),
            _ => 7,
        };
        [
            self.host_input(own, 0),
            self.host_input(own, 1),
            self.host_input(own, 2),
            JOIN.at(
                depth_of(layers, |layer| own.last_head.join(layer.tails)),
                depth_of(layers, |layer| layer.heads.join(own.top)),
            ),
            LIFT.at(own.has_hidden, odds(self.lifts[at])),
            CLEAR.at(own.has_hidden, odds(self.clears[at])),
            CLEAR_WITH_SPACE.at(own.has_hidden, odds(self.clears[at] >> 1)),
        ]
    }

    /// The inputs for the table. `position` is 0 for that beyond, and 1 for the afterstate.
    #[inline(always)]
    pub fn table_inputs(&self, position: u8, census: &Census) -> [u16; 6] {
        let gains = [self.turns[0], self.empties[0], self.turns[0] | self.empties[0]];
        std::array::from_fn(|row| {
            let odds = census.odds(RankSet::of_bits(gains[row % 3] >> (row / 3)));
            GAIN.at(6 * position + row as u8, (odds + 11) / 12)
        })
    }

    /// How many cards a new one of this rank would turn, and how many columns it would empty, up to
    /// two: on the table as it is, and then with room to park.
    #[inline(always)]
    pub fn gains(&self, rank: u8) -> [[u8; 2]; 2] {
        let count = |[once, twice]: [Triggers; 2]| {
            ((once >> (4 * rank)) as u8, (twice >> (4 * rank)) as u8)
        };
        let gains = [count(self.turns), count(self.empties)];
        [0, 1].map(|bit| gains.map(|(once, twice)| (once >> bit & 1) + (twice >> bit & 1)))
    }

    #[inline(always)]
    fn host_input(&self, own: &Outline, depth: usize) -> u16 {
        let blocks = own.sequences().get(depth).map_or(0, |sequence| sequence.blocks);
        HOST.at(4 * depth as u8 + blocks.min(3), self.nearest_host(own, depth))
    }

    /// The least depth of a tail that one of a column's sequences could go on, unless it covers it.
    #[inline(always)]
    fn nearest_host(&self, own: &Outline, depth: usize) -> u8 {
        let Some(sequence) = own.sequences().get(depth) else { return 0 };
        let mut nearest = if sequence.head == Card::KING { IS_KING } else { NO_HOST };
        for (level, [once, twice]) in self.tails.into_iter().enumerate().rev() {
            let covered = own.sequences().get(level).filter(|_| level > depth);
            let hosts = twice | once & !covered.map_or(0, |covered| 1 << covered.tail);
            nearest = if hosts >> (sequence.head + 1) & 1 != 0 { level as u8 } else { nearest };
        }
        nearest
    }
}
