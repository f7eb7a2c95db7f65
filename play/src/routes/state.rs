//! What the page is told of an open game. Its cards all come from the view, so none is a hidden one.

use anyhow::Result;
use serde_json::{Value, json};
use spider_gym_agents::Prospect;
use spider_gym_env::{Card, Move, Status, Suit, View};
use spider_gym_eval::Outcome;

use crate::core::command::Command;
use crate::core::consultation::{Consultation, Standing};
use crate::core::selection::Selection;
use crate::core::words::{self, with_symbols};
use crate::{Controller, Session};

/// Carries out a command, and gives the reply in the page's words.
pub fn obey(controller: &Controller, session: &mut Session, command: Command) -> Result<String> {
    let is_hint = matches!(command, Command::Hint { .. });
    let id = session.replaces().and_then(|stored| stored.game_id.clone());
    let said = controller.obey(session, command)?;
    let said = match session.hint.filter(|_| is_hint) {
        Some(Move::Deal) => "Deal from the stock.".to_owned(),
        Some(hint) => format!("Move {}.", words::spelt_out(hint, session.view())),
        None => said,
    };
    if id.is_some() && id.as_deref() != session.saved_as() {
        return Ok(
            said + " This game went on in another window, so it is now saved as a second one."
        );
    }
    Ok(said)
}

pub fn of_session(session: &Session, now: u64, reply: Result<String>) -> Value {
    let (thought, (played, runs_for)) = (session.thought(), session.clock(now));
    let weighed = thought.and_then(|thought| thought.weighed.as_deref());
    // A replay shows the move to come, as a review's better plan must.
    let is_replay = !session.is_persons_turn() && !session.is_bots_turn();
    let coming = session.line.get(session.cursor).copied().filter(|_| is_replay);
    let own = json!({
        "deal": session.header.deal.id(),
        "player": session.player(),
        "persons_turn": session.is_persons_turn(),
        "personal": session.is_personal(),
        "watching": session.is_bots_turn(),
        "saved_as": session.saved_as(),
        "score": session.score(),
        "score_words": words::score(session),
        "clock": { "played": played, "runs_for": runs_for },
        "cursor": session.cursor,
        "length": session.line.len(),
        "can_go_forward": session.can_go_forward(),
        "last": session.last.map(|(played, _)| page_move(played)),
        "hint": session.hint.map(page_move),
        "coming": coming.map(page_move),
        "plans": weighed.map_or(Vec::new(), |(prospects, view)| plans(prospects, view)),
        "note": thought.and_then(|thought| thought.note.as_ref()).map(words::note),
        "outcome": session.outcome(),
        "ending": words::ending(session),
    });
    with_table(own, session.view(), &[], session.selection, reply)
}

pub fn of_consultation(consultation: &Consultation, reply: Result<String>) -> Value {
    let (Standing { view, plans: advice, pending }, held) =
        (&consultation.now, consultation.selection);
    let mut own = json!({
        "advice": view,
        "remark": consultation.whose_chances(),
        "player": consultation.bot.name(),
        "persons_turn": pending.is_none() && view.status() == Status::Playing,
        "cursor": consultation.earlier.len(),
        "can_go_forward": !advice.is_empty(),
        "hint": advice.first().filter(|_| held.is_none()).map(|best| page_move(best.plan[0])),
        "plans": plans(advice, view),
        "outcome": Outcome::of(view),
    });
    // While a card is asked for, the table is as the player's own.
    let (mut shown, mut dealt) = (*view, &[][..]);
    if let Some(pending) = pending {
        own["asking"] = json!({
            "column": pending.column - 1,
            "possible": pending.possible_cards(view),
            "move": pending.chosen.to_string(),
            "named": pending.cards,
        });
        match pending.chosen {
            Move::Shift { from, to, count } => {
                _ = shown.carry(from.into(), to.into(), count.into())
            }
            Move::Deal => dealt = &pending.cards,
        }
    }
    with_table(own, &shown, dealt, held, reply.map(|_| consultation.prompt()))
}

/// The first columns each get one more card from `dealt`.
fn with_table(
    mut state: Value,
    view: &View,
    dealt: &[Card],
    held: Option<Selection>,
    reply: Result<String>,
) -> Value {
    let columns = view.tableau().columns().enumerate().map(|(at, column)| {
        let cards: Vec<_> = column.face_up().iter().chain(dealt.get(at)).collect();
        json!({ "face_down": column.face_down(), "cards": cards, "block": column.block().len() })
    });
    let (refused, text) = (reply.is_err(), reply.unwrap_or_else(|cause| format!("{cause:#}")));
    state["suits"] = json!(view.suits());
    state["dealing"] = json!(view.dealing());
    state["columns"] = columns.collect();
    state["deals_left"] = view.deals_left().into();
    state["runs"] = json!(words::runs(view).map(Suit::letter).collect::<Vec<_>>());
    state["selection"] = json!(held);
    state["destinations"] = held.map_or(Vec::new(), |held| held.destinations(view)).into();
    state["reply"] = json!({ "text": with_symbols(&text), "refused": refused });
    state
}

fn plans(prospects: &[Prospect], view: &View) -> Vec<Value> {
    let prospects = &prospects[..prospects.len().min(words::SHOWN_PLANS)];
    let plan = |(Prospect { plan, chance, .. }, summary): (&Prospect, String)| {
        let steps: Vec<_> =
            words::steps(plan, *view).iter().map(|step| with_symbols(step)).collect();
        json!({ "chance": chance, "words": with_symbols(&summary), "steps": steps })
    };
    prospects.iter().zip(words::summaries(prospects, view)).map(plan).collect()
}

fn page_move(known: Move) -> Value {
    let Move::Shift { from, to, count } = known else { return json!({ "kind": "deal" }) };
    json!({ "kind": "shift", "from": from, "to": to, "count": count })
}
