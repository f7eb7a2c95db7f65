//! A view as text for people.

use std::fmt;

use crate::{COLUMNS, View};

/// The table as plain text, with `##` for a face-down card.
impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (1..=COLUMNS).try_for_each(|number| write!(f, "{number:>4}"))?;
        let heights = self.tableau.columns().map(|c| c.face_down() + c.face_up().len());
        for row in 0..heights.max().unwrap_or(0) {
            let cells = self.tableau.columns().map(|column| {
                match row.checked_sub(column.face_down()).map(|at| column.face_up().get(at)) {
                    None => "  ##".to_owned(),
                    Some(Some(card)) => format!("  {card}"),
                    Some(None) => "    ".to_owned(),
                }
            });
            write!(f, "\n{}", cells.collect::<String>().trim_end())?;
        }
        let (deals, runs, moves) = (self.deals_left, self.runs(), self.moves);
        write!(f, "\ndeals left {deals}, runs {runs}, moves {moves}")
    }
}
