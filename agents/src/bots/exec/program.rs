//! Questions to a running program, which may crash, babble or hang.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use spider_gym_io::{Stopwatch, lock};

use super::process::Process;

const MAX_LINE: u64 = 64 << 10;
/// How long a program gets to exit by itself, once one of its pipes is closed.
const GRACE: Duration = Duration::from_secs(1);
/// A program's exit closes no pipe that a child of its own still holds, so we look for it.
const LOOK_EVERY: Duration = Duration::from_millis(20);
/// How long a line that has been written may take to reach us.
const IN_FLIGHT: Duration = Duration::from_millis(250);

type Input = Arc<Mutex<Option<ChildStdin>>>;

pub struct Program {
    questions: Sender<Vec<u8>>,
    input: Input,
    hung_up: Option<Instant>,
    /// It disconnects when the program's output ends.
    answers: Receiver<Result<String, String>>,
    pub process: Process,
    patience: Duration,
    /// Its last answer was a good one.
    pub is_sound: bool,
}

impl Program {
    pub fn launch(name: &str, arguments: &[String], patience: Duration) -> io::Result<Self> {
        let (process, input, output) = Process::start(name, arguments)?;
        let input = Arc::new(Mutex::new(Some(input)));
        let shared = Arc::clone(&input);
        let ((questions, asked), (answered, answers)) = (mpsc::channel(), mpsc::channel());
        // A pipe has no time limit, for writing or for reading, but a channel does.
        thread::Builder::new().spawn(move || {
            let mut output = BufReader::new(output);
            let mut lines = asked.iter().map_while(|line| exchange(line, &shared, &mut output));
            lines.try_for_each(|line| answered.send(line))
        })?;
        Ok(Self { questions, input, hung_up: None, answers, process, patience, is_sound: false })
    }

    /// Whether it has exited with no sign of an error.
    pub fn has_left(&mut self) -> bool {
        self.process.exit_within(Duration::ZERO).is_some_and(|status| status.success())
    }

    /// Closes the program's input. Returns how long ago that was first done.
    pub fn hang_up(&mut self) -> Duration {
        // The lock is held only by a write that the program leaves unread.
        let _ = self.input.try_lock().map(|mut input| input.take());
        self.hung_up.get_or_insert_with(Instant::now).elapsed()
    }

    /// Adds its time to `waited`. After an error, the program must be asked nothing more.
    pub fn ask<T>(
        &mut self,
        message: &impl Serialize,
        waited: &mut Duration,
        read: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, String> {
        let watch = Stopwatch::start();
        let answer = self.line_after(message, &watch).and_then(|line| read(&line));
        *waited += watch.elapsed();
        self.is_sound = answer.is_ok();
        answer
    }

    fn line_after(
        &mut self,
        message: &impl Serialize,
        watch: &Stopwatch,
    ) -> Result<String, String> {
        let question = serde_json::to_vec(message).map_err(|cause| cause.to_string())?;
        // If nobody is listening, the answer's channel says so.
        let _ = self.questions.send(question);
        let answer = loop {
            let left = self.patience.saturating_sub(watch.elapsed());
            match self.answers.recv_timeout(LOOK_EVERY.min(left)) {
                Err(RecvTimeoutError::Timeout) => {}
                answer => break answer,
            }
            if self.process.exit_within(Duration::ZERO).is_some() {
                self.process.kill();
                break self.answers.recv_timeout(IN_FLIGHT);
            } else if left.is_zero() {
                return Err(self.why_silent());
            }
        };
        answer.map_err(|_| match self.process.exit_within(GRACE) {
            Some(status) => format!("the program ended ({status})"),
            None => "the program closed its output".to_owned(),
        })?
    }

    /// A program that holds its answer in a buffer writes it out when its input ends.
    fn why_silent(&mut self) -> String {
        self.hang_up();
        let advice = match self.answers.recv_timeout(IN_FLIGHT) {
            Ok(Ok(_)) => {
                "one came just after its input was closed, so flush standard output after each line, \
                 or if it does, allow more with `,seconds=N`"
            }
            _ => "if it is just slow, allow more with `,seconds=N`, and else flush each line",
        };
        format!("the program gave no answer in {} s: {advice}", self.patience.as_secs_f64())
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let waited = self.hang_up();
        if self.is_sound {
            self.process.exit_within(GRACE.saturating_sub(waited));
        }
    }
}

/// Writes a line, and reads the next that is not blank. There is none if the output ends.
fn exchange(
    mut question: Vec<u8>,
    input: &Input,
    output: &mut BufReader<ChildStdout>,
) -> Option<Result<String, String>> {
    question.push(b'\n');
    // What a program wrote before it exited counts, whether it exited before this write or after.
    if let Some(pipe) = &mut *lock(input) {
        let _ = pipe.write_all(&question);
    }
    loop {
        let mut line = Vec::new();
        let Ok(length @ 1..) = output.take(MAX_LINE + 1).read_until(b'\n', &mut line) else {
            return None;
        };
        if length as u64 > MAX_LINE {
            return Some(Err(format!("the program wrote a line of over {} KiB", MAX_LINE >> 10)));
        }
        match String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim() {
            "" => {}
            answer => return Some(Ok(answer.to_owned())),
        }
    }
}
