//! Sets of deals: ids, ranges and positions.

mod deal;
mod file;
mod list;
mod named;
mod range;
mod spool;
mod table;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::iter;
use std::path::Path;
use std::str::FromStr;

pub use deal::Deal;
use itertools::Itertools;
use named::Named;
use range::Range;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use spider_gym_env::{DealId, Dealing, Suits};
use spool::Spool;

use crate::input::{Cause, InputError};

/// In the search for repeats, ranges after so many are checked but not remembered.
const REMEMBERED: usize = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Item {
    /// Played in every mode, unless it has one of its own.
    Range(Range, Option<Suits>),
    /// A checked position, played only in its own mode.
    Fixed(Suits, Deal),
    Named(Named),
}

/// Deals in the order given. It is read from text such as `7,9,20-30,pysol:1-200`, or from a file.
#[derive(Clone, Debug, Default)]
pub struct DealSet {
    items: Spool<Item>,
    /// By the mode that they are played in, where `None` stands for all.
    counts: BTreeMap<Option<Suits>, u128>,
    /// The named sets among the items, which `counts` leaves out.
    named: Vec<Named>,
    position_modes: BTreeSet<Suits>,
    /// Says where its file had a record that was cut off.
    cut_off: Option<String>,
}

impl DealSet {
    /// Reads what `--deals` takes: ids and ranges, or else the name of a file.
    pub fn from_argument(text: &str) -> Result<Self, InputError> {
        let path = Path::new(text);
        text.parse().or_else(|error| {
            let has_extension = path
                .extension()
                .is_some_and(|own| own.to_string_lossy().starts_with(char::is_alphabetic));
            if path.exists() || has_extension || text == "-" || text.contains(['/', '\\']) {
                return Self::read(path);
            }
            Err(InputError::new(format!("{error}. Nor is there a file of that name")))
        })
    }

    /// Reads a file of ids, ranges and positions, a table with a `deal` column, or records. `-` is
    /// standard input.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let set = file::read(path)?.not_empty();
        set.ok_or_else(|| InputError::in_file(path, None, "it holds no deals"))
    }

    /// Reads a list of ids, ranges and positions.
    #[doc(hidden)]
    pub fn from_json(list: impl IntoIterator<Item = Value>) -> Result<Self, InputError> {
        let mut set = Self::default();
        for entry in list {
            let added = match entry {
                Value::Object(_) => set.add_position(entry.try_into()?),
                Value::String(text) => set.add_list(&text),
                Value::Array(_) => Err(format!("expected a deal, not the list {entry}").into()),
                id => set.add_list(&id.to_string()),
            };
            added.map_err(InputError::new)?;
        }
        set.not_empty().ok_or_else(|| InputError::new("no deals are given"))
    }

    /// The deals to play in one mode: those of that mode, and the ids that have none.
    pub fn deals(&self, suits: Suits) -> impl Iterator<Item = Deal> + Send + use<> {
        self.items.iter().flat_map(move |item| -> Box<dyn Iterator<Item = Deal> + Send> {
            match item {
                Item::Range(range, mode) if mode.is_none_or(|mode| mode == suits) => {
                    Box::new(range.ids().map(Deal::Id))
                }
                Item::Fixed(mode, deal) if mode == suits => Box::new(iter::once(deal)),
                Item::Named(named) => named.deals(suits),
                _ => Box::new(iter::empty()),
            }
        })
    }

    /// The same, each once. A second game on a deal would pass for more evidence.
    pub fn distinct_deals(&self, suits: Suits) -> impl Iterator<Item = Deal> + Send + use<> {
        let mut seen = self.items.iter().nth(1).map(|_| HashSet::new());
        self.deals(suits)
            .filter(move |deal| seen.as_mut().is_none_or(|seen| seen.insert(deal.digest())))
    }

    /// How many [`deals`](Self::deals) there are.
    pub fn count(&self, suits: Suits) -> u128 {
        let listed = [None, Some(suits)].into_iter().filter_map(|mode| self.counts.get(&mode));
        listed.copied().chain(self.named.iter().map(|named| named.count(suits) as u128)).sum()
    }

    /// Whether some were shuffled just now, and so can't be had again.
    pub fn has_fresh_deals(&self) -> bool {
        self.named.iter().any(|named| matches!(named, Named::Fresh { .. }))
    }

    /// Whether some were picked by their grade, and so for their hidden cards.
    pub fn has_graded_deals(&self) -> bool {
        self.named.iter().any(|named| matches!(named, Named::Graded(..)))
    }

    /// Says so if an id is listed more than once.
    pub fn warning(&self) -> Option<String> {
        // Each range's last id, by its mode and its first id. None of them overlap.
        let mut seen = BTreeMap::<_, DealId>::new();
        for item in self.items.iter() {
            let Item::Range(Range { first, last }, mode) = item else { continue };
            let nearest = seen.range((mode, DealId::Own(0))..=(mode, last)).next_back();
            if let Some((&(_, start), _)) = nearest.filter(|(_, end)| **end >= first) {
                return Some(format!(
                    "deal {} is listed twice, and is played once",
                    start.max(first)
                ));
            }
            seen.extend((seen.len() < REMEMBERED).then_some(((mode, first), last)));
        }
        None
    }

    /// The modes of its positions, and of the ids that came with one.
    pub fn modes_of_positions(&self) -> impl Iterator<Item = Suits> {
        self.counts.keys().flatten().copied()
    }

    /// Each of `suits` once. It fails if they leave out the mode of one of its positions,
    /// or of all its deals.
    pub fn modes_among(&self, suits: &[Suits]) -> Result<Vec<Suits>, InputError> {
        if let Some(mode) = self.position_modes.iter().find(|mode| !suits.contains(mode)) {
            return Err(InputError::new(format!(
                "it holds a {mode}-suit position, but the choice of suits leaves that mode out"
            )));
        } else if let Some(mode) = self.modes_of_positions().next()
            && suits.iter().all(|&mode| self.count(mode) == 0)
        {
            return Err(InputError::new(format!(
                "it holds {mode}-suit deals, but none in a mode that the choice of suits allows"
            )));
        }
        Ok(suits.iter().copied().unique().collect())
    }

    /// Says so if playing only these modes leaves out some of what its file held.
    pub fn left_out(&self, suits: &[Suits]) -> impl Iterator<Item = String> {
        let others = self.counts.iter().filter_map(|(mode, count)| {
            let mode = mode.filter(|mode| !suits.contains(mode))?;
            Some(format!("the choice of suits leaves out {count} {mode}-suit deal(s)"))
        });
        self.cut_off.clone().into_iter().chain(others)
    }

    fn not_empty(self) -> Option<Self> {
        (!self.counts.is_empty() || !self.named.is_empty()).then_some(self)
    }

    fn add_list(&mut self, text: &str) -> Result<(), Cause> {
        list::each_word(text, |word| {
            match Named::parse(word).transpose()? {
                Some(named) => {
                    self.named.push(named);
                    self.items.push(Item::Named(named));
                }
                None => self.add_range(word.parse()?, None),
            }
            Ok(())
        })
    }

    fn add_range(&mut self, range: Range, mode: Option<Suits>) {
        *self.counts.entry(mode).or_default() += range.count();
        if let Some(Item::Range(last, its_mode)) = self.items.last_page.last_mut()
            && *its_mode == mode
            && last.absorb(range)
        {
            return;
        }
        self.items.push(Item::Range(range, mode));
    }

    fn add_position(&mut self, deal: Deal) -> Result<(), Cause> {
        let suits = deal.game(Suits::One, Dealing::Strict)?.view().suits();
        *self.counts.entry(Some(suits)).or_default() += 1;
        self.position_modes.insert(suits);
        self.items.push(Item::Fixed(suits, deal.simplified()));
        Ok(())
    }
}

impl FromStr for DealSet {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::from_json([text.into()])
    }
}
