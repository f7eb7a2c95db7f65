//! Which moves a sweep tries.

use spider_gym_env::{Move, Tableau};

/// The moves of blocks to try. Dealing is no part of a stage: it leads to the next.
pub fn list_shifts(tableau: &Tableau, tries_all: bool, list: &mut Vec<Move>) {
    let shifts = tableau.shifts().filter(|&shift| tries_all || is_promising(shift, tableau));
    // This compiles to plain nested loops, where `extend` or `for` would resume them at each move.
    shifts.for_each(|shift| list.push(shift));
}

/// Splitting a block is promising only if it makes another, and one empty column is like the next.
fn is_promising(shift: Move, tableau: &Tableau) -> bool {
    let Move::Shift { from, to, count } = shift else { return false };
    let (source, count) = (tableau.column(from.into()), usize::from(count));
    let block = source.block();
    let is_whole_block = count == block.len();
    match tableau.column(to.into()).top() {
        Some(top) => is_whole_block || block[block.len() - count].joins(top),
        None => {
            let is_whole_column = source.face_down() == 0 && count == source.face_up().len();
            let is_first_gap = tableau.empty_columns().next() == Some(to.into());
            is_whole_block && !is_whole_column && is_first_gap
        }
    }
}
