//! What the net is told of how a column fits the others.

use super::column;
use super::group::Group;
use crate::fit::{CardSet, ColumnMasks, TableMasks};
use crate::hand_made::Ends;

const HEAD: Group = column::COVERED.then(4, 4); // Where it can go × rivals, buried hosts.
const BLOCK: Group = HEAD.then(5, 4); // Where it can go × blocks with no host.
const SECOND: Group = BLOCK.then(4, 3); // The same one sequence down × its guests.
const TOP: Group = SECOND.then(4, 4); // Its guests × twins, buried guests.
const STUCK: Group = TOP.then(2, 5); // Any face down × heads with no host.
// These are the same for all ten.
const STOCK: Group = STUCK.then(2, 6); // The plan deals × deals left.
pub const SPACE: Group = STOCK.then(3, 4); // Cards about to turn × empty columns.

/// The inputs for one column of a table.
#[inline(always)]
pub fn inputs(own: &ColumnMasks, table: &TableMasks) -> [u16; 5] {
    let all = &table.all;
    let fit = |cards: CardSet, onto| u8::from(cards.go_on(onto)) + u8::from(cards.join(onto));
    let bits = |high: bool, low: bool| 2 * u8::from(high) + u8::from(low);
    let hosted = all.top.ranks >> 1;

    let head_fit = bits(own.head.go_on(all.top), own.head.join(all.top | all.inner_tails));
    let has_rival = own.head.ranks & table.twin_heads != 0;
    let block_fit = u8::from(own.block_head.ranks != 0)
        + bits(own.block_head.go_on(all.top), own.block_head.join(all.top | all.inner_tails));
    let second_fit = u8::from(own.second_head.ranks != 0) + fit(own.second_head, all.top);
    let top_fit = bits(all.head.go_on(own.top), (all.head | all.inner_heads).join(own.top));
    let has_twin = own.top.ranks & table.twin_tops != 0;
    [
        HEAD.at(head_fit, bits(has_rival, own.head.go_on(all.second_tail))),
        BLOCK.at(block_fit, (own.inner_heads.ranks & !hosted).count_ones() as u8),
        SECOND.at(second_fit, fit(all.head, own.second_tail)),
        TOP.at(top_fit, bits(has_twin, all.second_head.go_on(own.top))),
        STUCK.at(own.has_hidden, (own.head_ranks & !hosted).count_ones() as u8),
    ]
}

/// The inputs that all columns of a position share.
#[inline(always)]
pub fn shared_inputs(ends: Ends, deals_left: usize, deals_next: bool) -> [u16; 2] {
    [STOCK.at(deals_next, deals_left as u8), SPACE.at(ends.uncovered(), ends.empty())]
}
