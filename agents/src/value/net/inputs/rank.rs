//! What the net is told of each rank: which of its cards need a host, and where the hosts are.

use spider_gym_env::Card;

use super::Input;
use super::chain::Chains;
use super::group::Group;
use super::outline::{Block, DEPTHS, Layer};
use crate::hand_made::{Census, Ends};

// One for each such card.
const HEAD: Group = Group::first(12, 6); // A sequence's depth, its blocks × what it lies on.
const HOST: Group = HEAD.then(8, 6); // A free host's depth, under a King × blocks above.
const MIXED: Group = HOST.then(3, 3); // On another suit: depth × blocks above in the sequence.
// One of each for a rank.
const RANK: Group = MIXED.then(2, 13); // Any stock × the rank.
const BALANCE: Group = RANK.then(7, 7); // Its cards face up beyond their hosts × unseen hosts.
const SUPPLY: Group = BALANCE.then(6, 8); // Its own unseen cards × those face up.
const JOIN: Group = SUPPLY.then(4, 6); // The depth of a move that joins suits × unseen hosts.
const STOCK: Group = JOIN.then(2, 6); // The plan deals × deals left.
const SPACE: Group = STOCK.then(3, 4); // Cards about to turn × empty columns.
pub const GAIN: Group = SPACE.then(9, 9); // What a new host would gain × the same with room to park.

pub const BLOCK_INPUTS: usize = MIXED.end();

/// The inputs that a block gives, wherever its column stands.
#[inline(always)]
pub fn block_inputs(block: Block, mut on: impl FnMut(Input)) {
    let (under, depth) = (block.under, block.depth.min(3));
    let ground = match (under.sequences, under.face_down) {
        (0, hidden) => hidden.min(2),
        (sequences, 0) => 2 + sequences.min(2),
        _ => 5,
    };
    let own = match block.starts_sequence() {
        true => HEAD.at(3 * depth + block.above_in_sequence.min(2), ground),
        false => MIXED.at(depth, block.above_in_sequence),
    };
    on(Input::new(block.head.rank() - 1, own));
    if block.above_in_sequence == 0 && block.tail.rank() > Card::ACE {
        // Nothing is above a column's last card, so there it tells what is under the block.
        let above = if depth == 0 { ground } else { block.above - depth };
        let host = HOST.at(2 * depth + u8::from(block.is_under_king), above);
        on(Input::new(block.tail.rank() - 2, host));
    }
}

/// The inputs of each rank in a position.
#[inline(always)]
pub fn inputs(
    (census, deals_left, deals_next): (&Census, u8, bool),
    ends: Ends,
    layers: &[Layer; DEPTHS],
    chains: &Chains,
    out: &mut Vec<Input>,
) {
    let joins = layers.map(|layer| layer.heads.joining(layer.tails).ranks());
    let (stock, space) =
        (STOCK.at(deals_next, deals_left), SPACE.at(ends.uncovered(), ends.empty()));
    for rank in Card::ACE..=Card::KING {
        let face_up = census.face_up(rank);
        let balance = (face_up - census.face_up(rank + 1)).clamp(-3, 3);
        let join_depth: u16 = joins.iter().map(|ranks| !ranks >> rank & 1).sum();
        let [gain, with_space] = chains.gains(rank + 1).map(|[turns, empties]| 3 * turns + empties);
        let inputs = [
            RANK.at(deals_left > 0, rank - 1),
            BALANCE.at(balance + 3, census.thirds(rank + 1)),
            SUPPLY.at(census.thirds(rank), face_up),
            JOIN.at(join_depth, census.unseen(rank + 1)),
            stock,
            space,
            GAIN.at(gain, with_space),
        ];
        out.extend(inputs.map(|number| Input::new(rank - 1, number)));
    }
}
