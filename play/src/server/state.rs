//! What the page is told. Its cards all come from the view, so none is a hidden one.

use serde::Serialize;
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
    last: Option<PageMove>,
    hint: Option<PageMove>,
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

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum PageMove {
    Shift { from: u8, to: u8, count: u8 },
    Deal,
}

impl From<Move> for PageMove {
    fn from(known: Move) -> Self {
        match known {
            Move::Shift { from, to, count } => Self::Shift { from, to, count },
            Move::Deal => Self::Deal,
        }
    }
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
            last: session.last().map(|(played, _)| played.into()),
            hint: session.hint.map(Into::into),
            selection: session.selection,
            destinations: session.selection.map(|held| held.destinations(view)).unwrap_or_default(),
            reply: Reply { text: words::with_symbols(&reply.text), ..reply },
            prospects: words::prospects(session),
            outcome: session.outcome(),
            ending: words::ending(session),
        }
    }
}
