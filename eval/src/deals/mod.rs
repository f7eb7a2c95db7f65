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
use spider_gym_env::{DealId, DealPool, Dealing, Layout, Start, Suits};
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
    /// The mode and the layout of each position.
    position_modes: BTreeSet<(Suits, Layout)>,
    /// The modes in which it has ids or named sets, where `None` stands for all.
    numbered_modes: BTreeSet<Option<Suits>>,
    /// How those are laid out.
    layout: Layout,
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

    /// The same set, with its numbered and fresh deals in a layout. Its positions stay as they are.
    #[must_use]
    pub fn with_layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// The layouts of its deals in one mode.
    pub fn layouts(&self, suits: Suits) -> BTreeSet<Layout> {
        let has_ids = [None, Some(suits)].iter().any(|mode| self.numbered_modes.contains(mode));
        let positions = self.position_modes.iter().filter(|(mode, _)| *mode == suits);
        positions.map(|&(_, layout)| layout).chain(has_ids.then_some(self.layout)).collect()
    }

    /// The deals to play in one mode: those of that mode, and the ids that have none.
    pub fn deals(&self, suits: Suits) -> impl Iterator<Item = Deal> + Send + use<> {
        let layout = self.layout;
        self.listed(suits, move |id| Deal::laid_out(id, suits, layout))
    }

    /// Its deals of one mode as a pool, in their order, for an environment that has its layout.
    pub fn pool(&self, suits: Suits, dealing: Dealing) -> Result<DealPool, InputError> {
        if self.count(suits) > DealPool::MAX_DEALS.into() {
            return Err(InputError::new(spider_gym_env::PoolError::Size));
        }
        let start = |deal: Deal| match deal.id() {
            Some(id) => Ok(Start::Deal(id)),
            None => deal.game(suits, dealing).map(|game| Start::Game(game.into())),
        };
        let pool =
            self.listed(suits, Deal::Id).map(start).process_results(|starts| DealPool::new(starts));
        pool.map_err(InputError::new)?.map_err(InputError::new)
    }

    /// The deals of one mode, where `lay_out` is given each id.
    fn listed<F: Fn(DealId) -> Deal + Copy + Send + 'static>(
        &self,
        suits: Suits,
        lay_out: F,
    ) -> impl Iterator<Item = Deal> + Send + use<F> {
        let layout = self.layout;
        self.items.iter().flat_map(move |item| -> Box<dyn Iterator<Item = Deal> + Send> {
            match item {
                Item::Range(range, mode) if mode.is_none_or(|mode| mode == suits) => {
                    Box::new(range.ids().map(lay_out))
                }
                Item::Fixed(mode, deal) if mode == suits => Box::new(iter::once(match deal.id() {
                    // It was given as a position, so no layout changes it.
                    Some(_) if !layout.is_standard() => Deal::Position(deal.position(suits).into()),
                    _ => deal,
                })),
                Item::Named(named) => Box::new(
                    named.deals(suits, layout).map(move |deal| deal.id().map_or(deal, lay_out)),
                ),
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
        if let Some((mode, _)) = self.position_modes.iter().find(|(mode, _)| !suits.contains(mode))
        {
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
                    self.numbered_modes.insert(None);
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
        self.numbered_modes.insert(mode);
        if let Some(Item::Range(last, its_mode)) = self.items.last_page.last_mut()
            && *its_mode == mode
            && last.absorb(range)
        {
            return;
        }
        self.items.push(Item::Range(range, mode));
    }

    fn add_position(&mut self, deal: Deal) -> Result<(), Cause> {
        let view = *deal.game(Suits::One, Dealing::Strict)?.view();
        let (suits, deal) = (view.suits(), deal.simplified());
        *self.counts.entry(Some(suits)).or_default() += 1;
        self.position_modes.insert((suits, Layout::of(&view).unwrap_or_default()));
        self.items.push(Item::Fixed(suits, deal));
        Ok(())
    }
}

impl FromStr for DealSet {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::from_json([text.into()])
    }
}
