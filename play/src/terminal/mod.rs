//! The full-screen front end.

mod app;
mod fold;
mod input;
mod screen;
#[cfg(test)]
mod tests;
mod theme;

use std::io::{self, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableMouseCapture, EnableMouseCapture};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use spider_gym_eval::cli::note;

use crate::{House, Session, Showing};
use app::App;
use theme::Theme;

/// How soon a signal is noticed while nothing else happens.
const IDLE: Duration = Duration::from_millis(200);

/// Shows the games in turn, until the person quits.
pub fn run<'a>(
    house: &'a House,
    sessions: impl Iterator<Item = Result<Session>> + 'a,
    showing: Showing,
) -> Result<()> {
    let Some(mut app) = App::new(house, Box::new(sessions), showing, Theme::from_environment())?
    else {
        return Ok(());
    };
    let told_to_end = listen_for_signals()?;
    let screen = FullScreen::enter().context("can't take over the terminal")?;
    let mut terminal = Terminal::new(CrosstermBackend::new(stdout()))?;
    let mut last_step = Instant::now();
    while !app.is_done && !told_to_end.load(Ordering::Relaxed) {
        let area = terminal.draw(|frame| screen::draw(&app, frame))?.area;
        let wait = app.pause_between_moves().map(|pause| pause.saturating_sub(last_step.elapsed()));
        if event::poll(wait.unwrap_or(IDLE).min(IDLE))? {
            input::handle(&mut app, &event::read()?, area)?;
        } else if wait.is_some_and(|wait| wait <= IDLE) {
            last_step = Instant::now();
            app.step();
        }
    }
    drop((terminal, screen));
    if app.has_saved {
        note(format_args!("Your games are saved in {}", house.saves_path().display()));
    }
    Ok(())
}

/// These would otherwise end the program with the terminal still taken over.
fn listen_for_signals() -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for &signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}

/// Gives the terminal back when it is dropped, or before a panic's message is printed.
struct FullScreen;

impl FullScreen {
    fn enter() -> io::Result<Self> {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            Self::leave();
            usual(panic);
        }));
        terminal::enable_raw_mode()?;
        let screen = Self;
        execute!(stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        Ok(screen)
    }

    fn leave() {
        // If the terminal is gone, there is nothing to give back.
        let _ = execute!(stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}

impl Drop for FullScreen {
    fn drop(&mut self) {
        Self::leave();
    }
}
