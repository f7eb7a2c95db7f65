//! Moves and plans in words, for every front end.

use spider_gym_env::{Card, Move, Status, View};

use spider_gym_agents::Prospect;
use spider_gym_agents::planner::view_after_moves;

/// Such as "empties column 4, then turns a card in column 7". `start` is where the plan starts.
pub fn in_words(start: &View, plan: &[Move]) -> String {
    ending_in(start, plan, "looks again")
}

/// `otherwise` is its ending if it shows no card and doesn't win.
pub(super) fn ending_in(start: &View, plan: &[Move], otherwise: &str) -> String {
    let (mut view, mut steps) = (*start, Vec::new());
    for &played in plan {
        let Move::Shift { from, to, count } = played else { break };
        let from = usize::from(from);
        if let Some(suit) = view.carry(from, to.into(), count.into()) {
            steps.push(format!("completes a run of {suit:?}").to_lowercase());
        }
        let step = format!("empties column {}", from + 1);
        let is_empty = |view: &View| view.tableau().column(from).is_empty();
        if is_empty(&view) && !is_empty(start) && !steps.contains(&step) {
            steps.push(step);
        }
    }
    let end = view_after_moves(start, plan);
    if end.status() == Status::Won {
        return "wins".to_owned();
    }
    match suited_links(&end) - suited_links(start) {
        0 => {}
        more @ 1.. => steps.push(format!("joins {} in suit", count(more.unsigned_abs(), "card"))),
        fewer => steps.push(format!("splits {} in suit", count(fewer.unsigned_abs(), "pair"))),
    }
    if let ([], [Move::Shift { from, to, count: cards }, ..]) = (&steps[..], plan) {
        let (card, host) =
            (moved(start, *from, *cards)[0], start.tableau().column((*to).into()).top());
        let place = host.map_or("in an empty column".to_owned(), |host| format!("on {host}"));
        steps.push(format!("puts {card} {place}"));
        let others = plan[1..].iter().filter(|&&next| next != Move::Deal).count();
        steps.extend((others > 0).then(|| format!("makes {}", count(others, "more move"))));
    }
    let mut columns = end.tableau().columns();
    let turned = columns.position(|column| column.top().is_none() && !column.is_empty());
    let ending = match (turned, end.tableau().empty_columns().len()) {
        _ if plan.last() == Some(&Move::Deal) => "deals".to_owned(),
        (Some(column), 0) => format!("turns a card in column {}", column + 1),
        (Some(column), empty) => {
            format!("turns a card in column {}, with {} empty", column + 1, count(empty, "column"))
        }
        (None, _) => otherwise.to_owned(),
    };
    if steps.is_empty() { ending } else { format!("{}, then {ending}", steps.join(", ")) }
}

/// The cards that lie on the next higher one of their suit, those in finished runs included.
fn suited_links(view: &View) -> isize {
    let blocks = view.tableau().columns().flat_map(|column| column.blocks());
    (blocks.map(|block| block.len() - 1).sum::<usize>() + 12 * view.runs()) as isize
}

/// What each plan does. One that sounds like a better one also names the first move that differs.
pub fn summaries(plans: &[Prospect], view: &View) -> Vec<String> {
    let plain: Vec<_> = plans.iter().map(|prospect| in_words(view, &prospect.plan)).collect();
    let summary = |(at, words): (usize, &String)| {
        let own = &plans[at].plan;
        let alike = plans[..at].iter().zip(&plain).filter(|(_, other)| *other == words);
        let in_common = |other: &[Move]| other.iter().zip(own).take_while(|(a, b)| a == b).count();
        let shared = alike.map(|(other, _)| in_common(&other.plan)).max();
        match shared.and_then(|shared| steps(own, *view).into_iter().nth(shared)) {
            Some(step) => format!("{words}, but by {step}"),
            None => words.clone(),
        }
    };
    plain.iter().enumerate().map(summary).collect()
}

/// Each move of a plan, spelt out.
pub fn steps(plan: &[Move], mut view: View) -> Vec<String> {
    let step = |&chosen: &Move| {
        let words = spelt_out(chosen, &view);
        view = view_after_moves(&view, &[chosen]);
        words
    };
    plan.iter().map(step).collect()
}

/// A move that is legal in `view`, with no notation: "9H-7H from column 4 onto TS in column 8".
pub fn spelt_out(chosen: Move, view: &View) -> String {
    let Move::Shift { from, to, count } = chosen else { return "a deal from the stock".to_owned() };
    let place = match view.tableau().column(to.into()).top() {
        Some(card) => format!("onto {card} in column {}", to + 1),
        None => format!("into the empty column {}", to + 1),
    };
    format!("{} from column {} {place}", cards(moved(view, from, count)), from + 1)
}

/// A move that is legal in `view`, with its notation first.
pub fn describe(chosen: Move, view: &View) -> String {
    let Move::Shift { from, to, count } = chosen else { return chosen.to_string() };
    let onto = view.tableau().column(to.into()).top();
    let onto = onto.map_or("the empty column".to_owned(), |card| card.to_string());
    format!("{chosen}, {} to {onto}", cards(moved(view, from, count)))
}

/// The last so many cards of a column.
fn moved(view: &View, from: u8, count: u8) -> &[Card] {
    let source = view.tableau().column(from.into()).face_up();
    &source[source.len() - usize::from(count)..]
}

/// At most so many moves of a plan: its first ones, and its last.
pub fn brief(plan: &[Move], most: usize) -> String {
    let mut words = notation(plan);
    if plan.len() > most {
        words.splice(most - 1..plan.len() - 1, ["…".to_owned()]);
    }
    words.join(" ")
}

/// Each move as records have it.
pub fn notation(moves: &[Move]) -> Vec<String> {
    moves.iter().map(Move::to_string).collect()
}

/// A block, by its first card and its last.
pub fn cards(cards: &[Card]) -> String {
    match cards {
        [first, .., last] => format!("{first}-{last}"),
        _ => cards.iter().map(Card::to_string).collect(),
    }
}

/// Such as "1 run" or "2 runs".
pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}
