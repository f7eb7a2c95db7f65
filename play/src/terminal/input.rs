//! Keys and the mouse.

use anyhow::Result;
use ratatui::crossterm::event::KeyCode::{self, Char};
use ratatui::crossterm::event::MouseButton::{Left, Right};
use ratatui::crossterm::event::MouseEventKind::{Down, Up};
use ratatui::crossterm::event::{Event, KeyModifiers, MouseEvent};
use ratatui::layout::Rect;
use spider_gym_env::COLUMNS;

use super::app::{App, MOVES_PER_SECOND, Overlay};
use super::inspect::save_position;
use super::screen::{Spot, spot_at};
use crate::core::command::Command;
use crate::core::selection::Selection;

pub fn handle(app: &mut App<'_>, event: &Event, area: Rect) -> Result<()> {
    match *event {
        Event::Key(key) if key.is_release() || key.modifiers.contains(KeyModifiers::CONTROL) => {}
        Event::Key(key) => press(app, key.code)?,
        Event::Mouse(mouse) => click(app, mouse, area),
        _ => {}
    }
    Ok(())
}

/// Any key closes an overlay.
fn press(app: &mut App<'_>, key: KeyCode) -> Result<()> {
    let place = |digit: char| digit as usize - '1' as usize;
    match (app.overlay.take(), key) {
        (Some(Overlay::ConfirmResign), Char('y')) => app.obey(Command::Resign),
        (Some(Overlay::Rivals(rivals)), Char(digit @ '1'..='9')) => {
            if let Some(rival) = rivals.get(place(digit)) {
                app.show(app.controller.watch(&app.session.header, Some(&rival.agent))?);
            }
        }
        (Some(Overlay::Review), Char(digit @ '1'..='9')) => app.show_better_plan(place(digit)),
        (Some(Overlay::Rivals(_)), Char('n' | 'q' | 'u' | 'v')) => press(app, key)?,
        (Some(_), _) => {}
        (_, Char('q')) => app.is_done = true,
        (_, Char('?') | KeyCode::F(1)) => app.overlay = Some(Overlay::Help),
        (_, Char('n')) => app.next_game()?,
        (_, Char('a')) => app.next_bot(),
        (_, Char('b')) => {
            app.obey(Command::HandOver { agent: Some(app.bot_name()) });
            app.is_paused = false;
        }
        (_, Char('v')) => app.review(),
        (_, Char('x')) => app.toggle_hidden(),
        (_, Char('i')) => app.showing.inspect = !app.showing.inspect,
        (_, Char('s')) => app.reply = save_position(app.controller, &mut app.session),
        (_, Char('c')) => app.theme.four_colours = !app.theme.four_colours,
        _ if app.session.is_persons_turn() => playing_key(app, key),
        _ => watching_key(app, key),
    }
    Ok(())
}

fn playing_key(app: &mut App<'_>, key: KeyCode) {
    let command = match (key, app.session.selection) {
        (Char(digit @ '0'..='9'), _) => {
            let column = (digit as usize - '0' as usize + COLUMNS - 1) % COLUMNS;
            app.focus = app.focus.map(|_| column);
            Command::Touch { column, count: None }
        }
        (KeyCode::Left | KeyCode::Right, held) => {
            let step = if key == KeyCode::Right { 1 } else { COLUMNS - 1 };
            let from = app.focus.or(held.map(|held| held.column));
            return app.focus = Some(from.map_or(0, |column| (column + step) % COLUMNS));
        }
        (KeyCode::Enter | Char(' '), _) => {
            Command::Touch { column: *app.focus.get_or_insert(0), count: None }
        }
        (KeyCode::Up | KeyCode::Down, Some(Selection { column, count })) => {
            let count = if key == KeyCode::Up { count + 1 } else { count - 1 };
            Command::Select { column, count: Some(count) }
        }
        (Char('m'), Some(held)) => Command::Send { column: held.column, count: Some(held.count) },
        (KeyCode::Esc, _) => Command::Deselect,
        (Char('d'), _) => Command::deal(),
        (Char('u') | KeyCode::Backspace, _) => Command::Back,
        (Char('r'), _) => Command::Forward,
        (Char('R') | KeyCode::Home, _) => Command::Seek { to: 0 },
        (Char('h'), _) => Command::Hint { agent: Some(app.bot_name()) },
        (Char('w'), _) => return app.ask_solver(),
        (Char('g'), _) if app.session.outcome().is_none() => {
            return app.overlay = Some(Overlay::ConfirmResign);
        }
        _ => return,
    };
    app.obey(command);
}

fn watching_key(app: &mut App<'_>, key: KeyCode) {
    let fastest = MOVES_PER_SECOND.len() - 1;
    let command = match key {
        Char(' ') => return app.is_paused = !app.is_paused,
        Char('+' | '=') | KeyCode::Up => return app.speed = fastest.min(app.speed + 1),
        Char('-') | KeyCode::Down => return app.speed = app.speed.saturating_sub(1),
        KeyCode::Right => Command::Forward,
        KeyCode::Left => Command::Back,
        KeyCode::Home => Command::Seek { to: 0 },
        KeyCode::End => Command::Seek { to: usize::MAX },
        Char('p') => Command::TakeOver,
        _ => return,
    };
    app.is_paused = true;
    app.obey(command);
}

fn click(app: &mut App<'_>, mouse: MouseEvent, area: Rect) {
    let closes_overlay = matches!(mouse.kind, Down(_)) && app.overlay.take().is_some();
    if closes_overlay || !app.session.is_persons_turn() {
        return;
    }
    let ends_drag = |column| app.session.selection.is_some_and(|held| held.column != column);
    let command = match (mouse.kind, spot_at(app, area, mouse.column, mouse.row)) {
        (Down(Left), Some(Spot::Stock)) => Command::deal(),
        (Down(Left), Some(Spot::Cards(column, count))) => Command::Touch { column, count },
        (Down(Right), Some(Spot::Cards(column, count))) => Command::Send { column, count },
        (Up(Left), Some(Spot::Cards(column, count))) if ends_drag(column) => {
            Command::Touch { column, count }
        }
        _ => return,
    };
    app.focus = None;
    app.obey(command);
}
