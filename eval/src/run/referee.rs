//! Referees one game, whoever plays it and however they are asked.

use std::time::Duration;

use spider_gym_agents::{Choice, Note};
use spider_gym_env::{Game, Move, View};

use crate::records::NoteTaker;
use crate::{Outcome, Played, Record, Recorded};

/// Holds a game's hidden cards, checks its player's choices, and writes its record.
pub struct Referee {
    game: Game,
    record: Record,
    moves: Vec<Move>,
    notes: NoteTaker,
}

impl Referee {
    /// For the game that a record with no moves describes.
    pub fn new(header: Record) -> Result<Self, String> {
        let game =
            header.deal.game(header.suits, header.dealing).map_err(|cause| cause.to_string())?;
        let mut referee =
            Self { game, record: header, moves: Vec::new(), notes: NoteTaker::default() };
        referee.record.result = referee.ending();
        Ok(referee)
    }

    /// All that the player may be shown.
    pub fn view(&self) -> &View {
        self.game.view()
    }

    /// How many moves remain before the move limit.
    pub fn moves_left(&self) -> u32 {
        self.record.move_limit.unwrap_or(Record::MAX_MOVES).saturating_sub(self.view().moves())
    }

    /// Whether the game has ended.
    pub fn is_over(&self) -> bool {
        self.record.result.is_some()
    }

    /// Keeps what the player says of the choice that it is about to give.
    pub fn note(&mut self, note: Note) {
        self.notes.add(&mut self.record, note);
    }

    /// Carries a choice out, unless the game is over. An illegal move forfeits the game. An error
    /// says why there can be no game, and is never a loss.
    pub fn hear(&mut self, choice: Choice) -> Result<(), String> {
        let resigned = Some(Outcome::Resigned);
        (self.record.result, self.record.forfeit) = match choice {
            _ if self.is_over() => return Ok(()),
            Choice::Play(chosen) => match self.game.play(chosen) {
                Ok(_) => {
                    self.moves.push(chosen);
                    self.record.moves.push(chosen.to_string());
                    (self.ending(), None)
                }
                Err(rule) => (resigned, Some(format!("illegal move {chosen}: {rule}"))),
            },
            Choice::Forfeit(cause) => (resigned, Some(cause)),
            Choice::Abort(cause) => return Err(format!("{}: {cause}", self.record.agent)),
            _ => (resigned, None),
        };
        Ok(())
    }

    /// The record, and how the game went. `time` is what its player took.
    pub fn finish(mut self, time: Duration) -> (Record, Recorded) {
        let outcome = *self.record.result.get_or_insert(Outcome::Unfinished);
        let played = Played::new(&self.record, self.game.view(), outcome, Some(time));
        (self.record, (played, self.moves))
    }

    fn ending(&self) -> Option<Outcome> {
        Outcome::of(self.view()).or((self.moves_left() == 0).then_some(Outcome::Truncated))
    }
}
