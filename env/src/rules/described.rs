//! A view as data for programs in other languages, and the checks that it must pass to be read.

use std::{array, iter};

use serde::{Deserialize, Serialize};

use super::deck::Deck;
use super::position::{check_column, check_shape, check_suits};
use super::{CARDS, COLUMNS, DEALS, RANKS, RUNS};
use crate::{Card, Dealing, Suit, Suits, Tableau, View};

#[derive(Serialize, Deserialize)]
pub struct Described {
    suits: Suits,
    #[serde(default)]
    dealing: Dealing,
    face_up: Vec<Vec<Card>>,
    face_down: Vec<usize>,
    deals_left: Option<usize>,
    #[serde(skip_deserializing)]
    runs: usize,
    run_suits: Option<Vec<String>>,
    #[serde(default)]
    moves: u32,
    #[serde(skip_deserializing)]
    legal: Vec<String>,
}

impl From<View> for Described {
    fn from(view: View) -> Self {
        let runs = |&suit: &Suit| iter::repeat_n(suit.letter().to_string(), view.runs_of(suit));
        Self {
            suits: view.suits(),
            dealing: view.dealing,
            face_up: view.tableau.columns().map(|column| column.face_up().to_vec()).collect(),
            face_down: view.tableau.columns().map(|column| column.face_down()).collect(),
            deals_left: Some(view.deals_left()),
            runs: view.runs(),
            run_suits: Some(view.deck.in_play().iter().flat_map(runs).collect()),
            moves: view.moves,
            legal: view.legal_moves().map(|legal| legal.to_string()).collect(),
        }
    }
}

impl TryFrom<Described> for View {
    type Error = String;

    fn try_from(described: Described) -> Result<Self, String> {
        let Described { suits, dealing, face_up, face_down, run_suits, moves, .. } = described;
        check_shape("face_up", &face_up, &face_down)?;
        let named = run_suits.iter().flatten().map(|text| parse_suit(text));
        let (named, shown) = (named.collect::<Result<Vec<_>, _>>()?, face_up.concat());
        let cards = shown.len() + face_down.iter().sum::<usize>();
        let runs = Self::check_count(cards, described.deals_left, run_suits.map(|all| all.len()))?;
        let deals_left = (CARDS - cards - RANKS * runs) / COLUMNS;

        let present = || named.iter().copied().chain(shown.iter().map(|card| card.suit()));
        let deck = Deck::with(suits, |suit| present().any(|own| own == suit));
        check_suits(deck, present())?;
        let runs = runs_by_suit(deck, &shown, &named, runs)?;
        for (column, (up, &down)) in (1..).zip(face_up.iter().zip(&face_down)) {
            check_column(column, down, up)?;
        }
        let face_down = array::from_fn(|at| face_down[at] as u8);
        let tableau = Tableau::new(face_down, array::from_fn(|at| &face_up[at][..]));
        Ok(Self { moves, ..Self::new(tableau, deck, dealing, runs, deals_left as u8) })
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

fn parse_suit(text: &str) -> Result<Suit, String> {
    let king = format!("K{}", text.trim()).parse::<Card>();
    king.map(Card::suit).map_err(|_| format!("{text:?} is not a suit: write C, D, H or S"))
}

/// Shares out the runs that have left, if the deck has the cards for them and for those `shown`.
/// A run whose suit is not `named` is taken from the suit that has the most cards hidden.
fn runs_by_suit(
    deck: Deck,
    shown: &[Card],
    named: &[Suit],
    runs: usize,
) -> Result<[u8; 4], String> {
    let (copies, mut gone) = (usize::from(deck.copies()), [0; 4]);
    named.iter().for_each(|&suit| gone[suit as usize] += 1);
    let seen = |card: Card, gone: [usize; 4]| {
        gone[card.suit() as usize] + shown.iter().filter(|&&own| own == card).count()
    };
    if let Some(card) =
        shown.iter().copied().chain(deck.cards()).find(|&card| seen(card, gone) > copies)
    {
        const WORDS: [&str; 10] =
            ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
        let word = |count: usize| WORDS.get(count).map_or(count.to_string(), |&word| word.into());
        let [found, suits, most] = [seen(card, gone), deck.suits.count(), copies].map(word);
        let note =
            if gone[card.suit() as usize] > 0 { ", counting the runs that have left" } else { "" };
        return Err(format!(
            "there are {found} {card:#} in a {suits}-suit game, which has {most}{note}"
        ));
    }
    for _ in named.len()..runs {
        let hidden = |suit| Card::set(suit).map(|card| copies - seen(card, gone));
        let whole = deck.in_play().iter().filter(|&&suit| hidden(suit).all(|count| count > 0));
        let suit = whole.max_by_key(|&&suit| hidden(suit).sum::<usize>());
        gone[*suit.ok_or("too many cards show for so many runs to have left")? as usize] += 1;
    }
    Ok(deck.order.map(|suit| gone[suit as usize] as u8))
}
