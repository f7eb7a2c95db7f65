//! A plan in words: "empties column 4, then turns a card in column 7".

use spider_gym_env::{Move, Status, Suit, View};

use crate::planner::view_after_moves;

/// `otherwise` is its ending if it shows no card and doesn't win.
pub fn in_words(start: &View, plan: &[Move], otherwise: &str) -> String {
    let (mut view, mut steps) = (*start, Vec::new());
    for &played in plan {
        let Move::Shift { from, to, count } = played else { break };
        let from = usize::from(from);
        if let Some(suit) = view.carry(from, to.into(), count.into()) {
            steps.push(format!("completes a run of {}", name(suit)));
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
        more @ 1.. => steps.push(format!("joins {} in suit", counted(more, "card"))),
        fewer => steps.push(format!("splits {} in suit", counted(-fewer, "pair"))),
    }
    if let ([], [Move::Shift { from, to, count }, ..]) = (&steps[..], plan) {
        let [source, target] = [from, to].map(|&index| start.tableau().column(index.into()));
        let card = source.face_up()[source.face_up().len() - usize::from(*count)];
        let place =
            target.top().map_or("in an empty column".to_owned(), |host| format!("on {host}"));
        steps.push(format!("puts {card} {place}"));
        let others = plan[1..].iter().filter(|&&next| next != Move::Deal).count() as isize;
        steps.extend((others > 0).then(|| format!("makes {}", counted(others, "more move"))));
    }
    let mut columns = end.tableau().columns();
    let turned = columns.position(|column| column.top().is_none() && !column.is_empty());
    let ending = match (turned, end.tableau().empty_columns().len() as isize) {
        _ if plan.last() == Some(&Move::Deal) => "deals".to_owned(),
        (Some(column), 0) => format!("turns a card in column {}", column + 1),
        (Some(column), empty) => {
            format!(
                "turns a card in column {}, with {} empty",
                column + 1,
                counted(empty, "column")
            )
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

fn counted(count: isize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

fn name(suit: Suit) -> String {
    format!("{suit:?}").to_lowercase()
}
