//! What the page is told. Its cards all come from the view, so none is a hidden one.

use serde::Serialize;
use serde_json::{Value, json};
use spider_gym_env::{Card, DealId, Dealing, Move, Suit, Suits};
use spider_gym_eval::{Deal, Outcome};

use crate::core::controller::Reply;
use crate::core::selection::Selection;
use crate::core::words;
use crate::{Controller, Session};

#[derive(Serialize)]
pub struct PageState {
    id: String,
    deal: Option<DealId>,
    suits: Suits,
    dealing: Dealing,
    player: String,
    persons_turn: bool,
    bots: Vec<String>,

    columns: Vec<PageColumn>,
    deals_left: usize,
    /// The suit of each run that has left.
    runs: Vec<char>,
    score: u32,

    cursor: usize,
    length: usize,
    can_go_forward: bool,
    last: Option<Value>,
    hint: Option<Value>,
    selection: Option<Selection>,
    destinations: Vec<usize>,

    reply: Reply,
    /// The plans that a bot weighed, in words.
    prospects: Vec<String>,
    outcome: Option<Outcome>,
    ending: Option<String>,
}

#[derive(Serialize)]
struct PageColumn {
    face_down: usize,
    cards: Vec<Card>,
    block: usize,
}

fn page_move(known: Move) -> Value {
    let Move::Shift { from, to, count } = known else { return json!({ "kind": "deal" }) };
    json!({ "kind": "shift", "from": from, "to": to, "count": count })
}

impl PageState {
    pub fn of(id: &str, session: &Session, controller: &Controller, reply: Reply) -> Self {
        let view = session.view();
        let columns = view.tableau().columns().map(|column| PageColumn {
            face_down: column.face_down(),
            cards: column.face_up().to_vec(),
            block: column.block().len(),
        });
        Self {
            id: id.to_owned(),
            deal: if let Deal::Id(id) = session.header().deal { Some(id) } else { None },
            suits: view.suits(),
            dealing: view.dealing(),
            player: session.player().to_owned(),
            persons_turn: session.is_persons_turn(),
            bots: controller.bot_names().into_iter().map(str::to_owned).collect(),
            columns: columns.collect(),
            deals_left: view.deals_left(),
            runs: session.runs().map(Suit::letter).collect(),
            score: session.score(),
            cursor: session.cursor(),
            length: session.line().len(),
            can_go_forward: session.can_go_forward(),
            last: session.last().map(|(played, _)| page_move(played)),
            hint: session.hint.map(page_move),
            selection: session.selection,
            destinations: session.selection.map(|held| held.destinations(view)).unwrap_or_default(),
            reply: Reply { text: words::with_symbols(&reply.text), ..reply },
            prospects: words::prospects(session),
            outcome: session.outcome(),
            ending: words::ending(session),
        }
    }
}
