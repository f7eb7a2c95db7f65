//! A position as it is stored, and the checks that it must pass to become a game.

use serde::{Deserialize, Serialize};

use super::card::{Card, Suit};
use super::deck::Deck;
use super::mode::{Dealing, Suits};
use super::{COLUMNS, DEALS, MAX_FACE_DOWN, RANKS};
use crate::{DealId, Game};

/// Every card's place, unchecked. [`Game::from_position`] checks it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The deal that starts like this, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deal: Option<DealId>,
    /// How many suits the deck has.
    pub suits: Suits,
    /// The ten columns, each from the first card laid to the last.
    pub columns: Vec<Vec<Card>>,
    /// How many of each column's cards are face down.
    pub face_down: Vec<usize>,
    /// The stock, in dealing order.
    pub stock: Vec<Card>,
}

/// Why play could not have reached a position. Columns are numbered from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PositionError {
    /// A list has more or fewer entries than there are columns.
    #[error("`{field}` must have 10 entries, not {found}")]
    NotTenColumns {
        /// The list.
        field: &'static str,
        /// Its length.
        found: usize,
    },
    /// The stock is not whole deals.
    #[error("the stock must hold 0 to 5 deals of 10 cards, not {0} cards")]
    StockSize(usize),
    /// The cards are of more suits than the mode has.
    #[error("the cards have more suits than the {0} that `suits` gives")]
    TooManySuits(Suits),
    /// A card is there too often.
    #[error("there are {found} of {card}, but the deck has only {most}")]
    TooManyCopies {
        /// The card.
        card: Card,
        /// How often it is there.
        found: usize,
        /// How often a deck has it.
        most: usize,
    },
    /// Two cards of one suit are not there equally often.
    #[error(
        "the cards are not a full deck less whole runs: {fewest} of {scarce}, but {most} of {common}"
    )]
    BrokenDeck {
        /// The suit's rarest card.
        scarce: Card,
        /// How often it is there.
        fewest: usize,
        /// Its commonest card.
        common: Card,
        /// How often that is there.
        most: usize,
    },
    /// A column has more face-down cards than a deal gives it.
    #[error("column {column} has {found} face-down cards, but at most 5 are dealt")]
    TooManyFaceDown {
        /// The column.
        column: usize,
        /// How many it has.
        found: usize,
    },
    /// A column's last card is face down.
    #[error("column {0} must end in a face-up card")]
    EndsFaceDown(usize),
    /// A column holds a whole run.
    #[error("column {0} holds a complete run, which would have left")]
    CompleteRun(usize),
    /// A column is more out of order than dealing could have made it.
    #[error(
        "column {column} breaks descending order {breaks} time(s), but only {deals} deal(s) have been made"
    )]
    TooManyBreaks {
        /// The column.
        column: usize,
        /// How often its order breaks.
        breaks: usize,
        /// How many deals have been made.
        deals: usize,
    },
}

impl Position {
    /// The start of a numbered deal, with its id.
    pub fn dealt(deal: DealId, suits: Suits) -> Self {
        Self { deal: Some(deal), ..Game::new(deal, suits, Dealing::Strict).position() }
    }

    pub(crate) fn holds(&self, suit: Suit) -> bool {
        self.cards().any(|card| card.suit() == suit)
    }

    /// Returns how many runs of each of the deck's suits have left.
    pub(crate) fn check(&self, deck: Deck) -> Result<[u8; 4], PositionError> {
        for (field, found) in [("columns", self.columns.len()), ("face_down", self.face_down.len())]
        {
            if found != COLUMNS {
                return Err(PositionError::NotTenColumns { field, found });
            }
        }
        if !self.stock.len().is_multiple_of(COLUMNS) || self.stock.len() > DEALS * COLUMNS {
            return Err(PositionError::StockSize(self.stock.len()));
        }
        if self.cards().any(|card| !deck.in_play().contains(&card.suit())) {
            return Err(PositionError::TooManySuits(self.suits));
        }
        let mut runs = [0; 4];
        for (gone, &suit) in runs.iter_mut().zip(deck.in_play()) {
            *gone = deck.copies() - self.sets_of(suit, deck.copies().into())? as u8;
        }
        (0..COLUMNS).try_for_each(|index| self.check_column(index))?;
        Ok(runs)
    }

    fn cards(&self) -> impl Iterator<Item = Card> {
        self.columns.iter().flatten().chain(&self.stock).copied()
    }

    /// How many whole sets the suit's cards make.
    fn sets_of(&self, suit: Suit, most: usize) -> Result<usize, PositionError> {
        let copies = |card| self.cards().filter(|&other| other == card).count();
        let mut counts: Vec<_> = Card::set(suit).map(|card| (copies(card), card)).collect();
        counts.sort_unstable();
        match (counts[0], counts[RANKS - 1]) {
            (_, (found, card)) if found > most => {
                Err(PositionError::TooManyCopies { card, found, most })
            }
            ((fewest, scarce), (most, common)) if fewest < most => {
                Err(PositionError::BrokenDeck { scarce, fewest, common, most })
            }
            ((sets, _), _) => Ok(sets),
        }
    }

    fn check_column(&self, index: usize) -> Result<(), PositionError> {
        let (cards, face_down, column) = (&self.columns[index], self.face_down[index], index + 1);
        if face_down > MAX_FACE_DOWN {
            return Err(PositionError::TooManyFaceDown { column, found: face_down });
        }
        if face_down > 0 && face_down >= cards.len() {
            return Err(PositionError::EndsFaceDown(column));
        }
        let face_up = &cards[face_down..];
        if face_up.chunk_by(|&under, card| card.joins(under)).any(|block| block.len() == RANKS) {
            return Err(PositionError::CompleteRun(column));
        }
        let breaks = face_up.windows(2).filter(|pair| !pair[1].goes_on(pair[0])).count();
        let deals = DEALS - self.stock.len() / COLUMNS;
        if breaks > deals {
            return Err(PositionError::TooManyBreaks { column, breaks, deals });
        }
        Ok(())
    }
}
