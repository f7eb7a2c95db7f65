//! Which cards have been seen. No move of a plan changes that.

use spider_gym_env::{Card, RANKS, Suit, View};

use super::accumulator::SIXTEENTHS;
use super::ranks::{RankSet, Ranks, Totals};

#[derive(Clone, Copy, Default)]
pub struct Census {
    face_up: Ranks,
    unseen: Ranks,
    unseen_totals: Totals,
    /// The chance of one unseen card, in 256ths of the unit of [`odds`](Self::odds).
    odds_per_card: i32,
    /// For each suit, how many of its ranks are nowhere face up.
    pub missing: [u8; 4],
}

impl Census {
    pub fn of(view: &View) -> Self {
        let (mut face_up, mut shown) = (Ranks::default(), [0u16; 4]);
        for card in view.tableau().columns().flat_map(|column| column.face_up()) {
            face_up = face_up + Ranks::of(card.rank());
            shown[card.suit() as usize] |= 1 << card.rank();
        }
        let unseen = Ranks::each(8 - view.runs()) - face_up;
        Self {
            face_up,
            unseen,
            unseen_totals: Totals::new(unseen),
            odds_per_card: 256 * SIXTEENTHS * RANKS as i32 / view.unseen_count().max(1) as i32,
            missing: shown.map(|ranks| RANKS as u8 - ranks.count_ones() as u8),
        }
    }

    /// Counts a run that has left as if it were still on the table, as it was before the plan.
    pub fn count_run(&mut self, suit: Suit) {
        self.face_up = self.face_up + Ranks::each(1);
        self.missing[suit as usize] = 0;
    }

    pub fn face_up(&self, rank: u8) -> i32 {
        self.face_up.count(rank)
    }

    pub fn unseen(&self, rank: u8) -> i32 {
        self.unseen.count(rank)
    }

    /// The face-up cards that this one could go on.
    pub fn hosts(&self, card: Card) -> i32 {
        self.face_up.count(card.rank() + 1)
    }

    /// How many face-up cards of this rank there are beyond their hosts.
    pub fn surplus(&self, card: Card) -> i32 {
        (self.face_up.count(card.rank()) - self.hosts(card)).max(0)
    }

    /// The chance that an unseen card has this rank, times 39. So an average rank has 3.
    pub fn thirds(&self, rank: u8) -> i32 {
        let unit = 256 * SIXTEENTHS / 3;
        (self.unseen.count(rank) * self.odds_per_card + 2 * unit / 3) / unit
    }

    /// The chance that an unseen card has one of these ranks, times 208. So an average rank adds 16.
    pub fn odds(&self, ranks: RankSet) -> i32 {
        (self.unseen_totals.of(ranks) * self.odds_per_card) >> 8
    }
}
