//! What is said to a program, and what it may answer. `docs/agents.md` describes it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use spider_gym_env::View;
use spider_gym_io::excerpt;

use crate::{Choice, Note};

pub const VERSION: u64 = 1;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Message<'a> {
    Start { protocol: u64, seed: u32 },
    Turn(&'a View),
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

/// Reads the answer to [`Message::Turn`]: the choice, and the answer's other fields.
pub fn read_choice(line: &str, view: &View) -> Result<(Choice, Note), String> {
    #[derive(Deserialize)]
    struct Answer {
        r#move: String,
    }
    let text = read::<Answer>(line, r#"{"move":"4>8:1"}"#)?.r#move;
    // A field that can't be kept, such as a number too large for a float, is no reason to forfeit.
    let mut note: Note = serde_json::from_str(line).unwrap_or_default();
    note.remove("move");
    if text.trim().eq_ignore_ascii_case("resign") {
        return Ok((Choice::Resign, note));
    }
    let illegal = |rule| format!("illegal move `{}`: {rule}", excerpt(&text));
    Ok((Choice::Play(view.parse_move(&text).map_err(illegal)?), note))
}

fn read<T: DeserializeOwned>(line: &str, example: &str) -> Result<T, String> {
    // Serde would take an array for the fields in order.
    let is_object = line.starts_with('{');
    serde_json::from_str(line).ok().filter(|_| is_object).ok_or_else(|| {
        let advice =
            if is_object { "" } else { ": logs go to standard error, not standard output" };
        let line = excerpt(line);
        format!("the program wrote `{line}`, but a line such as {example} was due{advice}")
    })
}
