//! A table drawn downwards, with a line for each row.

use std::ops::Range;

use spider_gym_env::COLUMNS;

use super::column::{MARKS, is_card};
use super::{Fault, Line};

const SEPARATORS: [char; 4] = ['|', '\t', ';', ','];

/// Its text, and where it lies: among the line's characters, or among its separated fields.
type Cell = (String, Range<usize>);

pub struct Grid {
    pub has_header: bool,
    /// Any header, and then the rows.
    rows: Vec<(usize, Vec<Cell>)>,
    /// The line of a second header.
    next_table: Option<usize>,
}

/// It starts at a line that numbers the columns, or else at the first line of cards, if that has ten.
pub fn find(lines: &[Line]) -> Option<Grid> {
    let is_rule = |text: &str| text.chars().all(|c| c.is_whitespace() || "-=_+|:,;".contains(c));
    let lines = lines.iter().filter(|(_, text)| !is_rule(text));
    let mut rows: Vec<_> = lines.map(|(line, text)| (*line, cells(text))).collect();
    let is_row =
        |cells: &[Cell]| cells.len() <= COLUMNS && cells.iter().all(|cell| kind(&cell.0).is_some());
    let header = rows.iter().position(|(_, cells)| is_header(cells));
    let first_cards = || rows.iter().position(|(_, cells)| cells.len() > 1 && is_row(cells));
    rows.drain(..header.or_else(|| first_cards().filter(|&at| rows[at].1.len() == COLUMNS))?);

    let next_table = rows[1..].iter().find(|(_, cells)| is_header(cells)).map(|row| row.0);
    // A row with a slip in it stays in, so that the slip is named.
    let is_mostly_cards = |cells: &[Cell]| {
        2 * cells.iter().filter(|cell| kind(&cell.0).is_some()).count() > cells.len()
    };
    let length = rows[1..].iter().take_while(|(_, cells)| is_mostly_cards(cells)).count();
    rows.truncate(1 + length);
    Some(Grid { has_header: header.is_some(), rows, next_table })
}

impl Grid {
    /// The table with a numbered line for each column.
    pub fn columns(&self) -> Result<Vec<Line>, Fault> {
        if let Some(line) = self.next_table {
            let cause = "this is a second table, but a file can hold only one";
            return Err((Some(line), cause.to_owned()));
        }
        let (mut columns, mut places): ([Vec<_>; COLUMNS], _) =
            (Default::default(), &self.rows[0].1);
        for (depth, (line, cells)) in self.rows[usize::from(self.has_header)..].iter().enumerate() {
            if cells.len() == COLUMNS {
                places = cells;
            }
            for (text, span) in cells {
                let mut under = (0..COLUMNS)
                    .filter(|&at| places[at].1.start < span.end && span.start < places[at].1.end);
                let (Some(at), None) = (under.next(), under.next()) else {
                    let cause = "doesn't line up with one column: write . for each blank";
                    return Err((Some(*line), format!("{text:?} {cause}")));
                };
                match kind(text) {
                    Some(Kind::Blank) => {}
                    _ if columns[at].len() != depth => {
                        let cause = format!("column {} has a gap above {text:?}", at + 1);
                        return Err((Some(*line), cause + ": write ## for each hidden card"));
                    }
                    Some(Kind::Hidden) => columns[at].push((*line, "?")),
                    _ => columns[at].push((*line, text)),
                }
            }
        }
        let line = |(cards, number): (Vec<(usize, &str)>, usize)| {
            let slip = cards.iter().find(|(_, text)| kind(text).is_none()).or(cards.last());
            let texts: Vec<_> = cards.iter().map(|(_, text)| *text).collect();
            (slip.map_or(self.rows[0].0, |cell| cell.0), format!("{number}: {}", texts.join(" ")))
        };
        Ok(columns.into_iter().zip(1..).map(line).collect())
    }
}

enum Kind {
    Blank,
    Hidden,
    /// Face up, or named or counted in brackets.
    Card,
}

fn kind(cell: &str) -> Option<Kind> {
    match cell.trim_matches(['(', ')', '[', ']', '<', '>']) {
        "" => Some(Kind::Hidden),
        text if text == "empty" || text.chars().all(|c| "-._".contains(c)) => Some(Kind::Blank),
        text if text.chars().all(|c| MARKS.contains(c)) => Some(Kind::Hidden),
        text => (is_card(text) || text != cell && text.parse::<u8>().is_ok()).then_some(Kind::Card),
    }
}

/// They count from 1 or from 0, and the tenth may be 0.
fn is_header(cells: &[Cell]) -> bool {
    let number =
        |(text, _): &Cell| text.trim_matches(|c: char| !c.is_ascii_digit()).parse::<usize>().ok();
    let counts_from = |first: usize| {
        (first..)
            .zip(cells)
            .all(|(at, cell)| number(cell).is_some_and(|own| own % COLUMNS == at % COLUMNS))
    };
    let is_cards = cells.iter().all(|cell| is_card(&cell.0));
    cells.len() == COLUMNS && !is_cards && (counts_from(1) || counts_from(0))
}

fn cells(line: &str) -> Vec<Cell> {
    if let Some(separator) = SEPARATORS.into_iter().find(|&sign| line.contains(sign)) {
        let fields = line.split(separator).map(|field| field.trim().trim_matches('"').to_owned());
        let cells = fields.zip(0..).map(|(text, at)| (text, at..at + 1));
        return cells.filter(|(text, _)| !text.is_empty()).collect();
    }
    let characters: Vec<_> = line.chars().zip(0..).collect();
    let words = characters.split(|(c, _)| c.is_whitespace()).filter(|word| !word.is_empty());
    let span = |word: &[(char, usize)]| word[0].1..word[0].1 + word.len();
    words.map(|word| (word.iter().map(|(c, _)| c).collect(), span(word))).collect()
}
