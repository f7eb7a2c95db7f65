//! What is said to a program, and what it may answer. `docs/exec.md` describes it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use spider_gym_env::View;
use spider_gym_io::excerpt;

use crate::Choice;

const VERSION: u64 = 1;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Message<'a> {
    Start { protocol: u64, seed: u32 },
    Turn(&'a View),
}

impl Message<'_> {
    pub fn start(seed: u32) -> Self {
        Self::Start { protocol: VERSION, seed }
    }
}

/// Checks the answer to [`Message::Start`].
pub fn read_greeting(line: &str) -> Result<(), String> {
    #[derive(Deserialize)]
    struct Greeting {
        protocol: u64,
    }
    match read::<Greeting>(line, &format!(r#"{{"protocol":{VERSION}}}"#))?.protocol {
        VERSION => Ok(()),
        other => Err(format!("the program speaks protocol {other}, not {VERSION}")),
    }
}

/// Reads the answer to [`Message::Turn`].
pub fn read_choice(line: &str, view: &View) -> Result<Choice, String> {
    #[derive(Deserialize)]
    struct Answer {
        r#move: String,
    }
    let text = read::<Answer>(line, r#"{"move":"4>8:1"}"#)?.r#move;
    if text.trim().eq_ignore_ascii_case("resign") {
        return Ok(Choice::Resign);
    }
    let chosen = view.parse_move(&text);
    chosen.map(Choice::Play).map_err(|rule| format!("illegal move `{}`: {rule}", excerpt(&text)))
}

fn read<T: DeserializeOwned>(line: &str, example: &str) -> Result<T, String> {
    // Serde would take an array for the fields in order.
    let answer = serde_json::from_str(line).ok().filter(|_| line.starts_with('{'));
    answer.ok_or_else(|| {
        let advice = if line.starts_with('{') {
            ""
        } else {
            ": logs go to standard error, not standard output"
        };
        format!(
            "the program wrote `{}`, but a line such as {example} was due{advice}",
            excerpt(line)
        )
    })
}
