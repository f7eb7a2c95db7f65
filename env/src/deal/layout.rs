//! Layouts: how much of a numbered deal is played, and how it lies on the table.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::rules::deck::Deck;
use crate::rules::{CARDS, COLUMNS, DEALS, MAX_FACE_DOWN, RANKS, RUNS};
use crate::{Card, Suits, View};

/// Each column gets one to six cards.
const ON_TABLE: RangeInclusive<i64> = COLUMNS as i64..=(COLUMNS * (MAX_FACE_DOWN + 1)) as i64;

/// The runs in the deck, the deals in the stock, and whether the table is dealt face up. It is
/// written `runs=6,stock=2,open`. Runs that the deck lacks count as having left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Layout {
    runs: u8,
    stock: u8,
    open: bool,
}

#[derive(Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields, expecting = "a table of `runs`, `stock` and `open`")]
struct Unchecked {
    #[default(RUNS as i64)]
    runs: i64,
    #[default(DEALS as i64)]
    stock: i64,
    open: bool,
}

/// Why there is no such layout, in words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LayoutError(String);

impl Layout {
    /// The usual game: eight runs, five deals, and only the last card of each column face up.
    pub const STANDARD: Self = Self { runs: RUNS as u8, stock: DEALS as u8, open: false };

    /// The cards that are not in the stock must give each column one to six.
    pub fn new(runs: u8, stock: u8, open: bool) -> Result<Self, LayoutError> {
        Unchecked { runs: runs.into(), stock: stock.into(), open }.try_into()
    }

    /// The layout that is dealt like this view, if one is.
    pub fn of(view: &View) -> Option<Self> {
        let tableau = view.tableau();
        let open = tableau.face_down_count() == 0;
        let layout = Self::new((RUNS - view.runs()) as u8, view.deals_left, open).ok()?;
        let mut heights: [u8; COLUMNS] =
            std::array::from_fn(|at| tableau.face_down[at] + tableau.face_up[at]);
        if layout.is_whole() {
            // PySolFC's longer columns are not the first.
            heights.sort_unstable_by(|a, b| b.cmp(a));
        }
        let mut gone = view.runs;
        gone[..view.suits().count()].sort_unstable();
        let is_dealt = heights == layout.heights()
            && gone == layout.runs_gone(view.suits())
            && (open || tableau.face_up[..COLUMNS] == [1; COLUMNS]);
        is_dealt.then_some(layout)
    }

    /// The sets of Ace to King in the deck. The suits get one each in turn.
    pub fn runs(self) -> usize {
        self.runs.into()
    }

    /// The deals in the stock.
    pub fn stock(self) -> usize {
        self.stock.into()
    }

    /// Whether the whole table is dealt face up. The stock stays hidden.
    pub fn is_open(self) -> bool {
        self.open
    }

    /// Whether it is [`STANDARD`](Self::STANDARD).
    pub fn is_standard(&self) -> bool {
        *self == Self::STANDARD
    }

    /// Whether it has the whole deck, and so the usual table and stock.
    pub(crate) fn is_whole(self) -> bool {
        self.runs() == RUNS
    }

    pub(crate) fn heights(self) -> [u8; COLUMNS] {
        let cards = RANKS * self.runs() - COLUMNS * self.stock();
        std::array::from_fn(|column| (cards - column).div_ceil(COLUMNS) as u8)
    }

    /// The runs that the deck lacks, by the suit's number.
    pub(crate) fn runs_gone(self, suits: Suits) -> [u8; 4] {
        let mut gone = [0; 4];
        (self.runs()..RUNS).for_each(|set| gone[set % suits.count()] += 1);
        gone
    }

    /// Blanks out the runs that the deck lacks. Done before a shuffle, it leaves the rest in an order
    /// that is as random as the whole.
    pub(super) fn thin(self, cards: &mut [Card; CARDS], suits: Suits) {
        if self.is_whole() {
            return;
        }
        let deck = Deck::with(suits, |suit| cards.iter().any(|card| card.suit() == suit));
        let (gone, mut blanked) = (self.runs_gone(suits), [0; 64]);
        for card in cards {
            if blanked[card.index()] < gone[usize::from(deck.number(card.suit()))] {
                blanked[card.index()] += 1;
                *card = Card::BLANK;
            }
        }
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self::STANDARD
    }
}

impl TryFrom<Unchecked> for Layout {
    type Error = LayoutError;

    fn try_from(Unchecked { runs, stock, open }: Unchecked) -> Result<Self, LayoutError> {
        let (stocks, on_table) =
            (0..=DEALS as i64, |stock| RANKS as i64 * runs - COLUMNS as i64 * stock);
        let fault = if !(1..=RUNS as i64).contains(&runs) {
            format!("a layout's `runs` must be from 1 to {RUNS}, not {runs}")
        } else if !stocks.contains(&stock) {
            format!("a layout's `stock` must be from 0 to {DEALS}, not {stock}")
        } else if ON_TABLE.contains(&on_table(stock)) {
            return Ok(Self { runs: runs as u8, stock: stock as u8, open });
        } else {
            let fits = stocks.filter(|&stock| ON_TABLE.contains(&on_table(stock)));
            format!(
                "runs={runs} with stock={stock} doesn't leave one to six cards for each column: \
                 with runs={runs}, `stock` can be {}",
                fits.map(|stock| stock.to_string()).collect::<Vec<_>>().join(", ")
            )
        };
        Err(LayoutError(fault))
    }
}

impl FromStr for Layout {
    type Err = LayoutError;

    fn from_str(text: &str) -> Result<Self, LayoutError> {
        let (mut layout, mut named) = (Unchecked::default(), Vec::new());
        for part in text.to_ascii_lowercase().split(',') {
            let refusal = |advice| LayoutError(format!("{:?} {advice}", part.trim()));
            let unreadable = || refusal("is no part of a layout such as runs=6,stock=2,open");
            let (key, value) = part.split_once('=').unwrap_or((part, "true"));
            let (key, value) = (key.trim().to_owned(), value.trim());
            match &key[..] {
                _ if named.contains(&key) => return Err(refusal("sets what is set already")),
                "runs" => layout.runs = value.parse().map_err(|_| unreadable())?,
                "stock" => layout.stock = value.parse().map_err(|_| unreadable())?,
                "open" => layout.open = value.parse().map_err(|_| unreadable())?,
                _ => return Err(unreadable()),
            }
            named.push(key);
        }
        layout.try_into()
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "runs={},stock={}{}", self.runs, self.stock, if self.open { ",open" } else { "" })
    }
}
