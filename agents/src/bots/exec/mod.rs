//! `exec`: any program plays, over lines of JSON.

mod files;
mod log;
mod pool;
mod process;
mod program;
mod protocol;

use std::sync::Arc;
use std::time::Duration;

pub(super) use pool::Pool;
pub(super) use program::Program;
use protocol::Message;
use spider_gym_env::View;

use crate::{Agent, Bot, BotError, Choice, Note, Options};

const USUAL_SECONDS: f64 = 10.0;
pub(super) const MAX_SECONDS: f64 = 86_400.0;

pub fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    let seconds = options.take_within("seconds", MAX_SECONDS)?.unwrap_or(USUAL_SECONDS);
    let version = options.take::<String>("version")?;
    let words = split(&options.take_rest().unwrap_or_default()).map_err(BotError::Other)?;
    // Whoever states a version answers for it, so a log that the command names may then change.
    let content = version.is_none().then(|| files::content(&words)).transpose();
    let pool = Pool::new(words, seconds);
    // A mistyped command is an error now, before any file is made.
    pool.keep(pool.take().map_err(BotError::Other)?);
    let pool = Arc::new(pool);
    let start = move |seed| ExecAgent {
        pool: Arc::clone(&pool),
        seed: seed as u32,
        program: None,
        note: Note::new(),
        waited: Duration::ZERO,
        mishap: None,
    };
    let mut bot = Bot::new("exec", start).with_setting("seconds", seconds);
    let advice = "add `,version=1` to its name, and change that whenever the bot changes";
    match content {
        Ok(hash) => bot.identity.content = hash,
        Err(cause) => bot.identity.doubt = Some(format!("{cause}: {advice}")),
    }
    Ok(bot)
}

fn split(command: &str) -> Result<Vec<String>, String> {
    // On Windows a backslash parts folders, so `shlex` gets a character that no command has.
    let backslash = if cfg!(windows) { "\0" } else { "\\" };
    let escaped = command.replace('\\', backslash);
    let words = shlex::split(&escaped);
    let words = words.ok_or_else(|| format!("a quote is not closed in the command {command}"))?;
    // A comment would swallow one more word too.
    if shlex::split(&format!("{escaped} more")).is_some_and(|longer| longer == words) {
        return Err(format!("put quotes round the word that starts with `#` in {command}"));
    }
    Ok(words.iter().map(|word| word.replace(backslash, "\\")).collect())
}

struct ExecAgent {
    pool: Arc<Pool>,
    /// Small enough for any language's numbers and generators.
    seed: u32,
    program: Option<Program>,
    note: Note,
    waited: Duration,
    mishap: Option<String>,
}

impl ExecAgent {
    /// A program that has agreed to start a game. A new one has seen no card when it fails, so its
    /// failure is no result of play.
    fn call(&mut self) -> Result<Program, String> {
        loop {
            let mut program = self.pool.take()?;
            let has_played = program.is_sound;
            let start = Message::Start { protocol: protocol::VERSION, seed: self.seed };
            match program.ask(&start, &mut self.waited, protocol::read_greeting) {
                Ok(()) => return Ok(program),
                // What a program did after its last game is no fault of this one.
                Err(_) if has_played && program.has_left() => {}
                Err(cause) if has_played => {
                    self.mishap = Some(cause + &program.process.last_words())
                }
                Err(cause) => {
                    return Err(format!("no greeting: {cause}{}", program.process.last_words()));
                }
            }
        }
    }

    /// A program that fails is dropped, which ends it.
    fn ask(&mut self, view: &View) -> Result<(Choice, Note), Choice> {
        let mut program =
            self.program.take().map_or_else(|| self.call(), Ok).map_err(Choice::Abort)?;
        let read = |line: &str| protocol::read_choice(line, view);
        let choice = program.ask(&Message::Turn(view), &mut self.waited, read);
        self.program = choice.is_ok().then_some(program);
        choice.map_err(Choice::Forfeit)
    }
}

impl Agent for ExecAgent {
    fn choose(&mut self, view: &View) -> Choice {
        let (choice, note) = self.ask(view).unwrap_or_else(|failure| (failure, Note::new()));
        self.note = note;
        choice
    }

    fn mishap(&self) -> Option<&str> {
        self.mishap.as_deref()
    }

    fn note(&self) -> Option<&Note> {
        Some(&self.note).filter(|note| !note.is_empty())
    }

    fn time_waited(&self) -> Duration {
        self.waited
    }
}

impl Drop for ExecAgent {
    fn drop(&mut self) {
        if let Some(program) = self.program.take() {
            self.pool.keep(program);
        }
    }
}
