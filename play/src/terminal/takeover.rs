//! Takes the terminal over, and gives it back however the program ends.

use std::io::{self, IsTerminal, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use ratatui::crossterm::event::KeyCode::Char;
use ratatui::crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, KeyModifiers,
};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use spider_gym_agents::GuardedAgent;

const WATCH_EVERY: Duration = Duration::from_millis(50);
/// A `q` waits this long for the main thread to take each event up to it.
const PATIENCE: Duration = Duration::from_millis(300);

pub struct Takeover {
    events: Receiver<Event>,
    receipts: Sender<()>,
}

impl Takeover {
    pub fn begin() -> io::Result<Self> {
        let (usual, screens_thread) = (std::panic::take_hook(), thread::current().id());
        // A bot's panic only forfeits its game, on whichever thread it began.
        std::panic::set_hook(Box::new(move |panic| {
            if GuardedAgent::is_catching_panics() {
                usual(panic);
            } else if thread::current().id() == screens_thread {
                give_back();
                usual(panic);
            }
        }));
        let must_end = Arc::new(AtomicBool::new(false));
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&must_end))?;
        }
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::clone(&must_end))?;

        terminal::enable_raw_mode()?;
        let ((sender, events), (receipts, taken)) = (mpsc::channel(), mpsc::channel());
        let takeover = Self { events, receipts };
        execute!(stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        thread::spawn(move || read_events(&sender, &taken));
        thread::spawn(move || {
            while !must_end.load(Ordering::Relaxed) && stdout().is_terminal() {
                thread::sleep(WATCH_EVERY);
            }
            end_now();
        });
        Ok(takeover)
    }

    pub fn next_event(&self, wait: Duration) -> Result<Event, RecvTimeoutError> {
        self.events.recv_timeout(wait).inspect(|_| _ = self.receipts.send(()))
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        give_back();
    }
}

/// It has a thread of its own, so that Ctrl-C and `q` are seen at once.
fn read_events(events: &Sender<Event>, receipts: &Receiver<()>) {
    let mut sent = 0;
    while let Ok(event) = event::read() {
        let key = event.as_key_press_event().map(|key| (key.modifiers, key.code));
        if let Some((KeyModifiers::CONTROL, Char('c' | 'd'))) = key {
            end_now();
        } else if events.send(event).is_err() {
            return;
        }
        sent += 1;
        let is_late = |_| receipts.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout);
        if key == Some((KeyModifiers::NONE, Char('q')))
            && (0..std::mem::take(&mut sent)).any(is_late)
        {
            end_now();
        }
    }
}

/// The main thread may be deep in a bot's search, and every move is saved already.
fn end_now() -> ! {
    // Holding the lock keeps another frame from being drawn.
    let _last_word = stdout().lock();
    give_back();
    std::process::exit(0)
}

fn give_back() {
    // If the terminal is gone, there is nothing to give back.
    let _ = execute!(stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}
