//! The end that runs inside Python.

use std::io::{self, BufRead, Write};

use serde_json::json;

use super::messages::{Analysed, Question, Turn, VERSION};
use crate::{Agent, Bot, Choice, Identity, Prospect};

/// No more plans than this are sent, so that an answer fits on its line.
const MOST_PLANS: usize = 12;

/// Answers a `python:` agent's questions with a bot, until they end or the bot can't play.
#[doc(hidden)]
pub fn serve_python_player(
    bot: &Bot,
    identity: &Identity,
    questions: impl BufRead,
    mut answers: impl Write,
) -> io::Result<()> {
    let (mut playing, mut sent): (Option<Box<dyn Agent>>, _) = (None, Vec::new());
    for line in questions.lines() {
        let answer = match (serde_json::from_str(&line?)?, &mut playing) {
            (Question::Describe, _) => json!((VERSION, identity)),
            (Question::Start { first, seed, move_limit }, playing) => {
                let agent = playing.insert((bot.new_agent)(&first, seed));
                move_limit.into_iter().for_each(|moves| agent.set_move_limit(moves));
                sent.clear();
                json!(())
            }
            (Question::Choose(view), Some(agent)) => {
                json!(turn(agent.choose(&view), &**agent, &mut sent)?)
            }
            (Question::Analyse(view), Some(agent)) => json!(agent.analyse(&view).map(|found| {
                Vec::from_iter(found.into_iter().take(MOST_PLANS).map(Analysed::from))
            })),
            (_, None) => return Err(io::Error::other("no game has started")),
        };
        answers.write_all(format!("{answer}\n").as_bytes())?;
        answers.flush()?;
    }
    Ok(())
}

/// `sent` holds the prospects that the other end has.
fn turn(choice: Choice, agent: &dyn Agent, sent: &mut Vec<Prospect>) -> io::Result<Turn> {
    let choice = match choice {
        Choice::Play(chosen) => Ok(Some(chosen)),
        Choice::Resign => Ok(None),
        Choice::Forfeit(cause) => Err(cause),
        Choice::Abort(cause) => return Err(io::Error::other(cause)),
    };
    let prospects = (agent.prospects() != &sent[..]).then(|| {
        *sent = agent.prospects().to_vec();
        sent.iter().take(MOST_PLANS).map(|own| (own.plan.clone(), own.chance)).collect()
    });
    Ok(Turn { choice, note: agent.note().cloned(), prospects })
}
