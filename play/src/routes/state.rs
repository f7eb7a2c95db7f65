//! What the page is told of an open game. Its cards all come from the view, so none is a hidden one.

use serde_json::{Value, json};
use spider_gym_agents::Prospect;
use spider_gym_env::{Move, Status, Suit, View};
use spider_gym_eval::Outcome;

use crate::core::consultation::{Consultation, Pending, Standing};
use crate::core::controller::Reply;
use crate::core::selection::Selection;
use crate::core::words;
use crate::{Controller, Session};

/// The page shows moves on the table, so it has no use for `4>8:3`.
pub fn without_notation(reply: Reply, session: &Session, is_hint: bool) -> Reply {
    let text = match session.hint.filter(|_| is_hint && !reply.refused) {
        Some(Move::Deal) => "Deal from the stock.".to_owned(),
        Some(hint) => format!("Move {}.", words::spelt_out(hint, session.view())),
        None if reply.text == words::last_move(session) => {
            words::last_move_by(session, words::spelt_out)
        }
        None => reply.text,
    };
    Reply { text, ..reply }
}

pub fn of_session(session: &Session, controller: &Controller, reply: Reply) -> Value {
    let (view, header) = (session.view(), session.header());
    let (time, idle) = session.clock(controller.store.now());
    let plans = session.weighed().map(|weighed| {
        plans(
            &weighed.prospects[..weighed.prospects.len().min(1 + words::SHOWN_RIVALS)],
            &weighed.view,
        )
    });
    // A replay shows the move to come, as a review's better plan must.
    let coming = session
        .line()
        .get(session.cursor())
        .filter(|_| !session.is_persons_turn() && !session.is_bots_turn());
    let own = json!({
        "deal": header.deal.id(),
        "player": session.player(),
        "persons_turn": session.is_persons_turn(),
        "personal": session.is_personal(),
        "watching": session.is_bots_turn(),
        "saved_as": session.saved_as().filter(|_| session.is_personal()),
        "score": session.score(),
        "score_words": words::score(session),
        "clock": { "played": time, "idle": idle, "most_idle": Session::LONGEST_THOUGHT },
        "cursor": session.cursor(),
        "length": session.line().len(),
        "can_go_forward": session.can_go_forward(),
        "last": session.last().map(|(played, _)| page_move(played)),
        "hint": session.hint.map(page_move),
        "coming": coming.copied().map(page_move),
        "plans": plans.unwrap_or_default(),
        "note": session.note().map(words::note),
        "outcome": session.outcome(),
        "ending": words::ending(session),
    });
    with_table(own, view, session.selection, reply)
}

pub fn of_consultation(consultation: &Consultation, reply: Reply) -> Value {
    let Standing { view, plans: advice, pending } = &consultation.now;
    let asking = pending.as_ref().map(|pending| {
        json!({
            "column": pending.column - 1,
            "possible": consultation.now.possible_cards(),
            "move": pending.chosen.to_string(),
            "named": pending.cards,
        })
    });
    let own = json!({
        "advice": view,
        "remarks": consultation.assumed.iter().cloned().chain(consultation.whose_chances()).collect::<Vec<_>>(),
        "player": consultation.adviser(),
        "persons_turn": pending.is_none() && view.status() == Status::Playing,
        "cursor": consultation.depth(),
        "can_go_forward": !advice.is_empty(),
        "hint": advice.first().filter(|_| consultation.selection.is_none()).map(|best| page_move(best.plan[0])),
        "plans": plans(advice, view),
        "asking": asking,
        "outcome": Outcome::of(view),
    });
    let text = if reply.refused { reply.text } else { consultation.prompt() };
    // While a card is asked for, the table is as the player's own.
    let mut shown = *view;
    if let Some(Pending { chosen: Move::Shift { from, to, count }, .. }) = pending {
        shown.carry((*from).into(), (*to).into(), (*count).into());
    }
    let mut state = with_table(own, &shown, consultation.selection, Reply { text, ..reply });
    if let Some(Pending { chosen: Move::Deal, cards, .. }) = pending {
        let columns = state["columns"].as_array_mut().into_iter().flatten();
        columns
            .zip(cards)
            .filter_map(|(column, card)| Some((column["cards"].as_array_mut()?, card)))
            .for_each(|(cards, card)| cards.push(json!(card)));
    }
    state
}

fn with_table(mut state: Value, view: &View, selection: Option<Selection>, reply: Reply) -> Value {
    let columns = view.tableau().columns().map(|column| {
        json!({ "face_down": column.face_down(), "cards": column.face_up(), "block": column.block().len() })
    });
    let table = [
        ("suits", json!(view.suits())),
        ("dealing", json!(view.dealing())),
        ("columns", columns.collect()),
        ("deals_left", json!(view.deals_left())),
        ("runs", json!(words::runs(view).map(Suit::letter).collect::<Vec<_>>())),
        ("selection", json!(selection)),
        ("destinations", json!(selection.map(|held| held.destinations(view)).unwrap_or_default())),
        ("reply", json!(Reply { text: words::with_symbols(&reply.text), ..reply })),
    ];
    table.into_iter().for_each(|(key, value)| state[key] = value);
    state
}

fn plans(prospects: &[Prospect], view: &View) -> Vec<Value> {
    let plan = |(prospect, summary): (&Prospect, String)| {
        let steps: Vec<_> = words::steps(&prospect.plan, *view)
            .iter()
            .map(|step| words::with_symbols(step))
            .collect();
        json!({ "chance": prospect.chance, "words": words::with_symbols(&summary), "steps": steps })
    };
    prospects.iter().zip(words::summaries(prospects, view)).map(plan).collect()
}

fn page_move(known: Move) -> Value {
    let Move::Shift { from, to, count } = known else { return json!({ "kind": "deal" }) };
    json!({ "kind": "shift", "from": from, "to": to, "count": count })
}
