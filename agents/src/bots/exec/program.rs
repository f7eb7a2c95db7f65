//! Questions to a running program, which may crash, babble or hang.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::process::Process;
use super::protocol::Message;

const MAX_LINE: u64 = 64 << 10;
/// How long a program gets to exit by itself, once one of its pipes is closed.
const GRACE: Duration = Duration::from_secs(1);

enum Fault {
    Closed,
    EndlessLine,
}

pub struct Program {
    /// Dropping it closes the program's input.
    questions: Option<Sender<Vec<u8>>>,
    hung_up: Option<Instant>,
    answers: Receiver<Result<String, Fault>>,
    process: Process,
    patience: Duration,
    /// Its last answer was a good one.
    is_sound: bool,
}

impl Program {
    pub fn launch(name: &str, arguments: &[String], patience: Duration) -> io::Result<Self> {
        let (process, mut input, output) = Process::start(name, arguments)?;
        let ((questions, asked), (answered, answers)) = (mpsc::channel(), mpsc::channel());
        // A pipe has no time limit, for writing or for reading, but a channel does.
        thread::Builder::new().spawn(move || {
            let mut output = BufReader::new(output);
            asked.iter().try_for_each(|line| answered.send(exchange(line, &mut input, &mut output)))
        })?;
        Ok(Self {
            questions: Some(questions),
            hung_up: None,
            answers,
            process,
            patience,
            is_sound: false,
        })
    }

    pub fn has_answered(&self) -> bool {
        self.is_sound
    }

    pub fn is_ours(&self) -> bool {
        self.process.is_ours()
    }

    /// Closes the program's input. Returns how long ago that was first done.
    pub fn hang_up(&mut self) -> Duration {
        self.questions = None;
        self.hung_up.get_or_insert_with(Instant::now).elapsed()
    }

    /// After an error, the program must be asked nothing more.
    pub fn ask<T>(
        &mut self,
        message: &Message<'_>,
        read: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, String> {
        let answer = self.line_after(message).and_then(|line| read(&line));
        self.is_sound = answer.is_ok();
        answer
    }

    fn line_after(&mut self, message: &Message<'_>) -> Result<String, String> {
        let question = serde_json::to_vec(message).map_err(|cause| cause.to_string())?;
        // If nobody is listening, the answer's channel says so.
        let _ = self.questions.as_ref().map(|questions| questions.send(question));
        let (wait, otherwise) = match self.answers.recv_timeout(self.patience) {
            Ok(Ok(line)) => return Ok(line),
            Ok(Err(Fault::EndlessLine)) => {
                return Err(format!("the program wrote a line of over {} KiB", MAX_LINE >> 10));
            }
            Ok(Err(Fault::Closed)) | Err(RecvTimeoutError::Disconnected) => {
                (GRACE, "the program closed its output".to_owned())
            }
            Err(RecvTimeoutError::Timeout) => {
                let seconds = self.patience.as_secs_f64();
                let advice = "flush each line, or allow more with `,seconds=N`";
                (Duration::ZERO, format!("the program gave no answer in {seconds} s: {advice}"))
            }
        };
        let status = self.process.exit_within(wait);
        Err(status.map_or(otherwise, |status| format!("the program ended ({status})")))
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

/// Writes a line, and reads the next that is not blank.
fn exchange(
    mut question: Vec<u8>,
    input: &mut ChildStdin,
    output: &mut BufReader<ChildStdout>,
) -> Result<String, Fault> {
    question.push(b'\n');
    // What a program wrote before it exited counts, whether it exited before this write or after.
    let _ = input.write_all(&question);
    loop {
        let mut line = Vec::new();
        match output.take(MAX_LINE + 1).read_until(b'\n', &mut line) {
            Ok(0) | Err(_) => return Err(Fault::Closed),
            Ok(length) if length as u64 > MAX_LINE => return Err(Fault::EndlessLine),
            Ok(_) => {}
        }
        match String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim() {
            "" => {}
            answer => return Ok(answer.to_owned()),
        }
    }
}
