//! The saves of Spider Solitaire in Windows Vista and 7: a header, a screenshot, and then XML.

use itertools::Itertools;
use serde::Deserialize;
use spider_gym_env::Suit::{Clubs, Diamonds, Hearts, Spades};
use spider_gym_env::{COLUMNS, Card, Dealing, Position, RANKS, Suits};
use spider_gym_io::as_text;

use super::Save;
use crate::input::Cause;

/// Where the header keeps its own size, and the screenshot's.
const SIZES: [usize; 2] = [8, 20];

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Root {
    card_table: Table,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Table {
    card_stacks: List<Stack>,
}

#[derive(Deserialize)]
struct List<T> {
    #[serde(rename = "$value", default = "Vec::new")]
    items: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Stack {
    name: String,
    cards: List<SavedCard>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct SavedCard {
    r#type: usize,
    face_up: bool,
}

impl SavedCard {
    /// A suit's cards are numbered from the Two to the Ace.
    fn card(&self) -> Result<Card, String> {
        let suit = [Clubs, Diamonds, Spades, Hearts].get(self.r#type / RANKS);
        let card = suit.and_then(|&suit| Card::new(((self.r#type + 1) % RANKS) as u8 + 1, suit));
        card.ok_or_else(|| format!("no card has the type {}", self.r#type))
    }
}

pub fn read(bytes: &[u8]) -> Result<Save, Cause> {
    let position = position(bytes)
        .map_err(|cause| format!("not a whole save of Windows's Spider: {cause}"))?;
    Ok(Save { position, dealing: Dealing::Strict })
}

fn xml(bytes: &[u8]) -> Option<&[u8]> {
    let number = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let start = number(SIZES[0])?.checked_add(number(SIZES[1])?)?;
    let length = number(start)?;
    bytes[start + size_of::<u32>()..].get(..length)
}

fn position(bytes: &[u8]) -> Result<Position, Cause> {
    let text = std::io::read_to_string(as_text(xml(bytes).ok_or("it is cut off")?)?)?;
    let root: Root = quick_xml::de::from_str(text.trim_end_matches('\0'))?;
    let stacks = root.card_table.card_stacks.items;
    let stack = |name: &str| {
        let found = stacks.iter().find(|stack| stack.name == name);
        found.map(|stack| &stack.cards.items).ok_or_else(|| format!("it has no `{name}`"))
    };

    let (mut columns, mut face_down) = (Vec::new(), Vec::new());
    for number in 1..=COLUMNS {
        let cards = stack(&format!("Stack{number}"))?;
        columns.push(cards.iter().map(SavedCard::card).collect::<Result<_, _>>()?);
        face_down.push(cards.iter().take_while(|card| !card.face_up).count());
    }
    let stock = stack("Deck")?.iter().rev().map(SavedCard::card).collect::<Result<_, _>>()?;
    // The runs that have left are among these.
    let cards = stacks.iter().flat_map(|stack| &stack.cards.items);
    let suits = Suits::try_from(cards.unique_by(|card| card.r#type / RANKS).count() as i64)?;
    Ok(Position { deal: None, suits, columns, face_down, stock })
}
