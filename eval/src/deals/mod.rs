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
use named::Named;
use range::{Range, Repeats};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use spider_gym_env::{Dealing, Suits};
use spool::Spool;

use crate::input::InputError;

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
    repeats: BTreeMap<Option<Suits>, Repeats>,
    position_modes: BTreeSet<Suits>,
    /// Says where its file had a record that was cut off.
    cut_off: Option<String>,
}

impl DealSet {
    /// Reads what `--deals` takes: ids and ranges, or else the name of a file.
    pub fn from_argument(text: &str) -> Result<Self, InputError> {
        let path = Path::new(text);
        text.parse().or_else(|error| {
            let is_file_name = path.exists()
                || text == "-"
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

    /// Reads a file of ids, ranges and positions, a table with a `deal` column, or records. `-` is
    /// standard input.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        file::read(path)?
            .not_empty()
            .ok_or_else(|| InputError::in_file(path, None, "it holds no deals"))
    }

    /// Reads a list of ids, ranges and positions.
    #[doc(hidden)]
    pub fn from_json(list: impl IntoIterator<Item = Value>) -> Result<Self, InputError> {
        let mut set = Self::default();
        for entry in list {
            let added = match entry {
                Value::Object(_) => set.add_position(entry),
                Value::String(text) => set.add_list(&text),
                Value::Array(_) => Err(format!("expected a deal, not the list {entry}")),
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
        let id = self.repeats.values().find_map(|repeats| repeats.first)?;
        Some(format!("deal {id} is listed twice, and is played once"))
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
        let firsts = suits.iter().enumerate().filter(|(at, mode)| !suits[..*at].contains(mode));
        Ok(firsts.map(|(_, &mode)| mode).collect())
    }

    /// Says so if playing only these modes leaves out some of what its file held.
    pub fn left_out(&self, suits: &[Suits]) -> impl Iterator<Item = String> {
        let others = self.modes_of_positions().filter(|mode| !suits.contains(mode));
        let warning = |mode| {
            format!(
                "the choice of suits leaves out {} {mode}-suit deal(s)",
                self.counts[&Some(mode)]
            )
        };
        self.cut_off.clone().into_iter().chain(others.map(warning))
    }

    fn not_empty(self) -> Option<Self> {
        (!self.counts.is_empty() || !self.named.is_empty()).then_some(self)
    }

    fn add_list(&mut self, text: &str) -> Result<(), String> {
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
        self.repeats.entry(mode).or_default().add(range);
        if let Some(Item::Range(last, its_mode)) = self.items.last_page.last_mut()
            && *its_mode == mode
            && last.absorb(range)
        {
            return;
        }
        self.items.push(Item::Range(range, mode));
    }

    fn add_position(&mut self, json: Value) -> Result<(), String> {
        let deal = Deal::try_from(json).map_err(|cause| cause.to_string())?;
        let game = deal.game(Suits::One, Dealing::Strict).map_err(|cause| cause.to_string())?;
        let suits = game.view().suits();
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
