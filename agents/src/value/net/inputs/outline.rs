//! A column as sequences and blocks, from which the inputs across columns are found.

use derive_more::BitOrAssign;
use spider_gym_env::{COLUMNS, Card};

use crate::cards::Cards;
use crate::hand_made::Shape;

/// A column starts with one sequence, and only a deal adds another.
const MAX_SEQUENCES: usize = 6;
/// Cards are told apart by whether they lie in the last sequence, in the last two, or anywhere.
pub const DEPTHS: usize = 3;

/// Cards of one suit in descending order.
#[derive(Clone, Copy)]
pub struct Block {
    pub head: Card,
    pub tail: Card,
    pub depth: u8,
    /// The blocks above it, in its own sequence and in all.
    pub above_in_sequence: u8,
    pub above: u8,
    pub is_under_king: bool,
    /// The column under its head.
    pub under: Shape,
}

impl Block {
    #[inline(always)]
    pub fn starts_sequence(self) -> bool {
        !self.under.top.is_some_and(|host| self.head.goes_on(host))
    }

    #[inline(always)]
    pub fn links(self) -> u8 {
        self.head.rank() - self.tail.rank()
    }
}

/// `cards` come from a column's end, each with the column under it. So do the blocks.
#[inline(always)]
pub fn blocks(mut cards: impl Iterator<Item = (Card, Shape)>) -> impl Iterator<Item = Block> {
    let (mut depth, mut above_in_sequence, mut above, mut is_under_king) = (0, 0, 0, false);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let (tail, mut under) = cards.next()?;
            let mut head = tail;
            while under.top.is_some_and(|host| head.joins(host)) {
                (head, under) = cards.next()?;
            }
            let block = Block { head, tail, depth, above_in_sequence, above, is_under_king, under };
            depth += u8::from(block.starts_sequence());
            above_in_sequence = if block.starts_sequence() { 0 } else { above_in_sequence + 1 };
            above += 1;
            is_under_king |= head.rank() == Card::KING;
            Some(block)
        },
    )
}

/// The ranks of a sequence's ends.
#[derive(Clone, Copy, Default)]
pub struct Sequence {
    pub head: u8,
    pub tail: u8,
    pub blocks: u8,
    /// A bit for the head of each block that must be parked before the sequence can move.
    pub inner_heads: u16,
}

/// The cards down to some depth, and the ends of their blocks.
#[derive(Clone, Copy, Default, BitOrAssign)]
pub struct Layer {
    pub cards: Cards,
    pub heads: Cards,
    pub tails: Cards,
}

#[derive(Clone, Copy, Default)]
pub struct Outline {
    sequences: [Sequence; MAX_SEQUENCES],
    count: u8,
    pub has_hidden: bool,
    /// The ends of its last block.
    pub last_head: Cards,
    pub top: Cards,
    pub layers: [Layer; DEPTHS],
}

impl Outline {
    /// Adds the next block from the column's end.
    #[inline(always)]
    pub fn add(&mut self, block: Block) {
        let [heads, tails] = [block.head, block.tail].map(|card| Cards::of(Some(&card)));
        if block.above == 0 {
            (self.last_head, self.top, self.has_hidden) = (heads, tails, block.under.face_down > 0);
        }
        let cards = Cards::between(block.tail, block.head);
        for layer in &mut self.layers[usize::from(block.depth).min(DEPTHS - 1)..] {
            *layer |= Layer { cards, heads, tails };
        }
        let Some(sequence) = self.sequences.get_mut(usize::from(block.depth)) else { return };
        if block.above_in_sequence == 0 {
            sequence.tail = block.tail.rank();
        }
        sequence.inner_heads |= u16::from(!block.starts_sequence()) << block.head.rank();
        (sequence.head, sequence.blocks) = (block.head.rank(), block.above_in_sequence + 1);
        self.count = block.depth + 1;
    }

    /// From the column's end.
    #[inline(always)]
    pub fn sequences(&self) -> &[Sequence] {
        &self.sequences[..self.count.into()]
    }
}

/// The layers of all columns together.
#[inline(always)]
pub fn layers_of(columns: [&Outline; COLUMNS]) -> [Layer; DEPTHS] {
    let mut all = [Layer::default(); DEPTHS];
    for column in columns {
        all.iter_mut().zip(column.layers).for_each(|(all, own)| *all |= own);
    }
    all
}

/// The first layer that `has` something, or else `DEPTHS`. Each layer holds those before it.
#[inline(always)]
pub fn depth_of(layers: &[Layer; DEPTHS], has: impl Fn(&Layer) -> bool) -> u8 {
    layers.iter().map(|layer| u8::from(!has(layer))).sum()
}
