//! Reviews of a person's games, and the better plans in them.

use anyhow::Result;
use spider_gym_eval::{Analyses, Played, Record, Reviewer};

use crate::core::controller::{Command, Controller};
use crate::core::session::Session;

impl Controller {
    /// A game's record, for a review. That of one's own unfinished game counts as a hint.
    pub(crate) fn record_to_review(&self, session: &mut Session) -> Result<Record> {
        let reply = self.obey(session, Command::Peek);
        anyhow::ensure!(!reply.refused, reply.text);
        Ok(session.record())
    }
}

/// How a game went, with its review.
pub fn review(record: &Record) -> Result<Played> {
    let (replay, mut analyses) = (record.replay()?, Analyses::default());
    analyses.reviewer = Some(Reviewer::default());
    let mut played = Played::new(record, replay.end.view(), replay.outcome, None);
    analyses.complete(&mut played, &replay.start, &replay.moves).map_err(anyhow::Error::msg)?;
    Ok(played)
}

/// A recorded game after `at` moves. With some moves `instead`, they are the reviewer's, and
/// replace the rest.
pub fn variation(mut record: Record, at: usize, instead: Vec<String>) -> Result<Session> {
    if !instead.is_empty() {
        record.moves.truncate(at);
        record.stints.retain(|stint| stint.first_move <= at);
        let agent = Reviewer::default().rival.name().to_owned();
        record.stints.push(spider_gym_eval::Stint { first_move: at + 1, agent });
        record.moves.extend(instead);
        (record.result, record.forfeit) = (None, None);
        record.move_notes.clear();
    }
    let replay = record.replay()?;
    let mut session = Session::replay(record, replay);
    session.seek(at);
    Ok(session)
}
