//! What the net is told of a column by itself.

use spider_gym_env::{Card, View};

use super::group::Group;
use crate::hand_made::{Census, Shape};

// These hold wherever a column stands, so are summed once.
const FACE_DOWN: Group = Group::first(2, 6); // Any card face up × cards face down.
const SEQUENCES: Group = FACE_DOWN.then(2, 6); // Any face down × sequences.
const LAST_BLOCKS: Group = SEQUENCES.then(3, 5); // Sequences × blocks in the last.
const TOP: Group = LAST_BLOCKS.then(1, 13); // The last card's rank.
const TOP_GUESTS: Group = TOP.then(3, 6); // Unseen guests in its suit × in any.
const BLOCK: Group = TOP_GUESTS.then(4, 12); // A block's depth × its links.
const BLOCK_SUIT: Group = BLOCK.then(4, 5); // Its links × its suit's missing ranks.
const MIXED_LINK: Group = BLOCK_SUIT.then(2, 12); // Depth × rank, on another suit.
const HEAD: Group = MIXED_LINK.then(3, 13); // A sequence's depth × its head's rank.
const HEAD_HOSTS: Group = HEAD.then(3, 6); // Depth × unseen hosts.
const HEAD_SURPLUS: Group = HEAD_HOSTS.then(2, 4); // Depth × cards beyond their hosts.
const LAST_HEAD_HOSTS: Group = HEAD_SURPLUS.then(3, 6); // Unseen hosts in suit × in any.
const FIRST_CARD: Group = LAST_HEAD_HOSTS.then(2, 13); // Any face down × its rank.
const BREAK: Group = FIRST_CARD.then(2, 6); // Buries its own host × step in rank.
pub const COVERED: Group = BREAK.then(2, 13); // Depth × the rank under a break.

/// No column has more: it holds six sequences, and a card gives at most three, or six as a head.
pub const MOST_INPUTS: usize = 256;

/// The inputs of a column by itself. `cards` come from its end, each with the column under it.
#[inline(always)]
pub fn own_inputs(
    shape: Shape,
    cards: impl Iterator<Item = (Card, Shape)>,
    view: &View,
    census: &Census,
    mut on: impl FnMut(u16),
) {
    on(FACE_DOWN.at(shape.top.is_some(), shape.face_down));
    let Some(top) = shape.top else { return };
    let unseen =
        |rank, like: Card| Card::new(rank, like.suit()).map_or(0, |card| view.unseen(card) as u8);
    let has_hidden = shape.face_down > 0;
    on(SEQUENCES.at(has_hidden, shape.sequences - 1));
    on(LAST_BLOCKS.at(shape.sequences - 1, shape.last_blocks - 1));
    on(TOP.at(0, top.rank() - 1));
    on(TOP_GUESTS.at(unseen(top.rank() - 1, top), census.thirds(top.rank() - 1)));

    let mut links = 0;
    for (card, under) in cards {
        if under.top.is_some_and(|host| card.joins(host)) {
            links += 1;
            continue;
        }
        let (rank, is_link) = (card.rank(), under.top.is_some_and(|host| card.goes_on(host)));
        let depth = shape.sequences - under.sequences - u8::from(!is_link);
        on(BLOCK.at(depth + u8::from(under.blocks + 1 < shape.blocks), links));
        if links > 0 {
            on(BLOCK_SUIT.at(links / 2, census.missing[card.suit() as usize]));
        }
        links = 0;
        if is_link {
            on(MIXED_LINK.at(depth, rank - 1));
            continue;
        }
        on(HEAD.at(depth, rank - 1));
        if rank < Card::KING {
            on(HEAD_SURPLUS.at(depth, census.surplus(card)));
            on(match depth {
                0 => LAST_HEAD_HOSTS.at(unseen(rank + 1, card), census.thirds(rank + 1)),
                _ => HEAD_HOSTS.at(depth - 1, census.thirds(rank + 1)),
            });
        }
        if let Some(covered) = under.top {
            let step = (i32::from(rank) - i32::from(covered.rank())).clamp(-3, 2);
            on(BREAK.at(under.has(rank + 1), step + 3));
            on(COVERED.at(depth, covered.rank() - 1));
        } else {
            on(FIRST_CARD.at(has_hidden, rank - 1));
        }
    }
}
