//! Takes the terminal over, and gives it back however the program ends.

use std::io::{self, IsTerminal, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use ratatui::crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyModifiers,
};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};

const WATCH_EVERY: Duration = Duration::from_millis(50);

pub struct Takeover {
    pub events: Receiver<Event>,
}

impl Takeover {
    pub fn begin() -> io::Result<Self> {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            usual(panic);
        }));
        let must_end = Arc::new(AtomicBool::new(false));
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&must_end))?;
        }
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::clone(&must_end))?;

        terminal::enable_raw_mode()?;
        let takeover = Self { events: read_events(Arc::clone(&must_end)) };
        execute!(stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        // The main thread may be deep in a bot's search, and every move is saved already.
        thread::spawn(move || {
            while !must_end.load(Ordering::Relaxed) && stdout().is_terminal() {
                thread::sleep(WATCH_EVERY);
            }
            // Holding the lock keeps another frame from being drawn.
            let _last_word = stdout().lock();
            give_back();
            std::process::exit(0);
        });
        Ok(takeover)
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        give_back();
    }
}

/// Reads on a thread of its own, so that Ctrl-C is seen at once.
fn read_events(must_end: Arc<AtomicBool>) -> Receiver<Event> {
    let (sender, events) = mpsc::channel();
    thread::spawn(move || {
        while let Ok(event) = event::read() {
            let is_interrupt = event.as_key_press_event().is_some_and(|key| {
                key.modifiers.contains(KeyModifiers::CONTROL)
                    && matches!(key.code, KeyCode::Char('c' | 'd'))
            });
            if is_interrupt {
                must_end.store(true, Ordering::Relaxed);
            } else if sender.send(event).is_err() {
                break;
            }
        }
    });
    events
}

fn give_back() {
    // If the terminal is gone, there is nothing to give back.
    let _ = execute!(stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}
