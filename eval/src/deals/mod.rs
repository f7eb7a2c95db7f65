//! Sets of deals: ids, ranges and positions.

mod deal;
mod range;
mod spool;

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

pub use deal::Deal;
use range::{Range, Repeats};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use spider_gym_env::{Dealing, Suits};
use spool::Spool;

use crate::input::{Entries, Entry, InputError};

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Item {
    Range(Range),
    /// A checked position, played only in its own mode.
    Fixed(Suits, Deal),
}

/// Deals in the order given. It is read from text such as `7,9,20-30,pysol:1-200`, or from a file.
#[derive(Clone, Debug, Default)]
pub struct DealSet {
    items: Spool<Item>,
    ids: u128,
    positions: BTreeMap<Suits, u128>,
    repeats: Repeats,
}

impl DealSet {
    /// Reads what `--deals` takes: ids and ranges, or else the name of a file.
    pub fn from_argument(text: &str) -> Result<Self, InputError> {
        let path = Path::new(text);
        text.parse().or_else(|error| {
            let is_file_name = path.exists()
                || text.contains(['/', '\\'])
                || path
                    .extension()
                    .is_some_and(|e| e.to_string_lossy().starts_with(char::is_alphabetic));
            match is_file_name {
                true => Self::read(path),
                false => Err(InputError::new(format!("{error}. Nor is there a file of that name"))),
            }
        })
    }

    /// Reads a file of ids, ranges and positions.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let (mut set, mut entries) = (Self::default(), Entries::open(path)?);
        let (mut is_first, mut is_table) = (true, false);
        while let Some(entry) = entries.next()? {
            let added = match entry {
                Entry::Text(text) if is_first && is_header(&text) => {
                    is_table = text.contains(',');
                    Ok(())
                }
                Entry::Text(text) if is_table && text.trim_end_matches(',').contains(',') => {
                    Err("the file has several columns: keep only the one with the deals".to_owned())
                }
                Entry::Text(text) if is_first && text.starts_with(char::is_alphabetic) => {
                    set.add_ranges(&text).map_err(|cause| cause + ". A header may hold no digit")
                }
                Entry::Text(text) if might_be_one_number(&text) => Err(format!(
                    "{text:?} may be one deal or several: drop its commas, or put a space after each"
                )),
                Entry::Text(text) => set.add_ranges(&text),
                Entry::Object(position) => set.add_position(position),
                Entry::CutOff => Err("the file ends inside this position".to_owned()),
            };
            added.map_err(|cause| entries.error(cause))?;
            is_first = false;
        }
        set.not_empty().ok_or_else(|| InputError::in_file(path, None, "it holds no deals"))
    }

    /// Reads a list of ids, ranges and positions.
    #[doc(hidden)]
    pub fn from_json(list: impl IntoIterator<Item = Value>) -> Result<Self, InputError> {
        let mut set = Self::default();
        for entry in list {
            let added = match entry {
                Value::Object(_) => set.add_position(entry),
                Value::String(text) => set.add_ranges(&text),
                id => set.add_ranges(&id.to_string()),
            };
            added.map_err(InputError::new)?;
        }
        set.not_empty().ok_or_else(|| InputError::new("no deals are given"))
    }

    /// The deals to play in one mode: every id, and the positions of that mode.
    pub fn deals(&self, suits: Suits) -> impl Iterator<Item = Deal> + Send + use<> {
        self.items.iter().flat_map(move |item| {
            let (range, fixed) = match item {
                Item::Range(range) => (Some(range.ids()), None),
                Item::Fixed(mode, deal) => (None, (mode == suits).then_some(deal)),
            };
            range.into_iter().flatten().map(Deal::Id).chain(fixed)
        })
    }

    /// How many [`deals`](Self::deals) there are.
    pub fn count(&self, suits: Suits) -> u128 {
        self.ids + self.positions.get(&suits).unwrap_or(&0)
    }

    /// Says so if an id is listed more than once.
    pub fn warning(&self) -> Option<String> {
        let id = self.repeats.first?;
        Some(format!("deal {id} is listed twice, which makes the intervals too narrow"))
    }

    /// The modes that its positions are in.
    pub fn modes_of_positions(&self) -> impl Iterator<Item = Suits> {
        self.positions.keys().copied()
    }

    /// Each of `suits` once. It fails if they leave out the mode of one of its positions.
    pub fn modes_among(&self, suits: &[Suits]) -> Result<Vec<Suits>, InputError> {
        if let Some(mode) = self.modes_of_positions().find(|mode| !suits.contains(mode)) {
            return Err(InputError::new(format!(
                "it holds a {mode}-suit position, but the choice of suits leaves that mode out"
            )));
        }
        let firsts = suits.iter().enumerate().filter(|(at, mode)| !suits[..*at].contains(mode));
        Ok(firsts.map(|(_, &mode)| mode).collect())
    }

    fn not_empty(self) -> Option<Self> {
        (self.ids > 0 || !self.positions.is_empty()).then_some(self)
    }

    fn add_ranges(&mut self, text: &str) -> Result<(), String> {
        let is_thousands = |part: &str| {
            part.starts_with('0') && part.split('-').next().is_some_and(|digits| digits.len() == 3)
        };
        if text.split(',').skip(1).any(is_thousands) {
            return Err(format!(
                "{text:?}: a comma separates deals, so write thousands without one"
            ));
        }
        let parts = text.split(',').map(|part| part.trim().trim_matches(['"', ']']));
        for part in parts.filter(|part| !part.is_empty()) {
            self.add_range(part.parse()?);
        }
        Ok(())
    }

    fn add_range(&mut self, range: Range) {
        self.ids += range.count();
        self.repeats.add(range);
        if let Some(Item::Range(last)) = self.items.last_page.last_mut()
            && last.absorb(range)
        {
            return;
        }
        self.items.push(Item::Range(range));
    }

    fn add_position(&mut self, json: Value) -> Result<(), String> {
        let deal = Deal::try_from(json).map_err(|cause| cause.to_string())?;
        let game = deal.game(Suits::One, Dealing::Strict).map_err(|cause| cause.to_string())?;
        let suits = game.view().suits();
        *self.positions.entry(suits).or_default() += 1;
        self.items.push(Item::Fixed(suits, deal.simplified()));
        Ok(())
    }
}

/// Spreadsheets write 1500 as `1,500`.
fn might_be_one_number(line: &str) -> bool {
    let digits = |part: &str| part.bytes().all(|b| b.is_ascii_digit()).then_some(part.len());
    let mut groups = line.trim_matches('"').split(',');
    matches!(groups.next().and_then(digits), Some(1..=3))
        && groups.map(|group| digits(group) == Some(3)).reduce(|all, next| all && next)
            == Some(true)
}

/// A column's name has no digit in it, and is no mistyped id.
fn is_header(line: &str) -> bool {
    !line.contains(char::is_numeric) && !line.to_lowercase().contains("pysol:")
}

impl FromStr for DealSet {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::from_json([text.into()])
    }
}
