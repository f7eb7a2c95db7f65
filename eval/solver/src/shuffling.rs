//! Moves that the next move can take back.
//!
//! Positions that such moves join are won or lost together. They make one *component*.

use spider_gym_env::{Game, Move, View};

use crate::tree::after;

/// Whether `played`, which led from one view to the other, can be taken back.
pub fn is_reversible(before: &View, played: Move, after: &View) -> bool {
    let Move::Shift { from, to, count } = played else { return false };
    let face_down = |view: &View| view.tableau().column(from.into()).face_down();
    before.runs() == after.runs()
        && face_down(before) == face_down(after)
        && after.check(Move::Shift { from: to, to: from, count }).is_ok()
}

/// Shuffles cards onto higher piles until none will go. Few positions of a component are piled up,
/// and every one leads to one of them, so they can stand for it.
pub fn piled_up(mut game: Game) -> Game {
    while let Some(higher) = piled_higher(&game) {
        game = higher;
    }
    game
}

pub fn is_piled_up(game: &Game) -> bool {
    piled_higher(game).is_none()
}

/// Each such move raises the sum of the columns' squared heights, so they can't go on for ever.
fn piled_higher(game: &Game) -> Option<Game> {
    let view = game.view();
    let height = |at: u8| {
        let column = view.tableau().column(at.into());
        column.face_down() + column.face_up().len()
    };
    let goes_higher = |&shift: &Move| match shift {
        Move::Shift { from, to, count } => height(to) + usize::from(count) > height(from),
        Move::Deal => false,
    };
    view.legal_moves().filter(goes_higher).find_map(|shift| {
        Some(after(game, shift)).filter(|next| is_reversible(view, shift, next.view()))
    })
}
