//! A program's standard error, passed on to ours, with its end kept for a message.

use std::io::{self, Read, Write};
use std::process::ChildStderr;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use spider_gym_io::lock;

const KEPT_BYTES: usize = 2048;
const KEPT_LINES: usize = 5;
/// The pipe closes with the program, unless something that it started has left its process group.
const LAST_WAIT: Duration = Duration::from_millis(200);

pub struct Log {
    end: Arc<Mutex<Vec<u8>>>,
    /// Nothing is sent. It disconnects when all has been passed on.
    open: Receiver<()>,
}

impl Log {
    pub fn follow(mut pipe: ChildStderr) -> io::Result<Self> {
        let (end, (still_open, open)) = (Arc::<Mutex<Vec<u8>>>::default(), mpsc::channel());
        let kept = Arc::clone(&end);
        thread::Builder::new().spawn(move || {
            let (_still_open, mut chunk) = (still_open, [0; 8192]);
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let _ = io::stderr().write_all(&chunk[..length]);
                let mut end = lock(&kept);
                end.extend(&chunk[..length]);
                let excess = end.len().saturating_sub(KEPT_BYTES);
                end.drain(..excess);
            }
        })?;
        Ok(Self { end, open })
    }

    /// Lets the last of it through, once the program has ended.
    pub fn wait(&self) {
        let _ = self.open.recv_timeout(LAST_WAIT);
    }

    /// Its last lines, as one.
    pub fn last_lines(&self) -> String {
        self.wait();
        let end = lock(&self.end);
        let text = String::from_utf8_lossy(&end);
        let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        lines[lines.len().saturating_sub(KEPT_LINES)..].join(" | ")
    }
}
