//! A deal file that is a table, as spreadsheets, pandas and NumPy write them.

use std::collections::HashSet;
use std::io::{self, Read};

use csv::{ReaderBuilder, StringRecord};
use spider_gym_env::Suits;

use super::list::{each_word, refuse_thousands};
use super::range::{Range, without_fraction};
use crate::input::{Cause, Entries, InputError, MAX_ENTRY, is_debris, uncommented};

const DEAL_NAMES: [&str; 5] = ["deal", "deals", "dealid", "dealno", "dealnumber"];
/// The header is among the first so many lines.
const MOST_LINES: usize = 100;

/// The line that names a `deal` column.
pub struct Header {
    line: String,
    delimiter: u8,
    names: Vec<String>,
    deal: usize,
    suits: Option<usize>,
}

impl Header {
    /// Looks at a file's start. It fails if that seems to be a table, but names no deals.
    pub fn find(preview: &str) -> Result<Option<Self>, &'static str> {
        let lines = preview.split(['\r', '\n']).filter(|line| line.contains(char::is_alphanumeric));
        let lines: Vec<_> = lines.take(MOST_LINES).collect();
        if preview.trim_start_matches(|c| is_debris(c) || c == '[').starts_with('{') {
            return Ok(None);
        }
        let (titles, rows) =
            lines.split_at(lines.iter().position(|line| is_data(line)).unwrap_or(lines.len()));
        let stated = |line: &&str| line.trim_matches('"').strip_prefix("sep=")?.bytes().next();
        let stated = titles.iter().find_map(stated);
        let delimiters: Vec<_> = stated.into_iter().chain(*b",;\t ").collect();

        let mut headers = Vec::new();
        for (at, line) in titles.iter().enumerate() {
            let next = lines[at + 1..].iter().find(|row| !is_comment(row));
            let named = delimiters.iter().find_map(|&delimiter| Self::of(line, delimiter));
            headers.extend(named.map(|header| (next.is_some_and(|row| header.fits(row)), header)));
        }
        // A title or a comment may mention deals too, but then the next line doesn't fit it.
        headers.retain(|(fits, header)| {
            *fits || header.delimiter != b' ' && !is_comment(&header.line)
        });
        let best = headers.iter().rposition(|(fits, _)| *fits).or(headers.len().checked_sub(1));
        let header = best.map(|at| headers.swap_remove(at).1);
        let is_unnamed = |&delimiter: &u8| seems_a_table(titles.last().copied(), rows, delimiter);
        if header.as_ref().is_none_or(|header| !header.is_table())
            && delimiters.iter().any(is_unnamed)
        {
            return Err(
                "it seems to have several columns, but no header says which is `deal`: add one such as `deal,suits`, or put one deal on each line",
            );
        }
        Ok(header)
    }

    fn of(line: &str, delimiter: u8) -> Option<Self> {
        let names = names(line, delimiter);
        let deal = names.iter().position(|name| DEAL_NAMES.contains(&&name[..]))?;
        let suits = names.iter().position(|name| name == "suits" || name == "suit");
        let is_prose = delimiter == b' ' || is_comment(line) && line.contains(", ");
        let is_plain =
            ["deal", "suits"].iter().all(|wanted| names.iter().any(|name| name == wanted));
        let line = line.to_owned();
        (!is_prose || is_plain).then_some(Self { line, delimiter, names, deal, suits })
    }

    fn fits(&self, row: &str) -> bool {
        let cells = cells(row, self.delimiter);
        let is_wide_enough = match self.delimiter {
            b' ' => cells.len() == self.names.len() && !row.contains(','),
            _ => cells.len() > 1 || !is_comment(&self.line),
        };
        is_wide_enough && cells.get(self.deal).is_some_and(|cell| is_data(cell))
    }

    /// A first cell such as `#hard` or `#N/A` starts no comment.
    fn ignores(&self, line: &str) -> bool {
        let first = line.split(char::from(self.delimiter)).next().unwrap_or_default();
        let is_tag = || self.deal > 0 && !first.starts_with("# ") && self.fits(line);
        is_comment(line) && uncommented(first).is_empty() && !is_tag()
    }

    /// Under a header of one column, a file is still a list.
    pub fn is_table(&self) -> bool {
        self.names.len() > 1
    }

    /// Reads past the header and any titles.
    pub fn skip(&self, entries: &mut Entries) -> Result<(), InputError> {
        while entries.next_line()?.is_some_and(|line| line != self.line) {}
        match self.names.iter().filter(|name| DEAL_NAMES.contains(&&name[..])).count() {
            1 => Ok(()),
            _ => Err(entries.error("two columns are named like `deal`: rename one")),
        }
    }

    /// Gives `take` the deals of each row, with their mode if the row has one.
    pub fn read_rows(
        &self,
        entries: &mut Entries,
        mut take: impl FnMut(Range, Option<Suits>),
    ) -> Result<(), InputError> {
        let lines = Lines { header: self, entries, line: io::Cursor::default(), row: None };
        let mut reader = reader(self.delimiter).from_reader(lines);
        let mut row = StringRecord::new();
        loop {
            let read = reader.read_record(&mut row).map_err(Cause::from);
            let lines = reader.get_mut();
            let Some((start, _)) = lines.row.take() else {
                return read.map(drop).map_err(|cause| lines.entries.error(cause));
            };
            lines.entries.line = start;
            let is_row = |line: &str| line.contains(char::from(self.delimiter)) && self.fits(line);
            if row.iter().flat_map(|cell| cell.lines().skip(1)).any(is_row) {
                return Err(lines.entries.error("a quote in this row takes in the next rows"));
            }
            let added = read.and_then(|_| self.read_row(&tidied(&row, self.delimiter), &mut take));
            added.map_err(|cause| lines.entries.error(cause))?;
        }
    }

    fn read_row(
        &self,
        cells: &[String],
        take: &mut impl FnMut(Range, Option<Suits>),
    ) -> Result<(), Cause> {
        let cell = |at: usize| cells.get(at).map_or("", |cell| uncommented(cell));
        let deals = cell(self.deal);
        // Joining files repeats the header.
        if cells.is_empty() || DEAL_NAMES.contains(&&name(deals)[..]) {
            return Ok(());
        } else if (self.names.len()..cells.len()).any(|at| !cell(at).is_empty()) {
            return Err("this row has more cells than the header: put quotes round a cell that holds a separator".into());
        } else if deals.is_empty() {
            return Err("this row has no deal: fill it in, or remove the row".into());
        }
        let suits = self.suits.map(cell).filter(|cell| !cell.is_empty());
        let suits = suits.map(without_fraction).transpose()?.map(|own| own.parse()).transpose()?;
        refuse_thousands(deals)?;
        refuse_thousands(&deals.replace(' ', ","))
            .map_err(|_| format!("{deals:?} may be one deal or several: drop its spaces"))?;
        if deals.ends_with(",0") || deals.ends_with(",00") {
            let advice = "write it with no decimal comma";
            return Err(format!("{deals:?} may be one deal or two: {advice}").into());
        }
        each_word(deals, |word| word.parse().map(|range| take(range, suits)))
    }
}

/// Feeds `csv` a line at a time, so that we know each row's line whatever the line ends are.
struct Lines<'a> {
    header: &'a Header,
    entries: &'a mut Entries,
    line: io::Cursor<String>,
    /// The line on which the row in hand began, and its length so far.
    row: Option<(usize, usize)>,
}

impl Read for Lines<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.line.position() == self.line.get_ref().len() as u64 {
            match (self.entries.next_line().map_err(io::Error::other)?, self.row) {
                (None, None) => return Ok(0),
                (Some(line), None) if self.header.ignores(&line) => {}
                (Some(line), row) if row.is_none_or(|(_, length)| length < MAX_ENTRY) => {
                    self.row.get_or_insert((self.entries.line, 0)).1 += line.len() + 1;
                    self.line = io::Cursor::new(line + "\n");
                }
                _ => return Err(io::Error::other("a quote in this row is never closed")),
            }
        }
        self.line.read(out)
    }
}

/// Whether rows with no named deals are likelier a table's than lists of deals.
fn seems_a_table(title: Option<&str>, rows: &[&str], delimiter: u8) -> bool {
    let rows = rows.iter().map(|row| uncommented(row).trim_matches(['[', ']']));
    let mut rows: Vec<_> =
        rows.filter(|row| !row.is_empty()).map(|row| cells(row, delimiter)).collect();
    let width = rows.first().map_or(0, Vec::len);
    if width < 2 || rows.iter().any(|row| row.len() != width || row[0].starts_with('{')) {
        return false;
    }
    let is_header = title.is_some_and(|title| {
        let names = names(title, delimiter);
        let is_named = names.iter().any(|name| name == "deal" || name == "suits");
        let is_prose = is_comment(title) && title.contains(", ");
        let is_plain = !is_prose && (rows.len() > 1 || delimiter != b' ' && !is_comment(title));
        // A printed frame has no name for its index.
        names.len() == width && (is_named || is_plain)
            || names == ["deal"] && width == 2 && rows.len() > 1
    });
    // pandas heads an unnamed column with `0`, and leaves the cell above its index empty.
    let has_index = rows[0][0].is_empty() && rows.get(1).is_some_and(|row| !row[0].is_empty());
    rows.retain(|row| !row[0].is_empty());
    let column =
        |at: usize| rows.iter().map(move |row| without_fraction(&row[at]).unwrap_or_default());
    let counts_from =
        |first: usize| column(0).zip(first..).all(|(cell, number)| cell == number.to_string());
    let has_results = |at| {
        let values: HashSet<_> = column(at).collect();
        values.len() == 1
            || values.len() < rows.len() && values.iter().all(|cell| cell.len() == 1)
            || values.iter().all(|cell| cell == "0" || cell == "1")
    };
    let has_modes = width == 2 && column(1).all(|cell| cell.parse::<Suits>().is_ok());
    is_header
        || has_index
        || rows.len() > 1
            && (counts_from(0) || counts_from(1) || has_modes || (0..width).any(has_results))
}

/// A blank line counts too.
fn is_comment(line: &str) -> bool {
    uncommented(line).is_empty()
}

/// Whether a line holds deals, or starts a JSON object.
fn is_data(line: &str) -> bool {
    let (text, mut count) = (uncommented(line), 0);
    text.trim_start_matches(['[', ' ']).starts_with(['{'])
        || each_word(text, |word| word.parse().map(|_: Range| count += 1)).is_ok() && count > 0
}

fn reader(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    builder
}

fn cells(line: &str, delimiter: u8) -> Vec<String> {
    let row = reader(delimiter).from_reader(line.as_bytes()).records().flatten().next();
    tidied(&row.unwrap_or_default(), delimiter)
}

/// Spreadsheets pad rows with empty cells, and people line columns up with spaces.
fn tidied(row: &StringRecord, delimiter: u8) -> Vec<String> {
    let cells = row.iter().map(|cell| cell.trim_matches(is_debris).to_owned());
    let mut cells: Vec<_> = cells.filter(|cell| delimiter != b' ' || !cell.is_empty()).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

/// NumPy writes its header as a comment.
fn names(line: &str, delimiter: u8) -> Vec<String> {
    cells(line.trim_start_matches('#'), delimiter).iter().map(|cell| name(cell)).collect()
}

fn name(cell: &str) -> String {
    let words = Some(uncommented(cell)).filter(|words| !words.is_empty()).unwrap_or(cell);
    words.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}
