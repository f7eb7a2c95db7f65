//! Text for people to read: messages and tables.

use std::io::{self, Write};

use serde::Serialize;

const EXCERPT: usize = 60;

/// The start of some text, to quote in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(EXCERPT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Names the nearest of the known words if one is near, and else all of them.
pub fn advise(word: &str, known: &[&str]) -> String {
    let word = excerpt(word).to_lowercase();
    let distances =
        known.iter().map(|candidate| (strsim::osa_distance(&word, candidate), candidate));
    match distances.min() {
        None => "it takes none".to_owned(),
        Some((..=2, nearest)) => format!("did you mean `{nearest}`?"),
        Some(_) => format!("choose from {}", known.join(", ")),
    }
}

/// Text from a file, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    // These break a line, or turn the rest of it round.
    let is_layout = |c| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let safe = |c: char| {
        if c.is_control() || is_layout(c) { c.escape_default().to_string() } else { c.to_string() }
    };
    text.chars().map(safe).collect()
}

/// Lines may end in LF, CRLF or CR.
pub fn is_line_end(byte: &u8) -> bool {
    b"\r\n".contains(byte)
}

/// Writes a value as one line of JSON.
pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Each row is as long as the header. The columns in `words` are aligned left, and the rest right.
pub fn table<'a>(
    header: impl AsRef<[&'a str]>,
    rows: impl Iterator<Item = impl Into<Vec<String>>>,
    words: &[usize],
) -> String {
    let titles = header.as_ref().iter().map(|&title| title.to_owned()).collect();
    let rows: Vec<Vec<_>> = [titles].into_iter().chain(rows.map(Into::into)).collect();
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(at, (cell, width))| {
            let padding = " ".repeat(width - cell.chars().count());
            if words.contains(&at) { cell.clone() + &padding } else { padding + cell }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
