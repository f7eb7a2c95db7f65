//! For checking an environment or a bot: the hidden cards, and what an agent is given.

use std::fs::OpenOptions;
use std::io::ErrorKind;

use anyhow::{Context, Result};
use spider_gym_env::{
    Action, Card, Compact, MaskSettings, Masker, Observation, Potential, Status, View,
};
use spider_gym_eval::Evaluation;
use spider_gym_io::write_json;

use crate::core::session::Session;

/// What is shown beside the table.
#[derive(Clone, Copy, Default)]
pub struct Showing {
    /// The hidden cards.
    pub hidden: bool,
    /// What an agent is given.
    pub inspect: bool,
}

pub fn list(cards: &[Card]) -> String {
    cards.iter().map(Card::to_string).collect::<Vec<_>>().join(" ")
}

/// A line for each column, which suits a screen reader better than a grid does.
pub fn columns(view: &View) -> Vec<String> {
    let line = |(column, number): (spider_gym_env::Column<'_>, usize)| match column.face_down() {
        _ if column.is_empty() => format!("{number:>2}: empty"),
        0 => format!("{number:>2}: {}", list(column.face_up())),
        down => format!("{number:>2}: {down} down, {}", list(column.face_up())),
    };
    view.tableau().columns().zip(1..).map(line).collect()
}

pub fn hidden_cards(session: &Session) -> Vec<String> {
    let position = session.game().position();
    let piles =
        position.columns.iter().zip(position.face_down).zip(1..).filter(|((_, down), _)| *down > 0);
    let piles = piles
        .map(|((cards, down), number)| format!("face down in {number}: {}", list(&cards[..down])));
    let deals = position
        .stock
        .chunks(10)
        .zip(1..)
        .map(|(cards, number)| format!("deal {number} from now: {}", list(cards)));
    piles.chain(deals).collect()
}

/// The `compact` observation decoded again, the mask, and the last move's rewards.
pub fn given(session: &Session) -> Vec<String> {
    let moves_left = session
        .header()
        .move_limit
        .unwrap_or(Evaluation::MOVE_LIMIT)
        .saturating_sub(session.view().moves());
    let bytes = Compact::of(session.view(), moves_left.try_into().unwrap_or(u16::MAX)).to_vec();
    let (seen, moves_left) = match Compact::decode(&bytes) {
        Ok(decoded) => decoded,
        Err(cause) => return vec![cause.to_string()],
    };
    let (deals, runs, unseen) = (seen.deals_left(), seen.runs(), seen.unseen_count());
    let mut lines = vec!["observation, decoded (suits 0 to 3 are shown as S, H, D, C):".to_owned()];
    lines.extend(columns(&seen));
    lines.push(format!(
        "deals left {deals}, runs {runs}, unseen cards {unseen}, moves left {moves_left}"
    ));
    lines.push(format!("mask: {}", allowed(session).join(" ")));
    if let Some((_, before)) = session.last() {
        let (after, potential) = (session.view(), Potential::default());
        let (win, score) = (
            u8::from(after.status() == Status::Won),
            i64::from(after.score(0)) - i64::from(before.score(0)),
        );
        lines.push(format!(
            "last reward: win {win}, score {score:+}, shaped {:+.3}",
            potential.of(after) - potential.of(before)
        ));
    }
    lines
}

/// Each allowed action and its move, under the mask settings of the game's agent.
fn allowed(session: &Session) -> Vec<String> {
    let settings =
        session.header().settings.get("mask").cloned().map(serde_json::from_value::<MaskSettings>);
    let (mut masker, mut game) =
        (Masker::new(settings.and_then(Result::ok).unwrap_or_default()), session.start().clone());
    let mut mask = masker.visit(game.view());
    for &played in &session.line()[..session.cursor()] {
        drop(game.play(played));
        mask = masker.visit(game.view());
    }
    let name = |action: Action| {
        action.to_move(game.view()).map_or("resign".to_owned(), |meant| meant.to_string())
    };
    mask.allowed().map(|action| format!("{}={}", action.index(), name(action))).collect()
}

/// Writes the position to a new file in the current folder, and says so.
pub fn save_position(session: &Session) -> Result<String> {
    let mut number = 0;
    loop {
        number += 1;
        let name = format!("position-{number}.json");
        match OpenOptions::new().write(true).create_new(true).open(&name) {
            Err(taken) if taken.kind() == ErrorKind::AlreadyExists => {}
            file => {
                let written =
                    file.and_then(|mut file| write_json(&mut file, &session.game().position()));
                written.with_context(|| format!("can't write {name}"))?;
                return Ok(format!("Saved as {name}, which --deals takes."));
            }
        }
    }
}
