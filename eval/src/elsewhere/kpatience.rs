//! KPatience's saves: XML that lists where cards went, state after state, from the deal on.

use std::collections::BTreeMap;

use serde::Deserialize;
use spider_gym_env::{COLUMNS, Card, DealId, Dealing, Position, Suit};

use super::Save;
use crate::input::Cause;

const RANKS: [&str; 13] = [
    "ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen",
    "king",
];
const SUITS: [&str; 4] = ["spades", "hearts", "diamonds", "clubs"];
const DEALS: usize = 5;
/// A deck's cards can lie in no more piles than this, nor can a pile be higher.
const MOST: usize = 104;

#[derive(Deserialize)]
struct Game {
    #[serde(rename = "@game-type")]
    kind: String,
    #[serde(rename = "@game-type-options", default)]
    suits: String,
    #[serde(rename = "@deal-number")]
    number: u32,
    #[serde(rename = "state", default)]
    states: Vec<State>,
}

#[derive(Deserialize)]
struct State {
    /// Those after it have been undone.
    #[serde(rename = "@current", default)]
    is_current: bool,
    #[serde(rename = "move", default)]
    moves: Vec<Transfer>,
}

#[derive(Deserialize)]
struct Transfer {
    #[serde(rename = "@pile")]
    pile: String,
    #[serde(rename = "@position")]
    position: usize,
    #[serde(rename = "card", default)]
    cards: Vec<SavedCard>,
}

#[derive(Deserialize)]
struct SavedCard {
    #[serde(rename = "@id")]
    id: u32,
    #[serde(rename = "@suit")]
    suit: String,
    #[serde(rename = "@rank")]
    rank: String,
    #[serde(rename = "@turn")]
    turn: Option<String>,
}

struct Laid {
    id: u32,
    card: Card,
    is_face_up: bool,
}

impl SavedCard {
    fn card(&self) -> Result<Card, String> {
        let rank = RANKS.iter().position(|&name| name == self.rank);
        let suit = SUITS.iter().position(|&name| name == self.suit);
        let card =
            rank.zip(suit).and_then(|(rank, suit)| Card::new(rank as u8 + 1, Suit::ALL[suit]));
        card.ok_or_else(|| format!("{:?} of {:?} is no card", self.rank, self.suit))
    }
}

pub fn read(bytes: &[u8]) -> Result<Save, Cause> {
    let damaged = |cause: String| format!("not a whole KPatience save: {cause}");
    let game: Game =
        quick_xml::de::from_reader(bytes).map_err(|cause| damaged(cause.to_string()))?;
    if game.kind != "spider" {
        return Err(format!("it is a KPatience game of {:?}, not of Spider", game.kind).into());
    }
    let (suits, piles) = (game.suits.parse()?, piles(&game.states).map_err(damaged)?);
    let pile = |name: String| piles.get(&name[..]).into_iter().flatten();
    let columns = (0..COLUMNS).map(|at| pile(format!("stack{at}")));
    let stock = (0..DEALS).flat_map(|at| pile(format!("redeals{at}")).rev());
    let position = Position {
        deal: DealId::KPATIENCE.contains(&game.number).then_some(DealId::KPatience(game.number)),
        suits,
        columns: columns.clone().map(|column| column.map(|laid| laid.card).collect()).collect(),
        face_down: columns.map(|cards| cards.take_while(|laid| !laid.is_face_up).count()).collect(),
        stock: stock.map(|laid| laid.card).collect(),
    };
    Ok(Save { position, dealing: Dealing::Relaxed })
}

/// The piles in the current state, by their names.
fn piles(states: &[State]) -> Result<BTreeMap<&str, Vec<Laid>>, String> {
    let current =
        states.iter().position(|state| state.is_current).ok_or("no state is the current one")?;
    let mut piles = BTreeMap::<_, Vec<Laid>>::new();
    for transfer in states[..=current].iter().flat_map(|state| &state.moves) {
        for (offset, saved) in transfer.cards.iter().enumerate() {
            let take = |pile: &mut Vec<Laid>| {
                Some(pile.remove(pile.iter().position(|laid| laid.id == saved.id)?))
            };
            let was_face_up = piles.values_mut().find_map(take).is_some_and(|laid| laid.is_face_up);
            let is_face_up = saved.turn.as_ref().map_or(was_face_up, |turn| turn == "face-up");
            let pile = piles.entry(&transfer.pile[..]).or_default();
            let at = transfer.position.saturating_add(offset).min(pile.len());
            pile.insert(at, Laid { id: saved.id, card: saved.card()?, is_face_up });
            if pile.len() > MOST || piles.len() > MOST {
                return Err("it has more cards than a deck".into());
            }
        }
    }
    Ok(piles)
}
