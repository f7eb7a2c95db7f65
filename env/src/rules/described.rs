//! A view as other programs write it, and the checks that it must pass.

use std::iter;

use serde::Deserialize;

use super::deck::Deck;
use super::{CARDS, COLUMNS, DEALS, MAX_FACE_DOWN, RANKS, RUNS};
use crate::{Card, Dealing, Game, Position, PositionError, Suit, Suits, View};

#[derive(Deserialize)]
pub struct Described {
    suits: Suits,
    #[serde(default)]
    dealing: Dealing,
    face_up: Vec<Vec<Card>>,
    face_down: Vec<usize>,
    deals_left: Option<usize>,
    run_suits: Option<Vec<String>>,
    #[serde(default)]
    moves: u32,
}

/// It makes up the hidden cards, so that a view passes the very checks that a position does.
impl TryFrom<Described> for View {
    type Error = String;

    fn try_from(described: Described) -> Result<Self, String> {
        described.check_shape().map_err(|cause| cause.to_string())?;
        let named = described.named_runs()?;
        let shown = || described.face_up.iter().flatten();
        let in_play = |suit| named.contains(&suit) || shown().any(|card| card.suit() == suit);
        let cards = described.face_up.iter().map(Vec::len).chain(described.face_down.clone()).sum();
        let stated = described.run_suits.as_ref().map(Vec::len);
        let runs = Self::check_count(cards, described.deals_left, stated)?;
        let hidden = described.hidden(Deck::with(described.suits, in_play), &named, runs)?;

        let (mut hidden, Described { suits, face_down, .. }) = (hidden.into_iter(), &described);
        let column = |(up, &down): (&Vec<Card>, &usize)| {
            hidden.by_ref().take(down).chain(up.iter().copied()).collect()
        };
        let columns = described.face_up.iter().zip(face_down).map(column).collect();
        let (suits, face_down, stock) = (*suits, face_down.clone(), hidden.collect());
        let position = Position { deal: None, suits, columns, face_down, stock };
        let game = Game::from_position_with(&position, described.dealing, in_play);
        Ok(Self { moves: described.moves, ..*game.map_err(|cause| cause.to_string())?.view() })
    }
}

impl View {
    /// The runs that have left a table of so many cards. Only one number of deals and of runs can make
    /// up the rest of the deck. If none does, or not those that are given, it says what count would fit.
    pub fn check_count(
        cards: usize,
        deals_left: Option<usize>,
        runs: Option<usize>,
    ) -> Result<usize, String> {
        let fits = |runs: usize| {
            let deals = (0..=DEALS).filter(|&deals| deals_left.is_none_or(|left| left == deals));
            deals.filter_map(move |deals| {
                Some((CARDS.checked_sub(COLUMNS * deals + RANKS * runs)?, deals, runs))
            })
        };
        let possible =
            || (0..=RUNS).filter(|&own| runs.is_none_or(|runs| runs == own)).flat_map(fits);
        if let Some((.., runs)) = possible().find(|&(count, ..)| count == cards) {
            return Ok(runs);
        }
        // Of the numbers of runs that are open, the likeliest is the fewest.
        let nearest = possible().min_by_key(|&(count, _, runs)| count.abs_diff(cards) + 2 * runs);
        let expected = nearest.map(|(count, deals, runs)| {
            format!(": with {deals} deal(s) left and {runs} run(s) done it would have {count}")
        });
        Err(format!(
            "the table's {cards} cards, the stock and the runs don't add up to {CARDS}{}",
            expected.unwrap_or_default()
        ))
    }
}

impl Described {
    fn check_shape(&self) -> Result<(), PositionError> {
        for (field, found) in [("face_up", self.face_up.len()), ("face_down", self.face_down.len())]
        {
            if found != COLUMNS {
                return Err(PositionError::NotTenColumns { field, found });
            }
        }
        match (1..).zip(&self.face_down).find(|(_, count)| **count > MAX_FACE_DOWN) {
            Some((column, &found)) => Err(PositionError::TooManyFaceDown { column, found }),
            None => Ok(()),
        }
    }

    fn named_runs(&self) -> Result<Vec<Suit>, String> {
        let suit = |text: &String| {
            let king = format!("K{}", text.trim()).parse::<Card>();
            king.map(Card::suit).map_err(|_| format!("{text:?} is not a suit: write C, D, H or S"))
        };
        self.run_suits.iter().flatten().map(suit).collect()
    }

    fn too_many(&self, card: Card, deck: Deck, named: &[Suit]) -> String {
        const WORDS: [&str; 10] =
            ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
        let word = |count: usize| WORDS.get(count).map_or(count.to_string(), |&word| word.into());
        let in_runs = named.iter().filter(|&&suit| suit == card.suit()).count();
        let shown = self.face_up.iter().flatten().filter(|&&own| own == card).count();
        format!(
            "there are {} {card:#} in a {}-suit game, which has {}{}",
            word(shown + in_runs),
            word(self.suits.count()),
            word(deck.copies().into()),
            if in_runs > 0 { ", counting the runs that have left" } else { "" }
        )
    }

    /// A run whose suit is not named is taken from the suit that shows the fewest cards.
    fn hidden(&self, deck: Deck, named: &[Suit], runs: usize) -> Result<Vec<Card>, String> {
        let mut hidden: Vec<_> =
            iter::repeat_n(deck, deck.copies().into()).flat_map(Deck::cards).collect();
        let gone = named.iter().flat_map(|&suit| Card::set(suit));
        for card in gone.chain(self.face_up.iter().flatten().copied()) {
            if !deck.in_play().contains(&card.suit()) {
                return Err(PositionError::TooManySuits(self.suits).to_string());
            }
            let too_many = || self.too_many(card, deck, named);
            hidden.swap_remove(hidden.iter().position(|&own| own == card).ok_or_else(too_many)?);
        }
        for _ in named.len()..runs {
            let whole = deck
                .in_play()
                .iter()
                .filter(|&&suit| Card::set(suit).all(|card| hidden.contains(&card)));
            let suit =
                whole.max_by_key(|&&suit| hidden.iter().filter(|card| card.suit() == suit).count());
            let mut run: Vec<_> =
                Card::set(*suit.ok_or("too many cards show for so many runs to have left")?)
                    .collect();
            hidden.retain(|card| {
                run.iter().position(|own| own == card).map(|at| run.swap_remove(at)).is_none()
            });
        }
        Ok(hidden)
    }
}
