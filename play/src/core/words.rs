//! What the front ends say of a session.

use itertools::Itertools;
use serde_json::Value;
use spider_gym_agents::{Note, Prospect};
use spider_gym_env::{COLUMNS, Card, Dealing, Loss, Move, Status, Suit, View};
pub use spider_gym_eval::words::*;
use spider_gym_eval::{Outcome, Record};
use spider_gym_io::printable;
use spider_gym_solver::Verdict;

use crate::core::attempt::{Began, Details, Origin};
use crate::core::selection::Selection;
use crate::core::session::Session;

/// A bot's own plan and its rivals.
pub const SHOWN_PLANS: usize = 3;
/// As many as fit on a line.
const SHOWN_MOVES: usize = 6;

pub const RESULT_STANDS: &str = "This game's result stands. A different move begins a new attempt.";

pub fn title(game: &Record) -> String {
    let relaxed = if game.dealing == Dealing::Relaxed { ", relaxed" } else { "" };
    format!("{}, {}{relaxed}", game.deal, count(game.suits.count(), "suit"))
}

/// The title, and then how the deal was come by and where the attempt began.
pub fn full_title(game: &Record, details: &Details) -> String {
    let origin = match &details.origin {
        Origin::Day(date) => Some(format!("deal of the day for {date}")),
        Origin::Grade(grade) => Some(grade.to_string()),
        _ => game.picked.then(|| "picked by difficulty".to_owned()),
    };
    let began = match details.began {
        Began::Fresh => None,
        Began::Again => Some("played again".to_owned()),
        Began::Retry(first) => Some(format!("retry from move {first}")),
        Began::TakeOver(first) => Some(format!("taken over at move {first}")),
    };
    [Some(title(game)), origin, began].iter().flatten().join(", ")
}

pub fn outcome(outcome: Outcome) -> String {
    match outcome {
        Outcome::Truncated => "stopped at the move limit".to_owned(),
        other => other.to_string(),
    }
}

/// A player's name, or `you` if it is the person's.
pub fn called<'a>(session: &Session, player: &'a str, you: &'a str) -> &'a str {
    if session.you.as_deref() == Some(player) { you } else { player }
}

/// Writes each card in a message as it looks on the table: `TS` as `10♠`.
pub fn with_symbols(text: &str) -> String {
    let piece = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        match word.parse::<Card>().ok().filter(|card| card.to_string() == word) {
            Some(card) => format!("{card:#}{}", &piece[word.len()..]),
            None => piece.to_owned(),
        }
    };
    text.split_inclusive([' ', '-']).map(piece).collect()
}

pub fn last_move(session: &Session, describe: fn(Move, &View) -> String) -> String {
    let Session { last: Some((played, before)), cursor, header, .. } = session else {
        return String::new();
    };
    let mover = called(session, header.mover(*cursor), "you");
    let by = header.stints.first().map(|_| format!(", by {mover}"));
    let said = format!("Move {cursor}{}: {}.", by.unwrap_or_default(), describe(*played, before));
    match session.view().runs() - before.runs() {
        0 => said,
        runs => format!("{said} That completes {}.", count(runs, "run")),
    }
}

pub fn took_back(moves: usize) -> String {
    let cost =
        if moves > 1 { " Each undo costs 2 points, and redo brings the moves back." } else { "" };
    format!("Took back {}.{cost}", count(moves, "move"))
}

/// Where the cards in hand can go, and then each part of them that can go elsewhere.
pub fn selection(view: &View, held: Option<Selection>) -> String {
    let Some(held) = held else { return String::new() };
    let source = view.tableau().column(held.column).face_up();
    let sentence = |count: usize| {
        let takes = |&to: &usize| held.to(view, to) == Ok(Move::shift(held.column, to, count));
        let places: Vec<_> = (0..COLUMNS).filter(takes).map(|to| (to + 1).to_string()).collect();
        let part = cards(&source[source.len() - count..]);
        match &places[..] {
            [] => (count == held.count).then(|| format!("{part} has nowhere to go.")),
            [only] => Some(format!("{part} can go to column {only}.")),
            [others @ .., last] => {
                Some(format!("{part} can go to column {} or {last}.", others.join(", ")))
            }
        }
    };
    (1..=held.count).rev().filter_map(sentence).join(" ")
}

/// The suit of each run that has left.
pub fn runs(view: &View) -> impl Iterator<Item = Suit> {
    Suit::ALL.into_iter().flat_map(|suit| std::iter::repeat_n(suit, view.runs_of(suit)))
}

/// How the score comes about.
pub fn score(session: &Session) -> String {
    let (view, undos) = (session.view(), session.undos());
    format!(
        "500 to start, less 1 for each of {} and 2 for each of {}, plus 100 for each of {}.",
        count(view.moves() as usize, "move"),
        count(undos as usize, "undo"),
        count(view.runs(), "run")
    )
}

pub fn hint(agent: &str, advice: Option<Move>, view: &View) -> String {
    let Some(chosen) = advice else { return would_resign(agent) };
    format!("Hint from {agent}: {}.", describe(chosen, view))
}

pub fn would_resign(agent: &str) -> String {
    format!("{agent} finds no way to make progress, and would resign.")
}

/// What a bot had to say of its choice, and a line for each of its best plans.
pub fn thought(session: &Session) -> Vec<String> {
    let Some(thought) = session.thought() else { return Vec::new() };
    let plans = thought.weighed.iter().flat_map(|weighed| plans(&weighed.0, thought.has_chances));
    thought.note.iter().map(note).chain(plans).collect()
}

pub fn note(note: &Note) -> String {
    let field = |(name, value): (&String, &Value)| match value {
        Value::String(text) => format!("{name}: {}", text.split_whitespace().join(" ")),
        value => format!("{name}: {value}"),
    };
    printable(&note.iter().map(field).join("; "))
}

/// A rival is shown from where it differs from the first.
fn plans(plans: &[Prospect], has_chances: bool) -> impl Iterator<Item = String> {
    let parts = plans.iter().enumerate().map(|(at, Prospect { plan, chance, .. })| {
        let shared = plans[0].plan.iter().zip(plan).take_while(|(a, b)| at > 0 && a == b).count();
        let skipped = shared.min(plan.len().saturating_sub(1));
        let gap = if skipped > 0 { "… " } else { "" };
        let moves = format!("{gap}{}", brief(&plan[skipped..], SHOWN_MOVES));
        (if at == 0 { "Plan" } else { "Rival" }, 100.0 * chance, moves)
    });
    // Two may differ only in moves that there is no room for.
    let shown = parts.unique_by(|(.., moves)| moves.clone()).take(SHOWN_PLANS);
    shown.map(move |(lead, percent, moves)| match has_chances {
        true => format!("{lead}: {percent:.1}% to win by {moves}"),
        false => format!("{lead}: {moves}"),
    })
}

/// The verdict alone: a winning line would give the hidden cards away.
pub fn verdict(verdict: &Verdict) -> String {
    let finding = match verdict {
        Verdict::Won(_) => "says this can still be won",
        Verdict::Unwinnable => "says this can't be won",
        Verdict::Unknown => "can't tell whether this can be won",
    };
    format!("The solver, which sees every card, {finding}.")
}

/// The announcement of the game's end.
pub fn ending(session: &Session) -> Option<String> {
    let (header, outcome) = (&session.header, session.outcome()?);
    let who = called(session, header.finisher(session.cursor, outcome), "You");
    let moves = count(session.cursor, "move");
    let how = match (outcome, session.view().status(), &header.forfeit) {
        (_, Status::Won, _) => {
            let first = header.stints.last().map_or(1, |stint| stint.first_move);
            let share =
                if first > 1 { format!(", playing from move {first}") } else { String::new() };
            format!("won in {moves}{share}, with a score of {}!", session.score())
        }
        (_, Status::Lost(Loss::NoMoves), _) => {
            "lost: the stock is gone, and no card can move.".into()
        }
        (_, Status::Lost(_), _) => {
            "lost: too few cards are left to fill ten columns and deal.".into()
        }
        (Outcome::Truncated, ..) => format!("reached the limit of {moves}."),
        (.., Some(cause)) => format!("forfeited: {cause}"),
        _ => format!("resigned after {moves}."),
    };
    Some(format!("{who} {how}"))
}

/// The game's end in a few words, to set beside others.
pub fn result(session: &Session) -> String {
    let outcome = outcome(session.outcome().unwrap_or(Outcome::Unfinished));
    let (runs, moves) = (count(session.view().runs(), "run"), count(session.cursor, "move"));
    format!("{outcome}: {runs}, {moves}, score {}", session.score())
}
