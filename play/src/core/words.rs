//! What the front ends say.

use serde_json::Value;
use spider_gym_agents::{Note, Prospect};
use spider_gym_env::{Card, Dealing, Loss, Move, Status, View};
use spider_gym_eval::Outcome;
use spider_gym_io::printable;
use spider_gym_solver::Verdict;

use crate::core::session::Session;

const SHOWN_RIVALS: usize = 2;
/// As many as fit on a line.
const SHOWN_MOVES: usize = 6;

pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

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
            Some(card) => format!("{}{}{}", rank(card), card.suit().symbol(), &piece[word.len()..]),
            None => piece.to_owned(),
        }
    };
    text.split_inclusive([' ', '-']).map(piece).collect()
}

pub fn rank(card: Card) -> String {
    card.to_string()[..1].replace('T', "10")
}

fn cards(cards: &[Card]) -> String {
    match cards {
        [first, .., last] => format!("{first}-{last}"),
        _ => cards.iter().map(Card::to_string).collect(),
    }
}

/// A move that is legal in `view`, with its notation first.
fn describe(chosen: Move, view: &View) -> String {
    let Move::Shift { from, to, count } = chosen else { return chosen.to_string() };
    let source = view.tableau().column(from.into()).face_up();
    let onto = view.tableau().column(to.into()).top();
    let onto = onto.map_or("the empty column".to_owned(), |card| card.to_string());
    format!("{chosen}, {} to {onto}", cards(&source[source.len() - usize::from(count)..]))
}

pub fn last_move(session: &Session) -> String {
    let Some((played, before)) = session.last() else { return String::new() };
    let runs = match session.view().runs() - before.runs() {
        0 => String::new(),
        runs => format!(" That completes {}.", count(runs, "run")),
    };
    format!("Move {}: {}.{runs}", session.cursor(), describe(played, before))
}

pub fn selection(session: &Session) -> String {
    let Some(held) = session.selection else { return String::new() };
    let source = session.view().tableau().column(held.column).face_up();
    let places: Vec<_> =
        held.destinations(session.view()).iter().map(|to| (to + 1).to_string()).collect();
    let held = cards(&source[source.len() - held.count..]);
    match &places[..] {
        [] => format!("{held} has nowhere to go."),
        [only] => format!("{held} can go to column {only}."),
        [others @ .., last] => format!("{held} can go to column {} or {last}.", others.join(", ")),
    }
}

pub fn hint(agent: &str, advice: Option<Move>, view: &View) -> String {
    match advice {
        Some(chosen) => format!("Hint from {agent}: {}.", describe(chosen, view)),
        None => format!("{agent} finds no way to make progress, and would resign."),
    }
}

/// At most so many moves of a plan: its first ones, and its last.
pub fn brief(plan: &[Move], most: usize) -> String {
    let mut words: Vec<_> = plan.iter().map(Move::to_string).collect();
    if plan.len() > most {
        words.splice(most - 1..plan.len() - 1, ["…".to_owned()]);
    }
    words.join(" ")
}

/// What a bot had to say of its choice, and its best plans.
pub fn prospects(session: &Session) -> Vec<String> {
    session.note().map(note).into_iter().chain(plans(session)).collect()
}

fn note(note: Note) -> String {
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
    let prospects = session.prospects();
    let Some((best, rivals)) = prospects.split_first() else { return Vec::new() };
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
    [line("Plan", best, 0)].into_iter().chain(rivals.iter().take(SHOWN_RIVALS).map(rival)).collect()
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
    let who = if session.is_persons_turn() { "You" } else { session.player() };
    let moves = count(session.cursor(), "move");
    Some(match (session.outcome()?, session.view().status(), &session.header().forfeit) {
        (_, Status::Won, _) => {
            format!("{who} won in {moves}, with a score of {}!", session.score())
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
