//! What the net is told of each suit: how near it is to a run.

use spider_gym_env::{Card, RANKS, Suit};

use super::Input;
use super::group::Group;
use super::outline::{Block, DEPTHS, Layer};
use crate::cards::Cards;

// One for each block.
const BLOCK: Group = Group::first(4, 12); // Depth × its links.
const END: Group = BLOCK.then(2, 12); // It holds a King, not an Ace × its links.
// One for each depth of a layer.
const MISSING: Group = END.then(DEPTHS as u8, 10); // Ranks that the layer lacks.
const JOINS: Group = MISSING.then(DEPTHS as u8, 9); // Blocks with a free host in suit there.
// One of each for a suit.
const LINKS: Group = JOINS.then(4, 13); // Ranks nowhere face up × different links.
pub const STOCK: Group = LINKS.then(2, 6); // The plan deals × deals left.

pub const BLOCK_INPUTS: usize = END.end();

/// The inputs that a block gives, wherever its column stands.
#[inline(always)]
pub fn block_inputs(block: Block, mut on: impl FnMut(Input)) {
    let (suit, has_king) = (block.head.suit() as u16, block.head.rank() == Card::KING);
    on(Input::new(suit, BLOCK.at(block.depth, block.links())));
    if has_king || block.tail.rank() == Card::ACE {
        on(Input::new(suit, END.at(has_king, block.links())));
    }
}

/// The inputs of each suit that has a card face up. `links` lie on their own suit's next card.
#[inline(always)]
pub fn inputs(
    (deals_left, deals_next): (u8, bool),
    layers: &[Layer; DEPTHS],
    links: Cards,
    out: &mut Vec<Input>,
) {
    for suit in Suit::ALL {
        let missing = layers.map(|layer| RANKS as u8 - layer.cards.count_of(suit));
        if usize::from(missing[DEPTHS - 1]) == RANKS {
            continue;
        }
        let mut on = |number| out.push(Input::new(suit as u16, number));
        for ((depth, layer), missing) in (0..).zip(layers).zip(missing) {
            on(MISSING.at(depth, missing));
            on(JOINS.at(depth, layer.heads.joining(layer.tails).count_of(suit)));
        }
        on(LINKS.at(missing[DEPTHS - 1], links.count_of(suit)));
        on(STOCK.at(deals_next, deals_left));
    }
}
