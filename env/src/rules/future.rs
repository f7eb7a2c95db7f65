//! A made-up rest of a game, for comparing moves under the same luck.

use rand::RngCore;

use super::advance::Stock;
use super::card::Card;
use super::moves::{IllegalMove, Move};
use super::tableau::Tableau;
use super::view::View;
use super::{CARDS, COLUMNS, DEALS};

/// Like a game from [`View::sample`], but its face-down cards turn up in a fixed order, whichever
/// columns they are in. To a player the two are the same. Clones that are played in different ways
/// share more of their luck, so fewer samples tell which way is better.
#[derive(Clone, Debug)]
pub struct Future {
    view: View,
    stock: Stock,
    /// The face-down cards come first, and the last of them turns first.
    unseen: [Card; CARDS],
}

impl Future {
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
    /// A future of this view, drawn at random.
    pub fn future(&self, rng: &mut (impl RngCore + ?Sized)) -> Future {
        let unseen = self.shuffled_unseen(rng);
        let mut stock = [[Card::BLANK; COLUMNS]; DEALS];
        let dealt = &unseen[self.tableau.face_down_count()..][..DEALS * COLUMNS];
        stock.as_flattened_mut().copy_from_slice(dealt);
        Future { view: *self, stock, unseen }
    }
}
