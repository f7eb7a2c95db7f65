//! What the front ends say of a session.

use serde_json::Value;
use spider_gym_agents::{Note, Prospect};
use spider_gym_env::{COLUMNS, Card, Dealing, Loss, Move, Status, Suit, View};
use spider_gym_eval::Outcome;
pub use spider_gym_eval::words::*;
use spider_gym_io::printable;
use spider_gym_solver::Verdict;

use crate::core::selection::Selection;
use crate::core::session::Session;

pub const SHOWN_RIVALS: usize = 2;
/// As many as fit on a line.
const SHOWN_MOVES: usize = 6;

pub fn title(session: &Session) -> String {
    let header = session.header();
    let relaxed = if header.dealing == Dealing::Relaxed { ", relaxed" } else { "" };
    format!("{}, {}{relaxed}", header.deal, count(header.suits.count(), "suit"))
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

pub fn rank(card: Card) -> String {
    card.to_string()[..1].replace('T', "10")
}

pub fn last_move(session: &Session) -> String {
    last_move_by(session, describe)
}

pub fn last_move_by(session: &Session, describe: fn(Move, &View) -> String) -> String {
    let Some((played, before)) = session.last() else { return String::new() };
    let runs = match session.view().runs() - before.runs() {
        0 => String::new(),
        runs => format!(" That completes {}.", count(runs, "run")),
    };
    let (number, header) = (session.cursor(), session.header());
    let by = if header.stints.is_empty() {
        String::new()
    } else {
        format!(", by {}", header.mover(number))
    };
    format!("Move {number}{by}: {}.{runs}", describe(played, before))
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
    (1..=held.count).rev().filter_map(sentence).collect::<Vec<_>>().join(" ")
}

/// The suit of each run that has left.
pub fn runs(view: &View) -> impl Iterator<Item = Suit> {
    Suit::ALL.into_iter().flat_map(|suit| std::iter::repeat_n(suit, view.runs_of(suit)))
}

/// How the score comes about.
pub fn score(session: &Session) -> String {
    let (view, undos) = (session.view(), session.header().undos.unwrap_or(0));
    format!(
        "500 to start, less 1 for each of {} and 2 for each of {}, plus 100 for each of {}.",
        count(view.moves() as usize, "move"),
        count(undos as usize, "undo"),
        count(view.runs(), "run")
    )
}

pub fn hint(agent: &str, advice: Option<Move>, view: &View) -> String {
    match advice {
        Some(chosen) => format!("Hint from {agent}: {}.", describe(chosen, view)),
        None => format!("{agent} finds no way to make progress, and would resign."),
    }
}

/// What a bot had to say of its choice, and its best plans.
pub fn prospects(session: &Session) -> Vec<String> {
    session.note().map(note).into_iter().chain(plans(session)).collect()
}

pub fn note(note: Note) -> String {
    let field = |(name, value): (String, Value)| match value {
        Value::String(text) => {
            format!("{name}: {}", text.split_whitespace().collect::<Vec<_>>().join(" "))
        }
        value => format!("{name}: {value}"),
    };
    printable(&note.into_iter().map(field).collect::<Vec<_>>().join("; "))
}

/// A line for each. A rival is shown from where it differs from the first.
fn plans(session: &Session) -> Vec<String> {
    let Some((best, rivals)) =
        session.weighed().and_then(|weighed| weighed.prospects.split_first())
    else {
        return Vec::new();
    };
    let line = |lead: &str, prospect: &Prospect, skipped: usize| {
        let (percent, gap) = (100.0 * prospect.chance, if skipped > 0 { "… " } else { "" });
        format!(
            "{lead}: {percent:.1}% to win by {gap}{}",
            brief(&prospect.plan[skipped..], SHOWN_MOVES)
        )
    };
    let rival = |rival: &Prospect| {
        let shared = best.plan.iter().zip(&rival.plan).take_while(|(a, b)| a == b).count();
        line("Rival", rival, shared.min(rival.plan.len().saturating_sub(1)))
    };
    let mut lines = vec![line("Plan", best, 0)];
    for rival in rivals.iter().map(rival) {
        // Two may differ only in moves that there is no room for.
        let moves = |line: &str| line.split_once(" by ").map(|(_, moves)| moves.to_owned());
        if lines.len() <= SHOWN_RIVALS && lines.iter().all(|known| moves(known) != moves(&rival)) {
            lines.push(rival);
        }
    }
    lines
}

/// The verdict alone: a winning line would give the hidden cards away.
pub fn verdict(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Won(_) => "The solver, which sees every card, says this can still be won.",
        Verdict::Unwinnable => "The solver, which sees every card, says this can't be won.",
        Verdict::Unknown => {
            "The solver, which sees every card, can't tell whether this can be won."
        }
    }
}

/// The announcement of the game's end.
pub fn ending(session: &Session) -> Option<String> {
    let finisher = session.header().finisher(session.cursor(), session.outcome()?);
    let who =
        if session.is_personal() && finisher == session.header().agent { "You" } else { finisher };
    let moves = count(session.cursor(), "move");
    Some(match (session.outcome()?, session.view().status(), &session.header().forfeit) {
        (_, Status::Won, _) => {
            let stint = session.header().stints.last().filter(|stint| stint.first_move > 1);
            let share = stint
                .map_or(String::new(), |stint| format!(", playing from move {}", stint.first_move));
            format!("{who} won in {moves}{share}, with a score of {}!", session.score())
        }
        (_, Status::Lost(Loss::NoMoves), _) => {
            format!("{who} lost: the stock is gone, and no card can move.")
        }
        (_, Status::Lost(Loss::TooFewCards), _) => {
            format!("{who} lost: too few cards are left to fill ten columns and deal.")
        }
        (Outcome::Truncated, ..) => format!("{who} reached the limit of {moves}."),
        (.., Some(cause)) => format!("{who} forfeited: {cause}"),
        _ => format!("{who} resigned after {moves}."),
    })
}

/// The game's end in a few words, to set beside others.
pub fn result(session: &Session) -> String {
    let outcome = session.outcome().unwrap_or(Outcome::Unfinished);
    let (runs, moves) = (count(session.view().runs(), "run"), count(session.cursor(), "move"));
    format!("{outcome}: {runs}, {moves}, score {}", session.score())
}
