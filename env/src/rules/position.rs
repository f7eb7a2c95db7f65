//! A position as it is stored, and the checks that it must pass to become a game. A view that is
//! read passes the same.

use serde::{Deserialize, Serialize};

use super::deck::Deck;
use super::{COLUMNS, DEALS, MAX_FACE_DOWN, RANKS};
use crate::{Card, DealId, Dealing, Game, Layout, Suit, Suits};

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

/// Why a position is not valid, in words. Columns are numbered from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PositionError(pub(super) String);

impl Position {
    /// The start of a numbered deal, with its id.
    pub fn dealt(deal: DealId, suits: Suits) -> Self {
        Self::laid_out(deal, suits, Layout::STANDARD)
    }

    /// The same in any layout.
    pub fn laid_out(deal: DealId, suits: Suits, layout: Layout) -> Self {
        Self { deal: Some(deal), ..Game::laid_out(deal, suits, Dealing::Strict, layout).position() }
    }

    pub(super) fn cards(&self) -> impl Iterator<Item = Card> {
        self.columns.iter().flatten().chain(&self.stock).copied()
    }

    /// Returns how many runs of each of the deck's suits have left.
    pub(super) fn check(&self, deck: Deck) -> Result<[u8; 4], String> {
        check_shape("columns", &self.columns, &self.face_down)?;
        let stock = self.stock.len();
        if !stock.is_multiple_of(COLUMNS) || stock > DEALS * COLUMNS {
            return Err(format!("the stock must hold 0 to 5 deals of 10 cards, not {stock} cards"));
        }
        check_suits(deck, self.cards().map(Card::suit))?;
        let mut runs = [0; 4];
        for (gone, &suit) in runs.iter_mut().zip(deck.in_play()) {
            *gone = deck.copies() - self.sets_of(suit, deck.copies().into())? as u8;
        }
        for (column, (cards, &down)) in (1..).zip(self.columns.iter().zip(&self.face_down)) {
            check_column(column, down, cards.get(down..).unwrap_or_default())?;
        }
        Ok(runs)
    }

    /// How many whole sets the suit's cards make.
    fn sets_of(&self, suit: Suit, in_deck: usize) -> Result<usize, String> {
        let copies = |card| self.cards().filter(|&other| other == card).count();
        let mut counts: Vec<_> = Card::set(suit).map(|card| (copies(card), card)).collect();
        counts.sort_unstable();
        let ((fewest, scarce), (most, common)) = (counts[0], counts[RANKS - 1]);
        if most > in_deck {
            Err(format!("there are {most} of {common}, but the deck has only {in_deck}"))
        } else if fewest < most {
            let found = format!("{fewest} of {scarce}, but {most} of {common}");
            Err(format!("the cards are not a full deck less whole runs: {found}"))
        } else {
            Ok(most)
        }
    }
}

/// `name` is that of the field that holds the columns.
pub fn check_shape(name: &str, columns: &[Vec<Card>], face_down: &[usize]) -> Result<(), String> {
    for (field, found) in [(name, columns.len()), ("face_down", face_down.len())] {
        if found != COLUMNS {
            return Err(format!("`{field}` must have 10 entries, not {found}"));
        }
    }
    match (1..).zip(face_down).find(|(_, count)| **count > MAX_FACE_DOWN) {
        Some((column, found)) => {
            Err(format!("column {column} has {found} face-down cards, but at most 5 are dealt"))
        }
        None => Ok(()),
    }
}

pub fn check_suits(deck: Deck, mut suits: impl Iterator<Item = Suit>) -> Result<(), String> {
    match suits.all(|suit| deck.in_play().contains(&suit)) {
        true => Ok(()),
        false => {
            Err(format!("the cards have more suits than the {} that `suits` gives", deck.suits))
        }
    }
}

pub fn check_column(column: u8, down: usize, up: &[Card]) -> Result<(), String> {
    let fault = if down > 0 && up.is_empty() {
        "must end in a face-up card"
    } else if up.chunk_by(|&under, card| card.joins(under)).any(|block| block.len() == RANKS) {
        "holds a complete run, which would have left"
    } else {
        return Ok(());
    };
    Err(format!("column {column} {fault}"))
}
