//! Takes the terminal over, and gives it back however the program ends.

use std::io::{self, IsTerminal, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use ratatui::crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyModifiers,
};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use spider_gym_agents::GuardedAgent;

const WATCH_EVERY: Duration = Duration::from_millis(50);
/// A `q` waits so many of those for the main thread to take any event.
const PATIENCE: u32 = 6;

pub struct Takeover {
    events: Receiver<Event>,
    signals: Arc<Signals>,
}

#[derive(Default)]
struct Signals {
    must_end: Arc<AtomicBool>,
    /// How many events the main thread has taken, and how many there were up to the last `q`.
    taken: AtomicUsize,
    last_quit: AtomicUsize,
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
        let signals = Arc::new(Signals::default());
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&signals.must_end))?;
        }
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::clone(&signals.must_end))?;

        terminal::enable_raw_mode()?;
        let takeover =
            Self { events: read_events(Arc::clone(&signals)), signals: Arc::clone(&signals) };
        execute!(stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        // The main thread may be deep in a bot's search, and every move is saved already.
        thread::spawn(move || {
            let (mut waited, mut before) = (0, 0);
            while !signals.must_end.load(Ordering::Relaxed)
                && stdout().is_terminal()
                && waited < PATIENCE
            {
                thread::sleep(WATCH_EVERY);
                let taken = signals.taken.load(Ordering::Relaxed);
                let is_stuck = taken == before && taken < signals.last_quit.load(Ordering::Relaxed);
                (waited, before) = (if is_stuck { waited + 1 } else { 0 }, taken);
            }
            // Holding the lock keeps another frame from being drawn.
            let _last_word = stdout().lock();
            give_back();
            std::process::exit(0);
        });
        Ok(takeover)
    }

    pub fn next_event(&self, wait: Duration) -> Result<Event, RecvTimeoutError> {
        self.events
            .recv_timeout(wait)
            .inspect(|_| _ = self.signals.taken.fetch_add(1, Ordering::Relaxed))
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        give_back();
    }
}

/// Reads on a thread of its own, so that Ctrl-C and `q` are seen at once.
fn read_events(signals: Arc<Signals>) -> Receiver<Event> {
    let (sender, events) = mpsc::channel();
    thread::spawn(move || {
        let mut sent = 0;
        while let Ok(event) = event::read() {
            let is_interrupt = event.as_key_press_event().is_some_and(|key| {
                key.modifiers.contains(KeyModifiers::CONTROL)
                    && matches!(key.code, KeyCode::Char('c' | 'd'))
            });
            if is_interrupt {
                signals.must_end.store(true, Ordering::Relaxed);
                continue;
            }
            sent += 1;
            if event.as_key_press_event() == Some(KeyCode::Char('q').into()) {
                signals.last_quit.store(sent, Ordering::Relaxed);
            }
            if sender.send(event).is_err() {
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
