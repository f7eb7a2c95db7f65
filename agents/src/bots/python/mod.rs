//! `python`: any player that the Python package's `evaluate` takes, in a process of its own.

mod messages;
mod server;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use messages::{Analysed, Question, Turn, VERSION};
use serde::de::DeserializeOwned;
use serde_json::json;
pub use server::serve_python_player;
use spider_gym_env::View;
use spider_gym_io::{excerpt, expand_home};

use super::exec::{MAX_SECONDS, Pool, Program};
use crate::{Agent, AnalysedCandidate, Bot, BotError, Choice, Identity, Note, Options, Prospect};

/// Names the interpreter.
const INTERPRETER: &str = "SPIDER_PYTHON";
const USUAL_INTERPRETER: &str = if cfg!(windows) { "python" } else { "python3" };
/// Loading a large net is slow.
const USUAL_SECONDS: f64 = 600.0;

pub fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    let seconds = options.take_within("seconds", MAX_SECONDS)?.unwrap_or(USUAL_SECONDS);
    let settings = json!({
        "observation": options.take::<String>("observation")?,
        "forbid_repeats": options.take::<bool>("forbid_repeats")?,
        "resign": options.take::<String>("resign")?,
        "version": options.take::<String>("version")?,
    });
    let rest = options.take_rest().unwrap_or_default();
    let (file, name) = rest.rsplit_once(':').ok_or_else(|| {
        BotError::Other(
            "`python` needs a file and a player in it, as in python:bot.py:policy".into(),
        )
    })?;
    if let Some((_, setting)) = name.split_once(',') {
        return Err(options.refusal("python", setting));
    }
    let failure = |cause: String| BotError::Other(format!("python:{rest}: {cause}"));
    let file = expand_home(Path::new(file.trim()));
    if !file.is_file() {
        return Err(failure(format!("there is no file {}", file.display())));
    }

    let python = std::env::var(INTERPRETER).unwrap_or_else(|_| USUAL_INTERPRETER.to_owned());
    let (file, settings) = (file.to_string_lossy(), settings.to_string());
    let words = [&python, "-m", "spider_gym._serve", &file, name.trim(), &settings];
    let pool = Arc::new(Pool::new(words.map(str::to_owned).into(), seconds));
    let identity = describe(&pool).map_err(|cause| {
        let is_missing = cause.contains("named 'spider_gym'") || cause.starts_with("can't start");
        let advice = format!(". Set {INTERPRETER} to a Python that has the package spider_gym");
        failure(cause + if is_missing { &advice } else { "" })
    })?;
    let bot = Bot::by_view("python", move |first, seed| PythonAgent {
        pool: Arc::clone(&pool),
        first: *first,
        seed,
        move_limit: None,
        program: None,
        note: None,
        prospects: Vec::new(),
        waited: Duration::ZERO,
    });
    Ok(Bot { identity, ..bot })
}

fn describe(pool: &Pool) -> Result<Identity, String> {
    let mut program = pool.take()?;
    let (version, identity): (String, _) =
        ask(&mut program, &Question::Describe, &mut Duration::default())?;
    pool.keep(program);
    match &version[..] {
        VERSION => Ok(identity),
        _ => Err(format!("this command is version {VERSION}, but Python has spider_gym {version}")),
    }
}

fn ask<T: DeserializeOwned>(
    program: &mut Program,
    question: &Question,
    waited: &mut Duration,
) -> Result<T, String> {
    let read = |line: &str| {
        serde_json::from_str(line).map_err(|_| format!("Python wrote `{}`", excerpt(line)))
    };
    program.ask(question, waited, read).map_err(|cause| cause + &program.process.last_words())
}

struct PythonAgent {
    pool: Arc<Pool>,
    first: View,
    seed: u64,
    move_limit: Option<u32>,
    program: Option<Program>,
    note: Option<Note>,
    prospects: Vec<Prospect>,
    waited: Duration,
}

impl PythonAgent {
    /// A process that fails is dropped, which ends it.
    fn ask<T: DeserializeOwned>(&mut self, question: &Question) -> Result<T, String> {
        let mut program = self.program.take().map_or_else(|| self.start(), Ok)?;
        let answer = ask(&mut program, question, &mut self.waited)?;
        self.program = Some(program);
        Ok(answer)
    }

    /// The time that Python takes to load the player is no game's.
    fn start(&self) -> Result<Program, String> {
        let Self { first, seed, move_limit, .. } = *self;
        let (mut program, start) =
            (self.pool.take()?, Question::Start { first: first.into(), seed, move_limit });
        ask(&mut program, &start, &mut Duration::default()).map(|()| program)
    }
}

impl Agent for PythonAgent {
    /// An exception ends an evaluation, as it does in Python.
    fn choose(&mut self, view: &View) -> Choice {
        let Turn { choice, note, prospects } = match self.ask(&Question::Choose((*view).into())) {
            Ok(turn) => turn,
            Err(cause) => return Choice::Abort(cause),
        };
        self.note = note;
        if let Some(new) = prospects {
            self.prospects =
                new.into_iter().map(|(plan, chance)| Prospect::new(plan, chance)).collect();
        }
        choice.map_or_else(Choice::Forfeit, Choice::from)
    }

    fn analyse(&mut self, view: &View) -> Result<Vec<AnalysedCandidate>, String> {
        let sent: Result<Vec<Analysed>, String> = self.ask(&Question::Analyse((*view).into()))?;
        let found = sent?.into_iter().map(AnalysedCandidate::try_from);
        found.collect::<Result<_, _>>().map_err(|cause| cause.to_string())
    }

    fn set_move_limit(&mut self, moves: u32) {
        self.move_limit = Some(moves);
    }

    fn prospects(&self) -> &[Prospect] {
        &self.prospects
    }

    fn note(&self) -> Option<&Note> {
        self.note.as_ref()
    }

    fn time_waited(&self) -> Duration {
        self.waited
    }
}

impl Drop for PythonAgent {
    fn drop(&mut self) {
        if let Some(program) = self.program.take() {
            self.pool.keep(program);
        }
    }
}
