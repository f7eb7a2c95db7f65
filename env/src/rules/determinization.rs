//! A view with its hidden cards filled in at random, for comparing moves under the same luck.

use rand::RngCore;

use super::advance::Stock;
use super::{CARDS, COLUMNS, DEALS};
use crate::deal::shuffle;
use crate::{Card, IllegalMove, Move, Tableau, View};

/// How far each of the next three turns, and each card of the next deal, moves through the unseen
/// cards from one determinization to the next. They come from unrelated square roots, as fractions of 2³²,
/// so that in the long run each card meets every other.
const STRIDES: [u32; 3 + COLUMNS] = [
    0x9e37_79b9,
    0x6a09_e667,
    0xbb67_ae85,
    0xa54f_f53b,
    0x9b05_688d,
    0x7311_c281,
    0x9523_ae45,
    0x5be0_cd19,
    0xb0bf_1655,
    0x629a_292b,
    0x9159_015b,
    0xbddd_422d,
    0x510e_527f,
];

/// Like a game from [`View::sample`], but its face-down cards turn up in a fixed order, whichever
/// columns they are in. To a player the two are the same. Clones that are played in different ways
/// share more of their luck, so fewer samples tell which way is better.
#[derive(Clone, Debug)]
pub struct Determinization {
    view: View,
    stock: Stock,
    /// The face-down cards come first, and the last of them turns first.
    unseen: [Card; CARDS],
}

impl Determinization {
    /// What an honest player knows.
    #[inline(always)]
    pub fn view(&self) -> &View {
        &self.view
    }

    /// Plays a move. Finished runs leave, and uncovered cards turn over.
    #[inline]
    pub fn play(&mut self, chosen: Move) -> Result<(), IllegalMove> {
        self.view.check(chosen)?;
        let turned = |tableau: &Tableau, _| self.unseen[tableau.face_down_count() - 1];
        self.view.advance(chosen, &self.stock, turned);
        Ok(())
    }
}

impl View {
    /// A determinization of this view, drawn at random.
    pub fn determinize(&self, rng: &mut (impl RngCore + ?Sized)) -> Determinization {
        self.determinized_with(self.shuffled_unseen(rng))
    }

    /// Endless stratified samples. Each is as fair as one from [`determinize`](Self::determinize),
    /// but together they spread the next cards evenly over what is unseen, so their mean settles sooner.
    pub fn determinizations<R: RngCore + ?Sized>(
        &self,
        rng: &mut R,
    ) -> impl Iterator<Item = Determinization> {
        let (face_down, count) = (self.tableau.face_down_count(), self.unseen_count());
        let turns = (0..face_down).rev().take(STRIDES.len() - COLUMNS);
        let soonest: Vec<_> = turns.chain((face_down..count).rev().take(COLUMNS)).collect();
        let later: Vec<_> = (0..count).filter(|place| !soonest.contains(place)).collect();
        let mut by_rank = self.unseen_cards()[..count].to_vec();
        by_rank.sort_by_key(|card| card.rank());
        let mut shares = STRIDES.map(|_| rng.next_u32());
        std::iter::repeat_with(move || {
            let (mut left, mut unseen) = (by_rank.clone(), [Card::BLANK; CARDS]);
            for ((&place, share), stride) in soonest.iter().zip(&mut shares).zip(STRIDES) {
                *share = share.wrapping_add(stride);
                unseen[place] =
                    left.remove(((u64::from(*share) * left.len() as u64) >> 32) as usize);
            }
            shuffle(&mut left, rng);
            later.iter().zip(left).for_each(|(&place, card)| unseen[place] = card);
            self.determinized_with(unseen)
        })
    }

    pub(super) fn determinized_with(&self, unseen: [Card; CARDS]) -> Determinization {
        let mut stock = [[Card::BLANK; COLUMNS]; DEALS];
        let dealt = &unseen[self.tableau.face_down_count()..][..DEALS * COLUMNS];
        stock.as_flattened_mut().copy_from_slice(dealt);
        let mut view = *self;
        view.turn_uncovered(|tableau, _| unseen[tableau.face_down_count() - 1]);
        Determinization { view, stock, unseen }
    }
}
