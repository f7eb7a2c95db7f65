//! A game with its hidden cards.

use std::array;

use rand::RngCore;
use serde::{Deserialize, Serialize};

use super::advance::Stock;
use super::deck::Deck;
use super::position::{Position, PositionError};
use super::{CARDS, COLUMNS, DEALS, MAX_FACE_DOWN, RANKS};
use crate::deal::{DealId, shuffle};
use crate::{Card, Dealing, IllegalMove, Layout, Move, Suit, Suits, Tableau, View};

/// A game in progress, hidden cards and all. Cloning one copies a few hundred bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "SavedGame", into = "SavedGame")]
pub struct Game {
    view: View,
    // Play never changes these two: the view's counts say how much of each is still hidden.
    face_down: [[Card; MAX_FACE_DOWN]; COLUMNS],
    stock: Stock,
}

/// Takes a game back to where it was before a move: see [`Game::undo`].
#[derive(Clone, Debug)]
pub struct Undo(View);

impl Game {
    /// The start of a numbered deal.
    pub fn new(deal: DealId, suits: Suits, dealing: Dealing) -> Self {
        Self::laid_out(deal, suits, dealing, Layout::STANDARD)
    }

    /// The same in any layout. With no stock, it may be lost before its first move.
    pub fn laid_out(deal: DealId, suits: Suits, dealing: Dealing, layout: Layout) -> Self {
        let dealt = deal.lay_out(suits, layout);
        let cards = &dealt.cards[..RANKS * layout.runs()];
        let deck = Deck::with(suits, |suit| cards.iter().any(|card| card.suit() == suit));
        let (mut rest, mut columns) = (cards, [&[][..]; COLUMNS]);
        for (column, down) in columns.iter_mut().zip(dealt.face_down) {
            (*column, rest) = rest.split_at(usize::from(down) + 1);
        }
        let face_down = if layout.is_open() { [0; COLUMNS] } else { dealt.face_down };
        let mut gone = [0; 4];
        if !layout.is_whole() {
            for (gone, &suit) in gone.iter_mut().zip(deck.in_play()) {
                let own = cards.iter().filter(|card| card.suit() == suit);
                *gone = deck.copies() - (own.count() / RANKS) as u8;
            }
        }
        Self::assemble(columns, face_down, rest, deck, gone, dealing)
    }

    /// A game that goes on from a position, if that is a valid one.
    pub fn from_position(position: &Position, dealing: Dealing) -> Result<Self, PositionError> {
        let in_play = |suit| position.cards().any(|card| card.suit() == suit);
        Self::from_position_with(position, dealing, in_play)
    }

    /// What an honest player knows.
    #[inline(always)]
    pub fn view(&self) -> &View {
        &self.view
    }

    /// Every card's place, hidden ones too.
    pub fn position(&self) -> Position {
        let tableau = &self.view.tableau;
        let column = |at| [self.face_down(at), tableau.column(at).face_up()].concat();
        Position {
            deal: None,
            suits: self.view.suits(),
            columns: (0..COLUMNS).map(column).collect(),
            face_down: tableau.columns().map(|column| column.face_down()).collect(),
            stock: self.stock().copied().collect(),
        }
    }

    /// A column's face-down cards, from the first laid to the last.
    pub(crate) fn face_down(&self, column: usize) -> &[Card] {
        &self.face_down[column][..self.view.tableau.column(column).face_down()]
    }

    /// The stock, in dealing order.
    pub(crate) fn stock(&self) -> impl Iterator<Item = &Card> {
        self.stock[..self.view.deals_left()].iter().rev().flatten()
    }

    /// Plays a move. Finished runs leave, and uncovered cards turn over.
    #[inline]
    pub fn play(&mut self, chosen: Move) -> Result<Undo, IllegalMove> {
        self.view.check(chosen)?;
        let undo = Undo(self.view);
        self.play_unchecked(chosen);
        Ok(undo)
    }

    /// Goes back to just before the move of this game, or of its clone, that returned `undo`.
    #[inline]
    pub fn undo(&mut self, undo: Undo) {
        self.view = undo.0;
    }

    #[inline(always)]
    pub(crate) fn play_unchecked(&mut self, chosen: Move) {
        let turned = |tableau: &Tableau, index: usize| {
            self.face_down[index][tableau.column(index).face_down() - 1]
        };
        self.view.advance(chosen, &self.stock, turned);
    }

    fn from_position_with(
        position: &Position,
        dealing: Dealing,
        in_play: impl Fn(Suit) -> bool,
    ) -> Result<Self, PositionError> {
        let deck = Deck::with(position.suits, in_play);
        let runs = position.check(deck).map_err(PositionError)?;
        let columns = array::from_fn(|index| &position.columns[index][..]);
        let face_down = array::from_fn(|index| position.face_down[index] as u8);
        Ok(Self::assemble(columns, face_down, &position.stock, deck, runs, dealing))
    }

    fn assemble(
        columns: [&[Card]; COLUMNS],
        face_down: [u8; COLUMNS],
        stock: &[Card],
        deck: Deck,
        runs: [u8; 4],
        dealing: Dealing,
    ) -> Self {
        let parts: [_; COLUMNS] = array::from_fn(|i| columns[i].split_at(face_down[i].into()));
        let tableau = Tableau::new(face_down, parts.map(|(_, up)| up));
        let view = View::new(tableau, deck, dealing, runs, (stock.len() / COLUMNS) as u8);
        let mut hidden = parts.iter().flat_map(|(down, _)| *down).chain(stock).copied();
        Self::hiding(view, &mut hidden)
    }

    /// `cards` are the face-down cards, column by column, and then the stock.
    fn hiding(mut view: View, cards: &mut impl Iterator<Item = Card>) -> Self {
        let mut face_down = [[Card::BLANK; MAX_FACE_DOWN]; COLUMNS];
        let mut stock = [[Card::BLANK; COLUMNS]; DEALS];
        let piles = face_down.iter_mut().zip(view.tableau.columns());
        let piles = piles.map(|(pile, column)| &mut pile[..column.face_down()]);
        let deals = stock[..view.deals_left()].iter_mut().rev().map(|deal| &mut deal[..]);
        for places in piles.chain(deals) {
            places.iter_mut().zip(&mut *cards).for_each(|(place, card)| *place = card);
        }
        view.turn_uncovered(|tableau, at| face_down[at][tableau.column(at).face_down() - 1]);
        Self { view, face_down, stock }
    }
}

impl View {
    /// A game with this view, whose unseen cards are dealt at random: the honest way to look ahead.
    /// An afterstate's uncovered card turns.
    pub fn sample(&self, rng: &mut (impl RngCore + ?Sized)) -> Game {
        Game::hiding(*self, &mut self.shuffled_unseen(rng).into_iter())
    }

    /// The unseen cards in random order, and then blanks.
    pub(super) fn shuffled_unseen(&self, rng: &mut (impl RngCore + ?Sized)) -> [Card; CARDS] {
        let mut cards = self.unseen_cards();
        shuffle(&mut cards[..self.unseen_count()], rng);
        cards
    }

    /// The unseen cards in order, and then blanks.
    pub(super) fn unseen_cards(&self) -> [Card; CARDS] {
        let mut cards = [Card::BLANK; CARDS];
        let mut count = 0;
        for card in self.deck.cards() {
            cards[count..count + self.unseen(card)].fill(card);
            count += self.unseen(card);
        }
        cards
    }
}

#[derive(Serialize, Deserialize)]
struct SavedGame {
    position: Position,
    /// The suits' letters. The position can't tell of a suit whose runs have all left.
    letters: String,
    dealing: Dealing,
    moves: u32,
}

impl From<Game> for SavedGame {
    fn from(game: Game) -> Self {
        let View { deck, dealing, moves, .. } = game.view;
        let letters = deck.in_play().iter().map(|suit| suit.letter()).collect();
        Self { position: game.position(), letters, dealing, moves }
    }
}

impl TryFrom<SavedGame> for Game {
    type Error = PositionError;

    fn try_from(saved: SavedGame) -> Result<Self, Self::Error> {
        let in_play = |suit: Suit| saved.letters.contains(suit.letter());
        let mut game = Self::from_position_with(&saved.position, saved.dealing, in_play)?;
        game.view.moves = saved.moves;
        Ok(game)
    }
}
