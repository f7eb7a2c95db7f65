//! A position written out card by card, so that comparing two owes nothing to the luck of a hash.

use spider_gym_env::{COLUMNS, View};

const CARDS: usize = 104;

/// A position, among those that one game can reach: the deals left, and then the columns.
/// Hidden cards never move, so their number in a column says which they are.
#[derive(PartialEq, Eq, Hash)]
pub struct Layout([u8; 1 + COLUMNS + CARDS]);

impl Layout {
    /// Marks the byte that starts a column. No card's byte has it.
    const COLUMN: u8 = 0x80;

    pub fn of(view: &View) -> Self {
        let mut columns: [_; COLUMNS] = std::array::from_fn(|at| (at, view.tableau().column(at)));
        if view.deals_left() == 0 {
            // With no deal to come, only its hidden cards tie a column to its place.
            columns.sort_unstable_by_key(|&(at, column)| {
                (Some(at).filter(|_| column.face_down() > 0), column.face_up())
            });
        }
        let mut layout = [0; _];
        let mut places = layout.iter_mut();
        let mut write = |byte| *places.next().expect("a layout has room for every card") = byte;
        write(view.deals_left() as u8);
        for (at, column) in columns {
            let hidden = column.face_down() as u8;
            write(Self::COLUMN | if hidden > 0 { (at as u8) << 3 | hidden } else { 0 });
            column.face_up().iter().for_each(|card| write((card.suit() as u8) << 4 | card.rank()));
        }
        Self(layout)
    }
}

#[cfg(test)]
mod tests {
    use spider_gym_env::{Dealing, Game, Move, Suits};

    use super::*;
    use crate::positions::{endgame, game};
    use crate::tree::after;

    fn are_one(start: &Game, first: Move, second: Move) -> bool {
        Layout::of(after(start, first).view()) == Layout::of(after(start, second).view())
    }

    #[test]
    fn columns_are_interchangeable_only_with_no_deal_to_come() {
        let (left, right) = (Move::shift(0, 4, 1), Move::shift(0, 5, 1));
        assert!(are_one(&endgame(&["KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S", "AS"]), left, right));
        let stock = "TS 9S 8S 7S 6S 5S 4S 3S 2S AS";
        assert!(!are_one(&game(Suits::One, Dealing::Relaxed, &["KS QS JS"], stock), left, right));
    }

    #[test]
    fn columns_that_look_alike_differ_by_their_hidden_cards() {
        let start = endgame(&[
            "4S",
            "KS QS | 5S",
            "JS TS | 5S",
            "KS QS JS TS 9S 8S 7S 6S",
            "9S 8S 7S 6S",
            "4S 3S 2S AS",
            "3S 2S AS",
        ]);
        assert!(!are_one(&start, Move::shift(0, 1, 1), Move::shift(0, 2, 1)));
    }
}
