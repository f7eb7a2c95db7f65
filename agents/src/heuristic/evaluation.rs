//! What a position is worth: a sum over its columns, and a little for the table as a whole.

use spider_gym_env::{Card, Column, RANKS};

use super::weights::Terms;

const MIDDLE_RANK: i32 = 7;

impl Terms {
    pub fn column(&self, column: Column<'_>) -> i32 {
        let hidden = column.face_down();
        let cards = column.face_up();
        let (Some(&foot), Some(&top)) = (cards.first(), cards.last()) else {
            let nearness = hidden.checked_sub(1).map_or(0, |more| self.nearly_empty(more + 1));
            let uncovered = i32::from(self.uncovered) + self.face_down(hidden.saturating_sub(1));
            return when(hidden > 0, uncovered + nearness);
        };

        let (mut value, mut blocks, mut sequences, mut kings) = (0, 0, 1, 0);
        let mut head_above: Option<Card> = None;
        for block in column.blocks() {
            let (head, tail) = (block[0], block[block.len() - 1]);
            value += self.block(head.rank(), block.len());
            match head_above.replace(head) {
                Some(above) if above.goes_on(tail) => {
                    value += i32::from(self.mixed_link) + self.link_rank(above.rank().into(), 1);
                }
                Some(above) => {
                    sequences += 1;
                    value += when(above.rank() >= tail.rank(), self.rising_break);
                    value += when(above.rank() == Card::KING, self.king_on_cards);
                }
                None => {}
            }
            blocks += 1;
            kings += i32::from(head.rank() == Card::KING);
        }

        value += if hidden > 0 {
            blocks * i32::from(self.block_over_hidden)
                + sequences * i32::from(self.sequence_over_hidden)
                + kings * i32::from(self.king_over_hidden)
        } else {
            when(foot.rank() == Card::KING, self.king_on_floor)
                + (i32::from(foot.rank()) - MIDDLE_RANK) * i32::from(self.floor_rank) / 8
        };
        let on_floor = usize::from(hidden == 0);
        value
            + self.face_down(hidden)
            + self.nearly_empty(hidden + sequences as usize)
            + when(blocks == 1, self.one_block[on_floor])
            + when(sequences == 1, self.one_sequence[on_floor])
            + when(top.rank() == Card::ACE, self.ace_on_top)
    }

    /// The part that is no sum over columns.
    #[inline(always)]
    pub fn table(&self, top_ranks: u16, empty: i32, uncovered: bool) -> i32 {
        when(empty > 0, self.empty[0])
            + when(empty > 1, self.empty[1])
            + (empty - 2).max(0) * i32::from(self.empty[2])
            + top_ranks.count_ones() as i32 * i32::from(self.open_rank)
            + when(uncovered & (empty > 0), self.uncovered_with_space)
    }

    pub fn run(&self) -> i32 {
        self.block(Card::KING, RANKS) + i32::from(self.run)
    }

    fn block(&self, head: u8, length: usize) -> i32 {
        let links = length as i32 - 1;
        let ranks = links * i32::from(head) - links * (links + 1) / 2;
        links * i32::from(self.suited_link)
            + links * links * i32::from(self.long_block) / 16
            + self.link_rank(ranks, links)
    }

    /// For `links` cards whose ranks add up to `ranks`.
    fn link_rank(&self, ranks: i32, links: i32) -> i32 {
        (ranks - links * MIDDLE_RANK) * i32::from(self.link_rank) / 8
    }

    fn face_down(&self, count: usize) -> i32 {
        self.face_down.iter().take(count).copied().map(i32::from).sum()
    }

    fn nearly_empty(&self, obstacles: usize) -> i32 {
        self.nearly_empty.get(obstacles - 1).copied().map_or(0, i32::from)
    }
}

#[inline(always)]
fn when(holds: bool, weight: impl Into<i32>) -> i32 {
    i32::from(holds) * weight.into()
}
