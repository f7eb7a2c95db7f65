//! One game as someone follows it: a line of moves, a place in that line, and who plays on.

mod hands;
mod saving;
mod undoing;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use spider_gym_env::{Game, Move, View};
use spider_gym_eval::{Outcome, Record, Replay};

use crate::core::attempt::{Began, Details, Origin};
use crate::core::player::{Player, Thought};
use crate::core::selection::Selection;

/// No person plays this many, and it bounds what a server holds for a game.
const MAX_MOVES: usize = 100_000;

/// Who adds moves to the line.
enum Pilot {
    Person,
    /// With the place in the line at which it was handed the game.
    Bot(Box<Player>, usize),
    /// A saved game is being read.
    Nobody,
}

/// One game, with who plays it and how far it is being shown.
pub struct Session {
    /// Its record, but for the moves, which are in `line`.
    pub(crate) header: Record,
    /// What else is saved of it, if it is a person's.
    pub(crate) details: Details,
    /// The name that is put as "you".
    pub(crate) you: Option<String>,
    pub(crate) start: Game,
    pub(crate) line: Vec<Move>,
    /// How the line ends, if the rules don't say.
    ending: Option<Outcome>,
    /// How many of its moves have been played in `game`.
    pub(crate) cursor: usize,
    /// A person has stepped back from the end of a final attempt, which changes nothing in it.
    pub(crate) looks_back: bool,
    pub(crate) game: Game,
    /// The last of those, and the view before it.
    pub(crate) last: Option<(Move, View)>,
    pilot: Pilot,
    /// Those of bots, by the places of their choices in the line.
    thoughts: BTreeMap<usize, Thought>,
    /// It is kept while its hints are followed, since a new one might take the last move back.
    adviser: Option<Player>,
    pub(crate) hint: Option<Move>,
    pub(crate) selection: Option<Selection>,
    /// The bot's own game that this one was taken over from.
    pub(crate) set_aside: Option<Box<Session>>,
    pub(crate) saving: saving::Saving,
}

impl Session {
    /// A saved game, at its start.
    pub fn replay(mut header: Record, Replay { start, moves, outcome, .. }: Replay) -> Self {
        header.moves = Vec::new();
        let thought = |note| Thought { note: Some(note), ..Thought::default() };
        let thoughts = header.notes().map(|(at, note)| (at.saturating_sub(1), thought(note)));
        Self {
            thoughts: thoughts.collect(),
            header,
            details: Details::new(Origin::Unknown, Began::Fresh),
            you: None,
            game: start.clone(),
            start,
            line: moves,
            ending: matches!(outcome, Outcome::Resigned | Outcome::Truncated).then_some(outcome),
            cursor: 0,
            looks_back: false,
            last: None,
            pilot: Pilot::Nobody,
            adviser: None,
            hint: None,
            selection: None,
            set_aside: None,
            saving: Default::default(),
        }
    }

    /// What the player knows now.
    pub fn view(&self) -> &View {
        self.game.view()
    }

    pub(crate) fn score(&self) -> u32 {
        self.view().score(self.undos())
    }

    /// How the game has ended, if the cursor is at such an end.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        let is_at_end = self.cursor == self.line.len() && !self.looks_back;
        Outcome::of(self.view()).or(self.ending.filter(|_| is_at_end))
    }

    /// Whether a person has given up here, which an undo takes back by itself.
    pub(crate) fn has_given_up(&self) -> bool {
        self.is_persons_turn() && self.ending.is_some() && self.outcome().is_some()
    }

    pub(crate) fn expect_person(&self) -> Result<()> {
        ensure!(self.is_persons_turn(), "{} is playing: take the game over first", self.player());
        ensure!(self.outcome().is_none(), "the game is over");
        Ok(())
    }

    pub(crate) fn play(&mut self, chosen: Move) -> Result<()> {
        self.expect_person()?;
        ensure!(self.cursor < MAX_MOVES, "a game can't have more than {MAX_MOVES} moves");
        self.view().check(chosen)?;
        if self.line.get(self.cursor) == Some(&chosen) {
            self.seek(self.cursor + 1);
        } else {
            self.leave_line();
            self.add_move(chosen, None);
        }
        Ok(())
    }

    pub(crate) fn resign(&mut self) -> Result<()> {
        self.expect_person()?;
        self.leave_line();
        self.credit_next_move(None);
        self.ending = Some(Outcome::Resigned);
        self.go_to(self.cursor);
        Ok(())
    }

    /// Seeing the hidden cards of one's own unfinished game, or hearing from the solver that has
    /// seen them, counts as a hint. After its end, it makes the result final.
    pub(crate) fn note_peek(&mut self) {
        if self.is_personal() && self.record().result != Some(Outcome::Unfinished) {
            self.details.is_final = true;
        } else if self.is_personal() {
            add(&mut self.header.hints, 1);
        }
    }

    pub(crate) fn can_go_forward(&self) -> bool {
        let can_redo = self.is_persons_turn() && !self.details.undone.is_empty();
        self.cursor < self.line.len()
            || self.looks_back
            || (can_redo || self.is_bots_turn()) && self.outcome().is_none()
    }

    /// Plays the line's next move, or else an undone one or the bot's.
    pub(crate) fn forward(&mut self) -> Result<()> {
        if self.cursor < self.line.len() || self.looks_back {
            self.seek(self.cursor + 1);
        } else if self.outcome().is_none() {
            if self.is_persons_turn() { self.redo() } else { self.ask_bot() }?;
        }
        Ok(())
    }

    /// Goes forward until so many moves are played, or the game ends.
    pub(crate) fn play_to(&mut self, moves: usize) -> Result<()> {
        while self.cursor < moves && self.can_go_forward() {
            self.forward()?;
        }
        Ok(())
    }

    /// Plays a checked move at the line's end. It is the present player's, unless it is `by` another.
    fn add_move(&mut self, chosen: Move, by: Option<String>) {
        let undone = &mut self.details.undone;
        let is_redo = undone.first().is_some_and(|next| next.text == chosen.to_string());
        undone.drain(..if is_redo { 1 } else { undone.len() });
        self.credit_next_move(by);
        self.line.push(chosen);
        self.go_to(self.line.len());
        self.details.is_final = Outcome::of(self.view()) == Some(Outcome::Won);
    }

    /// Going back plays the line again from the start, which needs no memory and can't drift.
    fn go_to(&mut self, cursor: usize) {
        let hint = self.hint.take();
        if hint.is_none() || self.line.get(self.cursor..cursor) != Some(hint.as_slice()) {
            self.adviser = None;
        }
        if cursor < self.cursor {
            (self.game, self.cursor, self.last) = (self.start.clone(), 0, None);
        }
        for &next in &self.line[self.cursor..cursor] {
            self.last = Some((next, *self.game.view()));
            self.game.play(next).expect("the line holds only checked moves");
        }
        (self.cursor, self.selection) = (cursor, None);
    }
}

fn add(counter: &mut Option<u32>, more: usize) {
    *counter = Some(counter.unwrap_or(0).saturating_add(more as u32));
}
