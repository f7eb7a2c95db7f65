//! Reviews of a person's games, and the better plans in them.

use anyhow::Result;
use spider_gym_eval::{Record, Review, Reviewer, Stint};

use crate::core::session::Session;

pub fn review(record: &Record) -> Result<Review> {
    Ok(Reviewer::default().review_game(&record.replay()?)?)
}

/// A recorded game after `at` moves. With some moves `instead`, they are the reviewer's, and
/// replace the rest.
pub fn variation(mut record: Record, at: usize, instead: Vec<String>) -> Result<Session> {
    if !instead.is_empty() {
        record.moves.truncate(at);
        record.stints.retain(|stint| stint.first_move <= at);
        let agent = Reviewer::default().rival.name().to_owned();
        record.stints.push(Stint { first_move: at + 1, agent });
        record.moves.extend(instead);
        (record.result, record.forfeit) = (None, None);
        record.move_notes.clear();
    }
    let replay = record.replay()?;
    let mut session = Session::replay(record, replay);
    session.seek(at);
    Ok(session)
}
