//! Keys and the mouse.

use anyhow::Result;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Rect;
use spider_gym_env::COLUMNS;

use super::app::{App, MOVES_PER_SECOND, Overlay};
use super::screen::{Spot, spot_at};
use crate::core::controller::Command;
use crate::core::selection::Handling;

pub fn handle(app: &mut App<'_>, event: &Event, area: Rect) -> Result<()> {
    match *event {
        Event::Key(key) if key.kind == KeyEventKind::Release => {}
        Event::Key(key) if key.modifiers.contains(KeyModifiers::CONTROL) => {}
        Event::Key(key) => match app.overlay.take() {
            Some(overlay) => overlay_key(app, &overlay, key.code)?,
            None => table_key(app, key.code)?,
        },
        Event::Mouse(mouse) => click(app, mouse, area),
        _ => {}
    }
    Ok(())
}

/// Any key closes an overlay.
fn overlay_key(app: &mut App<'_>, overlay: &Overlay, key: KeyCode) -> Result<()> {
    match (overlay, key) {
        (Overlay::ConfirmResign, KeyCode::Char('y')) => app.obey(Command::Resign),
        (Overlay::Rivals(rivals), KeyCode::Char(digit @ '1'..='9')) => {
            if let Some(rival) = rivals.get(digit as usize - '1' as usize) {
                app.watch(&rival.agent)?;
            }
        }
        (Overlay::Rivals(_), KeyCode::Char('n' | 'q' | 'u' | 'v')) => table_key(app, key)?,
        (Overlay::Review, KeyCode::Char(digit @ '1'..='9')) => {
            app.show_better_plan(digit as usize - '1' as usize)
        }
        _ => {}
    }
    Ok(())
}

fn table_key(app: &mut App<'_>, key: KeyCode) -> Result<()> {
    let agent = Some(app.bot_name().to_owned());
    match key {
        KeyCode::Char('q') => app.is_done = true,
        KeyCode::Char('?') | KeyCode::F(1) => app.overlay = Some(Overlay::Help),
        KeyCode::Char('n') => app.next_game()?,
        KeyCode::Char('a') => app.next_bot(),
        KeyCode::Char('b') => {
            app.obey(Command::HandOver { agent });
            app.is_paused = false;
        }
        KeyCode::Char('v') => app.review(),
        KeyCode::Char('x') => app.toggle_hidden(),
        KeyCode::Char('i') => app.showing.inspect = !app.showing.inspect,
        KeyCode::Char('s') => app.save_position(),
        KeyCode::Char('c') => app.theme.four_colours = !app.theme.four_colours,
        _ if app.session.is_persons_turn() => playing_key(app, key, agent),
        _ => watching_key(app, key),
    }
    Ok(())
}

fn playing_key(app: &mut App<'_>, key: KeyCode, agent: Option<String>) {
    let held = app.session.selection;
    let command = match (key, held) {
        (KeyCode::Char(digit @ '0'..='9'), _) => {
            let column = (digit as usize - '0' as usize + COLUMNS - 1) % COLUMNS;
            app.focus = app.focus.map(|_| column);
            Command::Handle(Handling::Touch { column, count: None })
        }
        (KeyCode::Left | KeyCode::Right, _) => {
            let step = if key == KeyCode::Right { 1 } else { COLUMNS - 1 };
            let from = app.focus.or(held.map(|held| held.column));
            app.focus = Some(from.map_or(0, |column| (column + step) % COLUMNS));
            return;
        }
        (KeyCode::Enter | KeyCode::Char(' '), _) => {
            Command::Handle(Handling::Touch { column: *app.focus.get_or_insert(0), count: None })
        }
        (KeyCode::Up, Some(held)) => {
            Command::Handle(Handling::Select { column: held.column, count: Some(held.count + 1) })
        }
        (KeyCode::Down, Some(held)) => {
            Command::Handle(Handling::Select { column: held.column, count: Some(held.count - 1) })
        }
        (KeyCode::Char('m'), Some(held)) => {
            Command::Handle(Handling::Send { column: held.column, count: Some(held.count) })
        }
        (KeyCode::Esc, _) => Command::Deselect,
        (KeyCode::Char('d'), _) => Command::deal(),
        (KeyCode::Char('u') | KeyCode::Backspace, _) => Command::Back,
        (KeyCode::Char('r'), _) => Command::Forward,
        (KeyCode::Char('R') | KeyCode::Home, _) => Command::Seek { to: 0 },
        (KeyCode::Char('h'), _) => Command::Hint { agent },
        (KeyCode::Char('w'), _) => return app.ask_solver(),
        (KeyCode::Char('g'), _) if app.session.outcome().is_none() => {
            app.overlay = Some(Overlay::ConfirmResign);
            return;
        }
        _ => return,
    };
    app.obey(command);
}

fn watching_key(app: &mut App<'_>, key: KeyCode) {
    let command = match key {
        KeyCode::Char(' ') => return app.is_paused = !app.is_paused,
        KeyCode::Char('+' | '=') | KeyCode::Up => {
            return app.speed = (app.speed + 1).min(MOVES_PER_SECOND.len() - 1);
        }
        KeyCode::Char('-') | KeyCode::Down => return app.speed = app.speed.saturating_sub(1),
        KeyCode::Right => Command::Forward,
        KeyCode::Left => Command::Back,
        KeyCode::Home => Command::Seek { to: 0 },
        KeyCode::End => Command::Seek { to: usize::MAX },
        KeyCode::Char('p') => Command::TakeOver,
        _ => return,
    };
    app.is_paused = true;
    app.obey(command);
}

fn click(app: &mut App<'_>, mouse: MouseEvent, area: Rect) {
    let is_press = matches!(mouse.kind, MouseEventKind::Down(_));
    if is_press && app.overlay.take().is_some() || !app.session.is_persons_turn() {
        return;
    }
    let held = app.session.selection;
    let command = match (mouse.kind, spot_at(app, area, mouse.column, mouse.row)) {
        (MouseEventKind::Down(MouseButton::Left), Some(Spot::Stock)) => Command::deal(),
        (MouseEventKind::Down(MouseButton::Left), Some(Spot::Cards { column, count })) => {
            Command::Handle(Handling::Touch { column, count })
        }
        (MouseEventKind::Down(MouseButton::Right), Some(Spot::Cards { column, count })) => {
            Command::Handle(Handling::Send { column, count })
        }
        // The end of a drag.
        (MouseEventKind::Up(MouseButton::Left), Some(Spot::Cards { column, .. }))
            if held.is_some_and(|held| held.column != column) =>
        {
            Command::Handle(Handling::Touch { column, count: None })
        }
        _ => return,
    };
    app.focus = None;
    app.obey(command);
}
