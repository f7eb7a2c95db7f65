//! Sets of deals: ids, ranges and positions.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use spider_gym_env::{DealId, Dealing, Game, Position, PositionError, Suits};

use crate::input::{Entries, Entry, InputError, from_json};

/// Where a game starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, try_from = "Value")]
pub enum Deal {
    /// A numbered deal.
    Id(DealId),
    /// Any position.
    Position(Box<Position>),
}

impl TryFrom<Value> for Deal {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Object(_) => from_json(value).map(Self::Position),
            id => from_json(id).map(Self::Id),
        }
    }
}

/// `deal 17`, or `a position`.
impl fmt::Display for Deal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "deal {id}"),
            Self::Position(_) => f.write_str("a position"),
        }
    }
}

impl Deal {
    /// The game that starts here. A position has a mode of its own, and ignores `suits`.
    pub fn game(&self, suits: Suits, dealing: Dealing) -> Result<Game, PositionError> {
        match self {
            Self::Id(id) => Ok(Game::new(*id, suits, dealing)),
            Self::Position(position) => Game::from_position(position, dealing),
        }
    }

    /// Every card's place at the start.
    pub fn position(&self, suits: Suits) -> Position {
        match self {
            Self::Id(id) => Position::dealt(*id, suits),
            Self::Position(position) => (**position).clone(),
        }
    }

    /// A position becomes the id that it names if it is that deal's start, and else loses the id.
    pub(crate) fn simplified(self) -> Self {
        let Self::Position(mut position) = self else { return self };
        match position.deal {
            Some(id) if *position == Position::dealt(id, position.suits) => Self::Id(id),
            _ => {
                position.deal = None;
                Self::Position(position)
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Item {
    Range(Range),
    /// A checked position, played only in its own mode.
    Fixed(Suits, Deal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Range {
    pysol: bool,
    first: u128,
    last: u128,
}

/// Deals in the order given. It is read from text such as `7,9,20-30,pysol:1-200`, or from a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DealSet {
    items: Arc<Vec<Item>>,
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
            if is_file_name { Self::read(path) } else { Err(error) }
        })
    }

    /// Reads a file of ids, ranges and positions.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let (mut set, mut entries, mut is_first) = (Self::default(), Entries::open(path)?, true);
        while let Some(entry) = entries.next()? {
            let added = match entry {
                Entry::Text(header)
                    if is_first && !header.contains(|c: char| c.is_numeric() || c == ':') =>
                {
                    Ok(())
                }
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
        let items = Arc::clone(&self.items);
        (0..items.len()).flat_map(move |at| {
            let (range, fixed) = match &items[at] {
                Item::Range(range) => (Some(range.ids()), None),
                Item::Fixed(mode, deal) => (None, (*mode == suits).then(|| deal.clone())),
            };
            range.into_iter().flatten().map(Deal::Id).chain(fixed)
        })
    }

    /// How many [`deals`](Self::deals) there are.
    pub fn count(&self, suits: Suits) -> u128 {
        let count = |item: &Item| match item {
            Item::Range(range) => range.last - range.first + 1,
            Item::Fixed(mode, _) => u128::from(*mode == suits),
        };
        self.items.iter().map(count).sum()
    }

    pub(crate) fn modes_of_positions(&self) -> impl Iterator<Item = Suits> {
        self.items.iter().filter_map(|item| match item {
            Item::Fixed(suits, _) => Some(*suits),
            Item::Range(_) => None,
        })
    }

    /// Says so if an id is listed more than once.
    pub fn warning(&self) -> Option<String> {
        let ranges = self.items.iter().filter_map(|item| match item {
            Item::Range(range) => Some(*range),
            Item::Fixed(..) => None,
        });
        let mut ranges: Vec<_> = ranges.collect();
        ranges.sort_unstable();
        let overlap =
            |pair: &&[Range]| pair[0].pysol == pair[1].pysol && pair[1].first <= pair[0].last;
        let id = ranges.windows(2).find(overlap)?[1].ids().next()?;
        Some(format!("deal {id} is listed twice, which makes the intervals too narrow"))
    }

    fn not_empty(self) -> Option<Self> {
        (!self.items.is_empty()).then_some(self)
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
        let items = Arc::make_mut(&mut self.items);
        match items.last_mut() {
            // A long list of consecutive ids takes no more memory than its range.
            Some(Item::Range(last))
                if last.pysol == range.pysol && last.last + 1 == range.first =>
            {
                last.last = range.last;
            }
            _ => items.push(Item::Range(range)),
        }
    }

    fn add_position(&mut self, json: Value) -> Result<(), String> {
        let position: Position = from_json(json)?;
        Game::from_position(&position, Dealing::Strict).map_err(|cause| cause.to_string())?;
        let item = Item::Fixed(position.suits, Deal::Position(position.into()).simplified());
        Arc::make_mut(&mut self.items).push(item);
        Ok(())
    }
}

impl FromStr for DealSet {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::from_json([text.into()])
    }
}

impl Range {
    fn ids(self) -> impl Iterator<Item = DealId> {
        let id = move |number| {
            if self.pysol { DealId::PySol(number) } else { DealId::Own(number as u64) }
        };
        (self.first..=self.last).map(id)
    }
}

impl FromStr for Range {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let id = |text: &str| match text.parse::<DealId>().map_err(|cause| cause.to_string())? {
            DealId::Own(number) => Ok((false, number.into())),
            DealId::PySol(number) => Ok((true, number)),
            other => Err(format!("deal {other} can't be part of a set")),
        };
        let ends = text
            .split_once(['-', '–'])
            .filter(|(first, last)| !first.is_empty() && !last.is_empty());
        let (first, last) = ends.unwrap_or((text, text));
        let (pysol, first) = id(first)?;
        let (last_is_pysol, last) =
            if pysol && !last.contains(':') { id(&format!("pysol:{last}"))? } else { id(last)? };
        if pysol != last_is_pysol {
            Err(format!("the range {text:?} mixes two numberings"))
        } else if last < first {
            Err(format!("the range {text:?} runs backwards"))
        } else {
            Ok(Self { pysol, first, last })
        }
    }
}
