//! What the page is told of an open game. Its cards all come from the view, so none is a hidden one.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use spider_gym_agents::Prospect;
use spider_gym_env::{COLUMNS, Card, Move, Status, Suit, View};
use spider_gym_eval::Outcome;

use super::advice::Advice;
use super::games::Open;
use super::opening;
use super::wording::tidied;
use crate::core::command::Command;
use crate::core::consultation::Correcting;
use crate::core::controller::Interruption;
use crate::core::deals::anew;
use crate::core::selection::Selection;
use crate::core::standing::Standing;
use crate::core::words::{self, with_symbols};
use crate::{Controller, Session};

/// What is said when a game opens.
pub fn greeting(game: &Open) -> String {
    let Open::Here(session) = game else { return String::new() };
    let said = match (session.is_persons_turn(), session.cursor) {
        (true, _) if session.looks_back => words::RESULT_STANDS,
        (true, 0) => "Choose a card, then one a rank higher to put it on. Press the stock to deal.",
        (true, _) => "This is where you stopped.",
        (false, _) => "",
    };
    said.to_owned()
}

/// Carries out a command, and gives the reply in the page's words. With none, it only catches up
/// with other windows.
pub fn obey(
    controller: &Controller,
    session: &mut Session,
    command: Option<Command>,
) -> Result<String> {
    let Some(command) = command else {
        let was_saved = session.saved_as().is_some();
        controller.catch_up(session)?;
        let is_gone = was_saved && session.saved_as().is_none();
        ensure!(!is_gone, "this game is no longer among your saved ones, until you play on in it");
        return Ok(String::new());
    };
    let is_hint = matches!(command, Command::Hint { .. });
    let said = controller.obey(session, command)?;
    Ok(match session.hint.filter(|_| is_hint) {
        Some(Move::Deal) => "Deal from the stock.".to_owned(),
        Some(hint) => format!("Move {}.", words::spelt_out(hint, session.view())),
        None => said,
    })
}

pub fn of_session(session: &Session, now: u64, reply: Result<String>) -> Value {
    let (thought, (played, runs_for)) = (session.thought(), session.clock(now));
    let weighed = thought.and_then(|thought| thought.weighed.as_deref());
    let has_chances = thought.is_some_and(|thought| thought.has_chances);
    let has_ended = session.is_personal() && session.outcome().is_some();
    // A replay shows the move to come, as a review's better plan must.
    let is_replay = !session.is_persons_turn() && !session.is_bots_turn();
    let coming = session.line.get(session.cursor).copied().filter(|_| is_replay);
    let own = json!({
        "deal": session.header.deal.id(),
        "title": words::full_title(&session.header, &session.details),
        "player": words::called(session, session.player(), "You"),
        "bot": session.bot(),
        "reopen": opening::again(session),
        "next": opening::next(session),
        "persons_turn": session.is_persons_turn(),
        "personal": session.is_personal(),
        "watching": session.is_bots_turn(),
        "saved_as": session.saved_as(),
        "unsaved": session.saving.fault,
        "is_final": session.details.is_final,
        "score": session.score(),
        "score_words": words::score(session),
        "clock": { "played": played, "runs_for": runs_for },
        "cursor": session.cursor,
        "length": session.line.len(),
        "can_go_forward": session.can_go_forward(),
        "last": session.last.map(|(played, _)| page_move(played)),
        "hint": session.hint.map(page_move),
        "coming": coming.map(page_move),
        "plans": weighed.map_or(Vec::new(), |(prospects, view)| plans(prospects, view, has_chances)),
        "note": thought.and_then(|thought| thought.note.as_ref()).map(words::note),
        "outcome": session.outcome(),
        "ending": words::ending(session),
        "watch": opening::of_deal("watch", &session.header, &session.details.origin),
        "start": has_ended.then(|| anew(&session.header, "")),
    });
    let view = session.view();
    with_table(
        own,
        view,
        |at| view.tableau().column(at).face_up().to_vec(),
        session.selection,
        reply,
    )
}

pub fn of_advice(Advice { consultation, fault }: &Advice, reply: Result<String>) -> Value {
    let (now @ Standing { view, plans: advice, pending }, log) =
        (&consultation.now, &consultation.log);
    let (held, correcting) = (consultation.selection, consultation.correcting);
    let advice = if correcting.is_some() { &[] } else { &advice[..] };
    let asking = match (correcting, pending) {
        (Some(Correcting::Naming(Selection { column, count })), _) => {
            Some(json!({ "column": column, "count": count, "possible": now.possible_cards() }))
        }
        (None, Some(pending)) => {
            Some(json!({ "column": pending.column - 1, "possible": now.possible_cards() }))
        }
        _ => None,
    };
    let remarks = [log.assumed.as_deref().map(tidied), consultation.whose_chances()];
    let own = json!({
        "advice": true,
        "title": format!("advice from {}, {}", consultation.bot.name(), words::count(view.suits().count(), "suit")),
        "remarks": remarks.into_iter().flatten().collect::<Vec<_>>(),
        "reopen": { "mode": "saved", "game": log.game_id },
        "saved_as": fault.is_none().then_some(&log.game_id),
        "unsaved": fault,
        "persons_turn": view.status() == Status::Playing || correcting.is_some(),
        "cursor": log.steps.len(),
        "can_go_forward": !advice.is_empty() && pending.is_none(),
        "hint": advice.first().filter(|_| held.is_none()).map(|best| page_move(best.plan[0])),
        "plans": plans(advice, view, true),
        "outcome": Outcome::of(view),
        "asking": asking,
        "correcting": correcting.is_some(),
    });
    with_table(own, &now.shown(), |at| now.face_up(at), held, reply.map(|_| consultation.prompt()))
}

fn with_table(
    mut state: Value,
    view: &View,
    face_up: impl Fn(usize) -> Vec<Card>,
    held: Option<Selection>,
    reply: Result<String>,
) -> Value {
    let columns = view.tableau().columns().enumerate().map(|(at, column)| {
        json!({ "face_down": column.face_down(), "cards": face_up(at), "block": column.block().len() })
    });
    let cause = reply.as_ref().err().and_then(|cause| cause.downcast_ref());
    state["caught_up"] = (cause == Some(&Interruption::CaughtUp)).into();
    let (refused, text) = (reply.is_err(), reply.unwrap_or_else(|cause| format!("{cause:#}")));
    state["suits"] = json!(view.suits());
    state["dealing"] = json!(view.dealing());
    state["columns"] = columns.collect();
    state["deals_left"] = view.deals_left().into();
    state["runs"] = json!(words::runs(view).map(Suit::letter).collect::<Vec<_>>());
    state["selection"] = json!(held);
    state["destinations"] = held.map_or(Vec::new(), |held| held.destinations(view)).into();
    state["takers"] =
        (0..COLUMNS).filter(|&to| held.is_some_and(|held| held.all_fit(view, to))).collect();
    let text = if refused { tidied(&text) } else { text };
    state["reply"] = json!({ "text": with_symbols(&text), "refused": refused });
    state
}

fn plans(prospects: &[Prospect], view: &View, has_chances: bool) -> Vec<Value> {
    let prospects = &prospects[..prospects.len().min(words::SHOWN_PLANS)];
    let plan = |(Prospect { plan, chance, .. }, summary): (&Prospect, String)| {
        let steps: Vec<_> =
            words::steps(plan, *view).iter().map(|step| with_symbols(step)).collect();
        json!({ "chance": has_chances.then_some(chance), "words": with_symbols(&summary), "steps": steps })
    };
    prospects.iter().zip(words::summaries(prospects, view)).map(plan).collect()
}

fn page_move(known: Move) -> Value {
    let Move::Shift { from, to, count } = known else { return json!({ "kind": "deal" }) };
    json!({ "kind": "shift", "from": from, "to": to, "count": count })
}
