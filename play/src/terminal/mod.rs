//! The full-screen front end.

pub mod advise;
mod app;
mod fold;
mod input;
mod inspect;
pub mod plain;
mod review;
mod screen;
mod takeover;
#[cfg(test)]
mod tests;
mod theme;

use std::io::stdout;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use app::App;
pub use inspect::Showing;
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use spider_gym_io::command::note;
use takeover::Takeover;

use crate::{Controller, Session};

/// Shows the games in turn, until the person quits.
pub fn run<'a>(
    controller: &'a Controller,
    mut sessions: impl Iterator<Item = Result<Session>> + 'a,
    showing: Showing,
) -> Result<()> {
    let Some(first) = sessions.next().transpose()? else { return Ok(()) };
    let mut app = App::new(controller, first, Box::new(sessions), showing);
    app.theme.colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let takeover = Takeover::begin().context("can't take over the terminal")?;
    let mut terminal = Terminal::new(CrosstermBackend::new(stdout()))?;
    let mut last_step = Instant::now();
    while !app.is_done {
        let area = terminal.draw(|frame| screen::draw(&app, frame))?.area;
        if app.do_slow_job() {
            continue;
        }
        let wait = app.pause_between_moves().map(|pause| pause.saturating_sub(last_step.elapsed()));
        match takeover.next_event(wait.unwrap_or(Duration::MAX)) {
            Ok(event) => input::handle(&mut app, &event, area)?,
            Err(RecvTimeoutError::Timeout) => {
                last_step = Instant::now();
                app.step();
            }
            Err(RecvTimeoutError::Disconnected) => bail!("can't read from the terminal"),
        }
    }
    drop((terminal, takeover));
    if app.has_saved {
        note(format_args!("Your games are saved in {}", controller.history.store.name()));
    }
    Ok(())
}
