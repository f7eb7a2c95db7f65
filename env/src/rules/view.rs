//! What an honest player knows, and which moves that makes legal.

use serde::{Deserialize, Serialize};

use super::deck::Deck;
use super::described::Described;
use super::moves::parse_shift;
use super::{COLUMNS, RUNS, mix};
use crate::{Card, Dealing, IllegalMove, Move, Suit, Suits, Tableau};

/// Whether a game goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// Some move is legal.
    Playing,
    /// All eight runs have left.
    Won,
    /// No move is legal.
    Lost(Loss),
}

/// Why a game is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// The stock is gone, and no card can move.
    NoMoves,
    /// Fewer than ten cards are on the table, so strict dealing can never deal the stock.
    TooFewCards,
}

/// All that an honest player knows of a game. No hidden card is stored in it.
///
/// A view that cards have been [carried](Self::carry) on may be an *afterstate*: it can have a
/// column that ends in a face-down card, which is about to turn.
///
/// Serde writes `suits`, `dealing`, `face_up`, `face_down`, `deals_left`, `runs`, `run_suits`, `moves`
/// and `legal`. To be read again it needs only `suits`, `face_up` and `face_down`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Described", into = "Described")]
pub struct View {
    pub(crate) tableau: Tableau,
    /// How many of each card are face down or in the stock, by [`Card::index`].
    pub(crate) unseen: [u8; 64],
    /// The runs that have left, by the suit's number in `deck`.
    pub(crate) runs: [u8; 4],
    pub(crate) deck: Deck,
    pub(crate) dealing: Dealing,
    pub(crate) deals_left: u8,
    pub(crate) moves: u32,
}

impl View {
    /// The ten columns.
    #[inline(always)]
    pub fn tableau(&self) -> &Tableau {
        &self.tableau
    }

    /// How many suits the deck has.
    #[inline(always)]
    pub fn suits(&self) -> Suits {
        self.deck.suits
    }

    /// Those suits, in the order in which observations number them.
    pub fn suits_in_play(&self) -> &[Suit] {
        self.deck.in_play()
    }

    /// Whether the stock may be dealt while a column is empty.
    #[inline(always)]
    pub fn dealing(&self) -> Dealing {
        self.dealing
    }

    /// How many more times the stock can be dealt.
    #[inline(always)]
    pub fn deals_left(&self) -> usize {
        self.deals_left.into()
    }

    /// How many moves have been played, deals included.
    #[inline(always)]
    pub fn moves(&self) -> u32 {
        self.moves
    }

    /// How many runs have left the table.
    #[inline(always)]
    pub fn runs(&self) -> usize {
        // Multiplying adds the four bytes up in the highest.
        (u32::from_le_bytes(self.runs).wrapping_mul(0x0101_0101) >> 24) as usize
    }

    /// How many runs of one suit have left the table.
    pub fn runs_of(&self, suit: Suit) -> usize {
        self.runs[usize::from(self.deck.number(suit))].into()
    }

    /// The same for each suit, numbered as observations number them.
    pub fn runs_by_suit(&self) -> [u8; 4] {
        self.runs
    }

    /// The score: 500, less 1 a move and 2 for each of `undos`, plus 100 a run; never below 0.
    #[inline(always)]
    pub fn score(&self, undos: u32) -> u32 {
        let cost = self.moves.saturating_add(undos.saturating_mul(2));
        (500 + 100 * self.runs() as u32).saturating_sub(cost)
    }

    /// How many copies of a card are face down or in the stock.
    #[inline(always)]
    pub fn unseen(&self, card: Card) -> usize {
        self.unseen[card.index()].into()
    }

    /// How many cards are face down or in the stock.
    #[inline(always)]
    pub fn unseen_count(&self) -> usize {
        self.tableau.face_down_count() + COLUMNS * self.deals_left()
    }

    /// Each card that the next one turned or dealt could be, with its chance.
    pub fn odds(&self) -> impl Iterator<Item = (Card, f64)> {
        let total = self.unseen_count() as f64;
        let possible = self.deck.cards().filter(|&card| self.unseen(card) > 0);
        possible.map(move |card| (card, self.unseen(card) as f64 / total))
    }

    /// A hash of everything here but the move count, the same on every platform and in every release.
    pub fn fingerprint(&self) -> u64 {
        let rules = [self.suits().into(), self.dealing as u8, self.deals_left, 0];
        let start = mix(u32::from_le_bytes(rules).into(), u32::from_le_bytes(self.runs).into());
        self.tableau.columns().fold(start, |hash, column| mix(hash, column.fingerprint()))
    }

    /// Whether the game is won, lost or goes on.
    pub fn status(&self) -> Status {
        self.status_given(|| self.can_deal() || self.tableau.shifts().next().is_some())
    }

    /// Every move that the rules allow, pointless ones too. A finished game has none.
    pub fn legal_moves(&self) -> impl Iterator<Item = Move> {
        let moves = self.tableau.shifts().chain([Move::Deal]);
        moves.filter(|&candidate| self.check(candidate).is_ok())
    }

    /// Checks a move against the rules.
    #[inline(always)]
    pub fn check(&self, candidate: Move) -> Result<(), IllegalMove> {
        let verdict = match candidate {
            _ if self.has_too_few_cards() => Err(IllegalMove::GameOver),
            Move::Shift { from, to, count } => {
                self.tableau.check(from.into(), to.into(), count.into())
            }
            Move::Deal if self.can_deal() => Ok(()),
            Move::Deal => Err(match self.tableau.empty_columns().next() {
                Some(index) if self.deals_left > 0 => IllegalMove::EmptyColumn(index + 1),
                _ => IllegalMove::NoStock,
            }),
        };
        verdict.map_err(|rule| match self.status() {
            Status::Playing => rule,
            _ => IllegalMove::GameOver,
        })
    }

    /// Reads and checks a move: `deal`, `4>8:3`, or `4>8`, which takes the cards that fit, or the
    /// whole block to an empty column.
    pub fn parse_move(&self, text: &str) -> Result<Move, IllegalMove> {
        let parsed = if text.trim().eq_ignore_ascii_case("deal") {
            Move::Deal
        } else {
            let (from, to, count) = parse_shift(text)?;
            let block = self.tableau.column(from).block().len();
            let implied = if self.tableau.column(to).is_empty() {
                block
            } else {
                self.tableau.rank_gap(from, to).min(block).max(1)
            };
            Move::shift(from, to, count.unwrap_or(implied))
        };
        self.check(parsed).map(|()| parsed)
    }

    /// As [`Tableau::carry`], and counts the run that leaves. No card turns, and no move is counted.
    #[inline(always)]
    pub fn carry(&mut self, from: usize, to: usize, count: usize) -> Option<Suit> {
        let run = self.tableau.carry(from, to, count)?;
        self.runs[usize::from(self.deck.number(run))] += 1;
        Some(run)
    }

    /// The caller has checked that a full deck, less `runs`, holds the face-up cards.
    pub(crate) fn new(
        tableau: Tableau,
        deck: Deck,
        dealing: Dealing,
        runs: [u8; 4],
        deals_left: u8,
    ) -> Self {
        let mut unseen = [0; 64];
        for (&suit, gone) in deck.in_play().iter().zip(runs) {
            Card::set(suit).for_each(|card| unseen[card.index()] = deck.copies() - gone);
        }
        for card in &tableau.packed()[..tableau.face_up_count()] {
            unseen[card.index()] -= 1;
        }
        Self { tableau, unseen, runs, deck, dealing, deals_left, moves: 0 }
    }

    /// The status, for a caller that may already know whether any move is open to it.
    #[inline(always)]
    pub(crate) fn status_given(&self, can_move: impl FnOnce() -> bool) -> Status {
        if self.runs() == RUNS {
            Status::Won
        } else if self.has_too_few_cards() {
            Status::Lost(Loss::TooFewCards)
        } else if can_move() {
            Status::Playing
        } else {
            Status::Lost(Loss::NoMoves)
        }
    }

    #[inline(always)]
    pub(crate) fn can_deal(&self) -> bool {
        let all_filled = self.tableau.empty_columns().len() == 0;
        (self.deals_left > 0) & (all_filled | (self.dealing == Dealing::Relaxed))
    }

    #[inline(always)]
    fn has_too_few_cards(&self) -> bool {
        // The first test is implied by the second, but quicker.
        self.runs != [0; 4]
            && self.tableau.card_count() < COLUMNS
            && self.deals_left > 0
            && self.dealing == Dealing::Strict
    }
}
