//! A view as text for people, and as data for programs in other languages.

use std::{fmt, iter};

use serde::{Serialize, Serializer};

use crate::{COLUMNS, Card, Dealing, Suit, Suits, View};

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

#[derive(Serialize)]
struct Shown<'a> {
    suits: Suits,
    dealing: Dealing,
    face_up: Vec<&'a [Card]>,
    face_down: Vec<usize>,
    deals_left: u8,
    runs: usize,
    run_suits: Vec<char>,
    moves: u32,
    legal: Vec<String>,
}

/// Writes `suits`, `dealing`, `face_up`, `face_down`, `deals_left`, `runs`, `run_suits`, `moves`
/// and `legal`. To be read again it needs only `suits`, `face_up` and `face_down`.
impl Serialize for View {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let runs = |&suit: &Suit| iter::repeat_n(suit.letter(), self.runs_of(suit));
        let shown = Shown {
            suits: self.suits(),
            dealing: self.dealing,
            face_up: self.tableau.columns().map(|column| column.face_up()).collect(),
            face_down: self.tableau.columns().map(|column| column.face_down()).collect(),
            deals_left: self.deals_left,
            runs: self.runs(),
            run_suits: self.deck.in_play().iter().flat_map(runs).collect(),
            moves: self.moves,
            legal: self.legal_moves().map(|legal| legal.to_string()).collect(),
        };
        shown.serialize(serializer)
    }
}
