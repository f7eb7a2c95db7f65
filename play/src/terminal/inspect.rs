//! For checking an environment or a bot: the hidden cards, and what an agent is given.

use std::fs::{self, File};

use anyhow::{Context, Result};
use itertools::Itertools;
use spider_gym_env::{Action, Column, Compact, Masker, Observation, Potential, Status, View};
use spider_gym_eval::Evaluation;
use spider_gym_io::write_json;

use crate::{Controller, Session};

/// What is shown beside the table.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Showing {
    /// Show the hidden cards
    #[arg(long)]
    pub hidden: bool,
    /// Show what an agent is given: its observation, its mask and the rewards
    #[arg(long)]
    pub inspect: bool,
}

/// A line for each column, which suits a screen reader better than a grid does.
pub fn columns(view: &View) -> Vec<String> {
    let line = |(column, number): (Column<'_>, usize)| match column.face_down() {
        _ if column.is_empty() => format!("{number:>2}: empty"),
        0 => format!("{number:>2}: {}", column.face_up().iter().join(" ")),
        down => format!("{number:>2}: {down} down, {}", column.face_up().iter().join(" ")),
    };
    view.tableau().columns().zip(1..).map(line).collect()
}

pub fn hidden_cards(session: &Session) -> Vec<String> {
    let position = session.game.position();
    let piles = position.columns.iter().zip(position.face_down).map(|(all, down)| &all[..down]);
    let piles = piles.zip(1..).map(|(cards, number)| (format!("face down in {number}"), cards));
    let deals = position.stock.chunks(10).zip(1..);
    let deals = deals.map(|(cards, number)| (format!("deal {number} from now"), cards));
    let places = piles.chain(deals).filter(|(_, cards)| !cards.is_empty());
    places.map(|(place, cards)| format!("{place}: {}", cards.iter().join(" "))).collect()
}

/// The `compact` observation decoded again, the mask, and the last move's rewards.
pub fn given(session: &Session) -> Vec<String> {
    let (view, limit) = (session.view(), session.header.move_limit);
    let left = limit.unwrap_or(Evaluation::MOVE_LIMIT).saturating_sub(view.moves());
    let bytes = Compact::of(view, left.try_into().unwrap_or(u16::MAX)).to_vec();
    let (seen, left) = match Compact::decode(&bytes) {
        Ok(decoded) => decoded,
        Err(cause) => return vec![cause.to_string()],
    };
    let (deals, runs, unseen) = (seen.deals_left(), seen.runs(), seen.unseen_count());
    let mut lines = vec!["observation, decoded (suits 0 to 3 are shown as S, H, D, C):".to_owned()];
    lines.extend(columns(&seen));
    lines
        .push(format!("deals left {deals}, runs {runs}, unseen cards {unseen}, moves left {left}"));
    lines.push(format!("mask: {}", allowed(session)));
    if let Some((_, before)) = &session.last {
        let win = u8::from(view.status() == Status::Won);
        let score = i64::from(view.score(0)) - i64::from(before.score(0));
        let shaped = Potential::default().of(view) - Potential::default().of(before);
        lines.push(format!("last reward: win {win}, score {score:+}, shaped {shaped:+.3}"));
    }
    lines
}

/// Each allowed action and its move, under the mask settings of the game's agent.
fn allowed(session: &Session) -> String {
    let settings = session.header.settings.get("mask").cloned().unwrap_or_default();
    let mut masker = Masker::new(serde_json::from_value(settings).unwrap_or_default());
    let mut game = session.start.clone();
    let mut mask = masker.visit(game.view());
    for &played in &session.line[..session.cursor] {
        drop(game.play(played));
        mask = masker.visit(game.view());
    }
    let name = |action: Action| {
        action.to_move(game.view()).map_or("resign".to_owned(), |meant| meant.to_string())
    };
    mask.allowed().map(|action| format!("{}={}", action.index(), name(action))).join(" ")
}

/// Writes the position to a new file in the current folder, and says so. That is a peek.
pub fn save_position(controller: &Controller, session: &mut Session) -> Result<String> {
    controller.peek(session)?;
    let mut names = (1..).map(|number: u32| format!("position-{number}.json"));
    let name = names.find(|name| fs::symlink_metadata(name).is_err()).unwrap_or_default();
    File::create_new(&name)
        .and_then(|mut file| write_json(&mut file, &session.game.position()))
        .with_context(|| format!("can't write {name}"))?;
    Ok(format!("Saved as {name}, which --deals takes."))
}
