//! A table as people type it: a line for each column, or drawn downwards as it lies on the screen.

mod column;
mod facts;
mod grid;

use std::collections::BTreeSet;

use column::{Column, Style};
use facts::Facts;
use serde_json::json;
use spider_gym_env::{COLUMNS, Suits, View};
use spider_gym_io::from_json;

use super::Table;
use crate::input::{Entries, InputError, is_debris};

/// Far more than a table and a few words about it.
const MAX_LINES: usize = 1000;
const MAX_LINE: usize = 2000;
const LABELS: [&str; 6] = ["column", "col", "pile", "stack", "c", "#"];

/// A line's number in its file, and its text.
type Line = (usize, String);
/// What is wrong, and on which line if it is on one.
type Fault = (Option<usize>, String);

pub fn read(entries: &mut Entries) -> Result<Table, InputError> {
    let mut lines = Vec::new();
    while let Some(line) = entries.next_line()? {
        if entries.line > MAX_LINES {
            return Err(entries.error(format!("a table can't have more than {MAX_LINES} lines")));
        }
        // No column is so long, so it is prose.
        let text = Some(line).filter(|line| line.len() <= MAX_LINE).map(|line| plain(&line));
        lines.extend(text.filter(|text| !text.trim().is_empty()).map(|text| (entries.line, text)));
    }
    table_in(&lines).map_err(|(line, cause)| match line {
        Some(line) => entries.error_at(line, cause),
        None => entries.file_error(cause),
    })
}

fn table_in(lines: &[Line]) -> Result<Table, Fault> {
    let facts = Facts::stated_in(lines)?;
    let table_of =
        |lines: &[Line]| table(&columns_in(lines)?, &facts).map_err(|cause| (None, cause));
    let Some(grid) = grid::find(lines) else { return table_of(lines) };
    let downwards = grid.columns().and_then(|columns| table_of(&columns));
    match (grid.has_header, columns_in(lines).is_ok(), downwards) {
        (true, _, downwards) | (_, false, downwards) => downwards,
        (_, _, Ok(_)) if table_of(lines).is_ok() => {
            Err((None, "its lines could be columns or rows: number the columns".to_owned()))
        }
        (_, _, downwards) => downwards.or_else(|_| table_of(lines)),
    }
}

/// In lower case, with no colours, and with each look-alike of a sign as that sign. Every card stays in its place.
fn plain(line: &str) -> String {
    let sign = |c| match c {
        '♤' => '♠',
        '♡' | '❤' => '♥',
        '♢' => '♦',
        '♧' => '♣',
        '–' | '—' | '−' => '-',
        '\u{ff1a}' => ':',
        '\t' => c,
        _ if c == '`' || is_debris(c) => ' ',
        c => c,
    };
    let line = anstream::adapter::strip_str(line).to_string().to_lowercase();
    let line = line.replace(['\u{fe0e}', '\u{fe0f}', '\u{feff}'], "");
    let text: String = line.chars().map(sign).collect();
    // The signs of a quotation.
    let rest = text.trim_start_matches(['>', ' ']);
    " ".repeat(text.len() - rest.len()) + rest
}

/// Every other line is prose, unless a column proves to be missing.
fn columns_in(lines: &[Line]) -> Result<Vec<Column>, Fault> {
    let style = Style::of(lines.iter().map(|(_, text)| numbered(text.trim(), None).1));
    let (mut columns, mut is_numbered, mut faults) = (Vec::new(), false, [None, None]);
    for (line, text) in lines {
        let (next, fault) = (columns.len() + 1, |cause| (Some(*line), cause));
        let (number, cards) = numbered(text.trim(), Some(next));
        // The tenth column's key is 0.
        let is_next = number.is_some_and(|number| number == next || number + COLUMNS == next);
        match (number, Column::of(cards, style)) {
            (None, Ok(column)) if column.is_a_rule() || is_numbered && next > COLUMNS => {}
            (None, Ok(column)) => columns.push(column),
            // What came before it only looked like cards, as a date may.
            (Some(1), Ok(column)) if next <= 3 => (columns, is_numbered) = (vec![column], true),
            (Some(_), Ok(column)) if is_next => columns.push(column),
            (Some(_), Ok(_))
                if (next == 1 && faults[0].is_none() || next > COLUMNS)
                    && !cards.contains(char::is_alphabetic) => {}
            (Some(number), Ok(_)) => {
                let cause =
                    format!("expected column {next}, not {number}. Write an empty one as `empty`");
                return Err(faults[0].take().unwrap_or(fault(cause)));
            }
            (Some(_), Err(cause)) if is_next => faults[0] = Some(fault(cause)),
            (_, Err(_)) if Facts::is_statement(text) => {}
            (_, Err(cause)) if next == 1 || faults[1].is_none() => faults[1] = Some(fault(cause)),
            (_, Err(_)) => {}
        }
        if columns.len() >= next || columns.len() == 1 && is_numbered && number == Some(1) {
            faults[0].take_if(|(at, _)| *at != Some(*line));
            faults[1].take_if(|_| columns.len() == 1);
        }
    }
    let [numbered, other] = faults;
    match (columns.len(), numbered.or(other)) {
        (COLUMNS, _) => Ok(columns),
        (..COLUMNS, Some(fault)) => Err(fault),
        (found, _) => {
            let advice = "write a line for each, such as `1: ? ? Kh Qh` or `2: empty`";
            Err((None, format!("a table has ten columns, not {found}: {advice}")))
        }
    }
}

/// Splits off a column's number, as in `3:`, `3.`, `3)` or `column 3:`. The `next` one needs no sign
/// before a hidden card, where it can't be a rank.
fn numbered(line: &str, next: Option<usize>) -> (Option<usize>, &str) {
    let number = line.split_once([':', '.', ')']).and_then(|(label, cards)| {
        let digits = LABELS.iter().find_map(|word| label.strip_prefix(word));
        // With a space, it is a column that has been commented out.
        let digits = digits.filter(|_| !label.starts_with("# ")).unwrap_or(label);
        Some((digits.trim().parse::<u8>().ok()?.into(), cards))
    });
    let bare = next.and_then(|next| line.strip_prefix(&format!("{next} ")));
    let bare = bare.filter(|rest| rest.starts_with(['-', '?', 'x', '#', '(']));
    let is_dash =
        |rest: &&str| !rest.starts_with('-') || bare.is_some_and(|all| all.starts_with("- -"));
    let bare = next.zip(bare.map(|rest| rest.strip_prefix("- ").filter(is_dash).unwrap_or(rest)));
    number.or(bare).map_or((None, line), |(number, cards)| (Some(number), cards))
}

fn table(columns: &[Column], facts: &Facts) -> Result<Table, String> {
    let shown = columns.iter().flat_map(|column| &column.face_up).map(|card| card.suit().letter());
    let shown: BTreeSet<_> = shown.chain(facts.run_suits.iter().flatten().copied()).collect();
    let suits = facts.suits.unwrap_or(Suits::ALL[shown.len().clamp(1, 3) - 1]);
    let has_bare_ranks = columns.iter().any(|column| column.has_bare_ranks);
    if has_bare_ranks && (suits != Suits::One || columns.iter().any(|column| column.has_suits)) {
        return Err("some cards have no suit: leave the suits out only in a one-suit game, and then of all cards".into());
    }
    let described = json!({
        "suits": suits,
        "dealing": facts.dealing.unwrap_or_default(),
        "face_up": columns.iter().map(|column| &column.face_up).collect::<Vec<_>>(),
        "face_down": columns.iter().map(|column| column.face_down).collect::<Vec<_>>(),
        "deals_left": facts.deals_left,
        "run_suits": facts.run_suits,
    });
    let cards = columns.iter().map(|column| column.face_down + column.face_up.len()).sum();
    // A miscount of a card or two can add up just as well with some runs gone and more deals made.
    let runs = facts.runs.unwrap_or(0);
    View::check_count(cards, facts.deals_left, Some(runs)).map_err(|cause| {
        match View::check_count(cards, facts.deals_left, None) {
            Ok(gone) if facts.runs.is_none() => format!(
                "{cause}. Or have {gone} run(s) left the table? Then name their suits, on a line such as `runs:{}`",
                " ♠".repeat(gone)
            ),
            _ => cause,
        }
    })?;
    let is_guessed = facts.suits.is_none() && shown.len() < 3;
    let view = from_json(described)?;
    Ok(Table::new(view, is_guessed, facts.dealing.is_none(), facts.run_suits.is_none()))
}
